; The attributor frees registers, so more fits after it.
; ARGS: -passes=amdgpu-preload-kernel-arguments -mcpu=gfx942 -amdgpu-kernarg-preload-count=9
; ARGS: -passes=amdgpu-attributor,amdgpu-preload-kernel-arguments -mcpu=gfx942 -amdgpu-kernarg-preload-count=9
; ARGS: -passes=amdgpu-preload-kernel-arguments -mcpu=gfx1100 -amdgpu-kernarg-preload-count=9
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, <4 x i32> %wide) {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %base
  %at = getelementptr i8, ptr addrspace(4) %base, i64 14
  %height = load i16, ptr addrspace(4) %at
  store i32 %count, ptr addrspace(1) %out
  store i16 %height, ptr addrspace(1) %out
  ret void
}
