; Independent kernels: heaviest first, equal costs in module order, ties go to the last partition, empty partitions get no file.
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 1
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 2
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 3
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 8
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @small(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @huge(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  store volatile i32 4, ptr addrspace(1) %p
  store volatile i32 5, ptr addrspace(1) %p
  store volatile i32 6, ptr addrspace(1) %p
  store volatile i32 7, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @twin_a(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @twin_b(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @idle(ptr addrspace(1) %p) {
  ret void
}
