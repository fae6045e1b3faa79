; ARGS: -passes=infer-address-spaces

; CASE: AMDGPU's conventions
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @kernel(ptr %out, ptr addrspace(4) %table) {
  %in = load ptr, ptr addrspace(4) %table
  %shared = call i1 @llvm.amdgcn.is.shared(ptr %in)
  store i1 %shared, ptr %out
  ret void
}
define void @assumed(ptr %p) {
  %private = call i1 @llvm.amdgcn.is.private(ptr %p)
  call void @llvm.assume(i1 %private)
  %q = getelementptr i8, ptr %p, i64 4
  store i8 0, ptr %q
  ret void
}
define void @masks(ptr addrspace(3) %shared, i64 %unknown) {
  %p = addrspacecast ptr addrspace(3) %shared to ptr
  %aligned = call ptr @llvm.ptrmask(ptr %p, i64 -16)
  %anything = call ptr @llvm.ptrmask(ptr %p, i64 %unknown)
  store i8 0, ptr %aligned
  store i8 1, ptr %anything
  ret void
}
define ptr addrspace(8) @retyped(ptr addrspace(1) %global) {
  %p = addrspacecast ptr addrspace(1) %global to ptr
  %old = call float @llvm.amdgcn.flat.atomic.fmax.num(ptr %p, float 1.0)
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p0(ptr %p, i16 0, i64 4, i32 0)
  ret ptr addrspace(8) %buffer
}
define amdgpu_ps void @shaders_have_no_flat_space(ptr addrspace(1) %global) {
  %p = addrspacecast ptr addrspace(1) %global to ptr
  store i8 0, ptr %p
  ret void
}

; CASE: NVPTX's conventions
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @kernel(ptr %out, ptr byval(i32) %param, ptr addrspace(4) %map) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  %x = load i32, ptr %param
  store i32 %x, ptr %slot
  %global = call i1 @llvm.nvvm.isspacep.global(ptr %out)
  store i1 %global, ptr %out
  %flat = addrspacecast ptr addrspace(4) %map to ptr
  call void @llvm.nvvm.prefetch.tensormap(ptr %flat)
  ret void
}
define i32 @device(ptr byval(i32) %param) {
  %x = load i32, ptr %param
  ret i32 %x
}

; CASE: SPIR-V's generic space
target triple = "spirv64-unknown-unknown"
define void @generic(ptr addrspace(1) %global) {
  %p = addrspacecast ptr addrspace(1) %global to ptr addrspace(4)
  %same = call ptr addrspace(1) @llvm.spv.generic.cast.to.ptr.explicit.p1(ptr addrspace(4) %p)
  %other = call ptr addrspace(3) @llvm.spv.generic.cast.to.ptr.explicit.p3(ptr addrspace(4) %p)
  store ptr addrspace(3) %other, ptr addrspace(1) %same
  store i8 0, ptr addrspace(4) %p
  ret void
}
