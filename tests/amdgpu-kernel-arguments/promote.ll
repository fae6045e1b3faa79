; A pointer that is loaded after a store may no longer be the host's.
; ARGS: -passes=amdgpu-promote-kernel-arguments
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr %table) {
  call void @llvm.amdgcn.s.barrier()
  %first = load ptr, ptr %table
  store i32 0, ptr %first
  %second = load ptr, ptr %table
  store i32 0, ptr %second
  ret void
}
