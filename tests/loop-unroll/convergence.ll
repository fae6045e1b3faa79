; Lanes must meet at a convergent operation, so no second loop may hold a copy of it.
; ARGS: -passes=loop-unroll -pass-remarks=loop-unroll -pass-remarks-missed=loop-unroll
target triple = "amdgcn-amd-amdhsa"

; CASE: with none, there is a remainder loop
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
!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 4}}

; CASE: a barrier forbids it
define void @f(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.amdgcn.s.barrier()
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 4}}

; CASE: a count that divides the trips needs none
define void @f(ptr addrspace(1) %p, i32 %n) {
entry:
  %even = shl i32 %n, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.amdgcn.s.barrier()
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, %even
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 4}}

; CASE: the heart of a loop is not copied
define void @f(ptr addrspace(1) %p, i32 %n) convergent {
entry:
  %all = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %trip = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %all) ]
  call void @llvm.amdgcn.s.barrier() [ "convergencectrl"(token %trip) ]
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, 6
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 2}}
