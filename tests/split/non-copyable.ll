; External, weak, linkonce_odr and available_externally callees tie their callers together; internal and private ones do not.
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 4
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 8
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define void @ext(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @ext_k1(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  call void @ext(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @ext_k2(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  call void @ext(ptr addrspace(1) %p)
  ret void
}

define weak void @wk(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @wk_k1(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  call void @wk(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @wk_k2(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  call void @wk(ptr addrspace(1) %p)
  ret void
}

define linkonce_odr void @odr(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @odr_k1(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  call void @odr(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @odr_k2(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  call void @odr(ptr addrspace(1) %p)
  ret void
}

define available_externally void @avail(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @avail_k1(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  call void @avail(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @avail_k2(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  call void @avail(ptr addrspace(1) %p)
  ret void
}

define private void @priv(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @priv_k1(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  call void @priv(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @priv_k2(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  call void @priv(ptr addrspace(1) %p)
  ret void
}
