; A barrier that a shared function uses has one number, and any other has one in each kernel.
; ARGS: -passes=amdgpu-lower-exec-sync,amdgpu-lower-module-lds -mcpu=gfx1250
target triple = "amdgcn-amd-amdhsa"

@common = internal addrspace(3) global [2 x target("amdgcn.named.barrier", 0)] poison
@each = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison
@word = internal addrspace(3) global i32 poison

define void @helper() {
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @common)
  ret void
}
define amdgpu_kernel void @first() {
  call void @helper()
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @each)
  store i32 0, ptr addrspace(3) @word
  ret void
}
define amdgpu_kernel void @second() {
  call void @helper()
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @each)
  ret void
}
