; ARGS: -passes=amdgpu-lower-kernel-arguments -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; ARGS: -amdgpu-lower-kernel-arguments -mtriple=amdgcn -mcpu=gfx600
declare void @use(...)
define amdgpu_kernel void @k(i8 %a, half noundef %b, <3 x i32> %c, ptr addrspace(1) noalias %d, ptr addrspace(3) %e,
    ptr addrspace(1) nonnull align 16 dereferenceable(8) %f, i32 range(i32 1, 9) %g, ptr byref([5 x i16]) align 32 %h, i64 %unused) {
  %own = alloca i32, addrspace(5)
  call void (...) @use(i8 %a, half %b, <3 x i32> %c, ptr addrspace(1) %d, ptr addrspace(3) %e, ptr addrspace(1) %f, i32 %g, ptr %h)
  ret void
}
