; An indirect call without !callees reaches every external or address-taken function; inline asm and declarations do not.
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 4
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 4 -amdgpu-module-splitting-no-externalize-address-taken
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@table = addrspace(1) global [2 x ptr] [ptr @op_add, ptr @op_mul]

declare void @runtime(ptr addrspace(1))

define internal void @op_add(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  ret void
}

define internal void @op_mul(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  ret void
}

define internal void @direct_only(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  ret void
}

define internal void @dispatch(ptr addrspace(1) %p) {
  %f = load ptr, ptr addrspace(1) %p
  call void %f(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @via_helper(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  call void @dispatch(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @via_self(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  store volatile i32 4, ptr addrspace(1) %p
  %f = load ptr, ptr addrspace(1) %p
  call void %f(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @plain(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  store volatile i32 4, ptr addrspace(1) %p
  store volatile i32 5, ptr addrspace(1) %p
  call void @direct_only(ptr addrspace(1) %p)
  call void @runtime(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @with_asm(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  call void asm sideeffect "s_nop 0", ""()
  ret void
}
