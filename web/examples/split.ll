; TITLE: Split a module
; VIEW: Partitions
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j=3
; Three kernels go into three parts, each with a copy of the helpers it calls.
; Select @scale to see the calls that pulled it in, then try two parts.

target triple = "amdgcn-amd-amdhsa"

define internal float @scale(float %x) {
  %scaled = fdiv float %x, 2.55e+02
  ret float %scaled
}

define internal float @gamma(float %x) {
  %unit = call float @scale(float %x)
  %curved = fmul float %unit, %unit
  ret float %curved
}

define amdgpu_kernel void @decode(ptr addrspace(1) %pixel) {
  %raw = load float, ptr addrspace(1) %pixel, align 4
  %linear = call float @gamma(float %raw)
  store float %linear, ptr addrspace(1) %pixel, align 4
  ret void
}

define amdgpu_kernel void @normalise(ptr addrspace(1) %pixel) {
  %raw = load float, ptr addrspace(1) %pixel, align 4
  %unit = call float @scale(float %raw)
  store float %unit, ptr addrspace(1) %pixel, align 4
  ret void
}

define amdgpu_kernel void @clear(ptr addrspace(1) %pixel) {
  store float 0.0, ptr addrspace(1) %pixel, align 4
  ret void
}
