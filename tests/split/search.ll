; Search depth and the two thresholds change where kernels with shared helpers go.
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 3
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 3 -amdgpu-module-splitting-max-depth=0
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 3 -amdgpu-module-splitting-max-depth=1
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 3 -amdgpu-module-splitting-max-depth=0 -amdgpu-module-splitting-large-threshold=0.5 -amdgpu-module-splitting-merge-threshold=0.3
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 3 -amdgpu-module-splitting-max-depth=0 -amdgpu-module-splitting-large-threshold=0.5 -amdgpu-module-splitting-merge-threshold=1.0
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 3 -amdgpu-module-splitting-max-depth=0 -amdgpu-module-splitting-large-threshold=0
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define internal void @fft(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  store volatile i32 4, ptr addrspace(1) %p
  store volatile i32 5, ptr addrspace(1) %p
  store volatile i32 6, ptr addrspace(1) %p
  store volatile i32 7, ptr addrspace(1) %p
  store volatile i32 8, ptr addrspace(1) %p
  store volatile i32 9, ptr addrspace(1) %p
  store volatile i32 10, ptr addrspace(1) %p
  store volatile i32 11, ptr addrspace(1) %p
  store volatile i32 12, ptr addrspace(1) %p
  ret void
}

define internal void @scan(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  store volatile i32 4, ptr addrspace(1) %p
  store volatile i32 5, ptr addrspace(1) %p
  store volatile i32 6, ptr addrspace(1) %p
  store volatile i32 7, ptr addrspace(1) %p
  store volatile i32 8, ptr addrspace(1) %p
  ret void
}

define internal void @clamp(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @a(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  call void @fft(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @b(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  call void @fft(ptr addrspace(1) %p)
  call void @clamp(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @c(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  call void @scan(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @d(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  call void @scan(ptr addrspace(1) %p)
  call void @clamp(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @e(ptr addrspace(1) %p) {
  call void @fft(ptr addrspace(1) %p)
  call void @scan(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @f(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  call void @clamp(ptr addrspace(1) %p)
  ret void
}
