; Switches on pointers, on three-way comparisons, on powers of two, on minima and on few constants.
; ARGS: -passes=simplifycfg<switch-to-lookup>
; ARGS: -passes=simplifycfg -mtriple=amdgcn -mcpu=gfx900
; ARGS: -passes=simplifycfg -mtriple=nvptx64
target datalayout = "n32:64"
declare void @a()
declare void @b()
declare void @c()

define void @pointers(ptr %p) {
  %null = icmp eq ptr %p, null
  br i1 %null, label %first, label %next
next:
  %eight = icmp eq ptr %p, inttoptr (i64 8 to ptr)
  br i1 %eight, label %second, label %end
first:
  call void @a()
  br label %end
second:
  call void @b()
  br label %end
end:
  ret void
}

define void @truncated(i8 %x) {
  %one = trunc nuw i8 %x to i1
  %nine = icmp eq i8 %x, 9
  %either = or i1 %nine, %one
  br i1 %either, label %yes, label %end
yes:
  call void @a()
  br label %end
end:
  ret void
}

define void @three_way(i32 %x, i32 %y) {
  %order = call i8 @llvm.scmp(i32 %x, i32 %y)
  switch i8 %order, label %less [i8 0, label %end i8 1, label %end], !prof !0
less:
  call void @a()
  br label %end
end:
  ret void
}

define void @powers(i32 %x) {
entry:
  switch i32 %x, label %end [i32 2, label %p i32 8, label %q i32 32, label %r i32 64, label %p], !prof !1
p:
  call void @a()
  br label %end
q:
  call void @b()
  br label %end
r:
  call void @c()
  br label %end
end:
  ret void
}

define void @minimum(i32 %x) {
  %least = call i32 @llvm.umin(i32 %x, i32 2)
  switch i32 %least, label %never [i32 0, label %p i32 2, label %q i32 1, label %end i32 3, label %p], !prof !1
never:
  unreachable
p:
  call void @a()
  br label %end
q:
  call void @b()
  br label %end
end:
  ret void
}

define void @few_constants(i1 %c, i1 %d) {
  %inner = select i1 %c, i32 5, i32 10
  %x = select i1 %d, i32 %inner, i32 3
  switch i32 %x, label %r [i32 5, label %p i32 10, label %q i32 3, label %end i32 6, label %r]
p:
  call void @a()
  br label %end
q:
  call void @b()
  br label %end
r:
  call void @c()
  br label %end
end:
  ret void
}

define i1 @in_table(i32 %x) {
entry:
  switch i32 %x, label %end [i32 0, label %p i32 1, label %q i32 2, label %r]
p:
  br label %end
q:
  br label %end
r:
  br label %end
end:
  %n = phi i8 [0, %entry], [7, %p], [3, %q], [20, %r]
  %missing = icmp eq i8 %n, 0
  ret i1 %missing
}

define i32 @assumed(i1 %c, ptr %p) nofree nosync {
entry:
  call void @llvm.assume(i1 true) ["dereferenceable"(ptr %p, i64 4), "align"(ptr %p, i64 4)]
  br i1 %c, label %read, label %end
read:
  %v = load i32, ptr %p
  br label %end
end:
  %r = phi i32 [%v, %read], [0, %entry]
  ret i32 %r
}

define void @indirect(i1 %c) {
  %to = select i1 %c, ptr blockaddress(@indirect, %p), ptr blockaddress(@indirect, %q)
  indirectbr ptr %to, [label %p, label %r, label %q, label %p]
p:
  call void @a()
  ret void
q:
  call void @b()
  ret void
r:
  call void @c()
  ret void
}

!0 = !{!"branch_weights", i32 3, i32 5, i32 7}
!1 = !{!"branch_weights", i32 11, i32 5, i32 7, i32 2, i32 30}
