; TITLE: Ask why a loop was not unrolled
; VIEW: CFG
; ARGS: -passes=loop-unroll -mcpu=gfx1100
; Both loops ask to be unrolled. The second has a barrier, which lanes must
; reach together, so it can have no remainder loop. Select "reduce:" to see.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @sums(ptr addrspace(3) %tile, i32 %n) {
entry:
  br label %clear

clear:
  %i = phi i32 [ 0, %entry ], [ %i.next, %clear ]
  %cell = getelementptr i32, ptr addrspace(3) %tile, i32 %i
  store i32 0, ptr addrspace(3) %cell, align 4
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 4
  br i1 %more, label %clear, label %reduce, !llvm.loop !0

reduce:
  %round = phi i32 [ 0, %clear ], [ %round.next, %reduce ]
  call void @llvm.amdgcn.s.barrier()
  %round.next = add i32 %round, 1
  %again = icmp ne i32 %round.next, %n
  br i1 %again, label %reduce, label %done, !llvm.loop !1

done:
  ret void
}

!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.unroll.enable"}
