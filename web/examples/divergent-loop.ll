; TITLE: Watch lanes leave a loop
; VIEW: Lanes
; ARGS: -passes=instcombine -mcpu=gfx1100
; Each lane halves its id until nothing is left, so the lowest leave first
; and wait for the rest. Select a row to see its value in every lane.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @bit_length(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop

loop:
  %rest = phi i32 [ %id, %entry ], [ %half, %loop ]
  %count = phi i32 [ 0, %entry ], [ %bits, %loop ]
  %half = udiv i32 %rest, 2
  %bits = add i32 %count, 1
  %more = icmp ne i32 %half, 0
  br i1 %more, label %loop, label %done

done:
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %bits, ptr addrspace(1) %own, align 4
  ret void
}
