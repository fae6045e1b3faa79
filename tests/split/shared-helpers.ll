; Internal helpers, a diamond and a recursive pair are copied into every partition that reaches them.
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 2
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 3
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define internal void @leaf(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  ret void
}

define internal void @left(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  call void @leaf(ptr addrspace(1) %p)
  ret void
}

define internal void @right(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  call void @leaf(ptr addrspace(1) %p)
  ret void
}

define internal void @ping(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  call void @pong(ptr addrspace(1) %p)
  ret void
}

define internal void @pong(ptr addrspace(1) %p) {
  call void @ping(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @blur(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  store volatile i32 4, ptr addrspace(1) %p
  call void @left(ptr addrspace(1) %p)
  call void @right(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @sharpen(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  store volatile i32 4, ptr addrspace(1) %p
  store volatile i32 5, ptr addrspace(1) %p
  store volatile i32 6, ptr addrspace(1) %p
  call void @right(ptr addrspace(1) %p)
  call void @ping(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @invert(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  store volatile i32 4, ptr addrspace(1) %p
  store volatile i32 5, ptr addrspace(1) %p
  call void @pong(ptr addrspace(1) %p)
  ret void
}
