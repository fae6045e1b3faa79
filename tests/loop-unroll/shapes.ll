; ARGS: -passes=loop-unroll -pass-remarks=loop-unroll
; ARGS: -passes=loop-unroll-full
target triple = "nvptx64-nvidia-cuda"

; CASE: fully
define void @f(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr addrspace(1) %p
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CASE: in part, with one load for all trips
define void @f(ptr addrspace(1) %p, ptr addrspace(3) %q) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr addrspace(3) %q
  store volatile i32 %v, ptr addrspace(1) %p
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, 1000
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 2}}

; CASE: the remainder comes first if no counter starts at a constant
define void @f(ptr addrspace(1) %p, i32 %n, i32 %from) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr addrspace(1) %p
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 3}}

; CASE: a remainder of one trip is no loop
define void @f(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr addrspace(1) %p
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 2}}

; CASE: the first trip is peeled for a phi
define void @f(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %first = phi i32 [ 1, %entry ], [ 0, %loop ]
  store volatile i32 %first, ptr addrspace(1) %p
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CASE: the last trip is peeled for a test
define void @f(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %last = icmp eq i32 %i, 999
  %v = select i1 %last, i32 1, i32 2
  store volatile i32 %v, ptr addrspace(1) %p
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, 1000
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CASE: a pragma forbids it
define void @f(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr addrspace(1) %p
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, 3
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}
