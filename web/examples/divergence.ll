; TITLE: Find what diverges
; VIEW: CFG
; ARGS: -passes=print<uniformity> -mcpu=gfx1100
; Each lane leaves the loop on its own trip, so %total diverges though the
; counter does not. Select %total to follow the cause back to the lane's id.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @count(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop

loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %trip, 1
  %more = icmp ult i32 %next, %lane
  br i1 %more, label %loop, label %done

done:
  %total = shl i32 %next, 2
  store i32 %total, ptr addrspace(1) %out, align 4
  ret void
}
