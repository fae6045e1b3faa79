; Uncalled non-kernel functions are roots too, and shader calling conventions count as entry points.
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 2
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 4
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define internal void @common(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  ret void
}

define void @library_api(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  store volatile i32 4, ptr addrspace(1) %p
  call void @common(ptr addrspace(1) %p)
  ret void
}

define internal void @forgotten(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  call void @common(ptr addrspace(1) %p)
  ret void
}

define internal amdgpu_ps void @pixel(ptr addrspace(1) inreg %p) {
  call void @common(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @main(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  store volatile i32 4, ptr addrspace(1) %p
  store volatile i32 5, ptr addrspace(1) %p
  ret void
}
