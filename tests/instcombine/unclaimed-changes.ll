; These edits ask for no further round, yet the pass must own up to them.
; ARGS: -passes=instcombine
define i8 @sorts_entries(i1 %p, i8 %x, i8 %y, i8 %z) {
entry:
  br i1 %p, label %other, label %join
other:
  br label %join
join:
  %a = phi i8 [ %x, %entry ], [ %y, %other ]
  %b = phi i8 [ %x, %other ], [ %z, %entry ]
  %r = sub i8 %a, %b
  ret i8 %r
}
define void @describes_bytes(ptr %p) {
  call void @llvm.memset(ptr align 1 %p, i8 1, i64 64, i1 false)
  ret void
}
