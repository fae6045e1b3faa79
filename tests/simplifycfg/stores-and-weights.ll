; Conditional stores merge, and weights follow the branches that merge.
; ARGS: -passes=simplifycfg<switch-range-to-icmp> -mtriple=amdgcn-amd-amdhsa
declare void @use(i32)

define void @flags(ptr %out, i1 %p, i1 %q) {
entry:
  br i1 %p, label %first, label %middle
first:
  store i32 1, ptr %out
  br label %middle
middle:
  br i1 %q, label %end, label %second
second:
  store i32 2, ptr %out
  br label %end
end:
  ret void
}

define i32 @private_maximum(i32 %x) {
entry:
  %slot = alloca i32, addrspace(5)
  %old = load i32, ptr addrspace(5) %slot
  %more = icmp sgt i32 %x, %old
  br i1 %more, label %update, label %end
update:
  store i32 %x, ptr addrspace(5) %slot
  br label %end
end:
  %new = load i32, ptr addrspace(5) %slot
  ret i32 %new
}

define i32 @either(i1 %p, i1 %q) {
entry:
  br i1 %p, label %end, label %next, !prof !0
next:
  br i1 %q, label %work, label %end, !prof !1
work:
  call void @use(i32 0)
  br label %end
end:
  %r = phi i32 [ 1, %entry ], [ 2, %next ], [ 3, %work ]
  ret i32 %r
}

define void @cases(i32 %x) {
entry:
  %is_one = icmp eq i32 %x, 1
  br i1 %is_one, label %one, label %next, !prof !0
next:
  %is_nine = icmp eq i32 %x, 9
  br i1 %is_nine, label %nine, label %end, !prof !1
one:
  call void @use(i32 1)
  br label %end
nine:
  call void @use(i32 9)
  br label %end
end:
  ret void
}

define void @range(i32 %x) {
entry:
  switch i32 %x, label %end [ i32 4, label %inside  i32 5, label %inside ], !prof !2
inside:
  call void @use(i32 4)
  br label %end
end:
  ret void
}

!0 = !{!"branch_weights", i32 3, i32 5}
!1 = !{!"branch_weights", i32 7, i32 2}
!2 = !{!"branch_weights", i32 11, i32 2, i32 4}
