; TITLE: A missing barrier
; VIEW: Lanes
; ARGS: -passes=early-cse -mcpu=gfx1100
; Each lane reads what another wave writes to LDS, and nothing makes it wait.
; Take the semicolon off the barrier to mend it.

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i32] poison, align 4

define amdgpu_kernel void @reverse(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 %id, ptr addrspace(3) %mine, align 4
  ; call void @llvm.amdgcn.s.barrier()
  %mirror = sub i32 63, %id
  %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
  %value = load i32, ptr addrspace(3) %theirs, align 4
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %own, align 4
  ret void
}
