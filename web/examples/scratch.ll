; TITLE: Ask why an array is in scratch memory
; VIEW: CFG
; ARGS: -passes=amdgpu-promote-alloca -mcpu=gfx1100
; %weights becomes a vector in registers. The other two stay in scratch memory,
; each for its own reasons. Select an alloca to see them.

target triple = "amdgcn-amd-amdhsa"

declare void @fill(ptr addrspace(5))

define amdgpu_kernel void @filter(ptr addrspace(1) %out, i32 %i, float %x) {
entry:
  %weights = alloca [8 x float], align 4, addrspace(5)
  %history = alloca [64 x float], align 4, addrspace(5)
  %taps = alloca [4 x float], align 4, addrspace(5)
  call void @fill(ptr addrspace(5) %taps)
  %tap = load float, ptr addrspace(5) %taps, align 4
  %weight = getelementptr inbounds float, ptr addrspace(5) %weights, i32 %i
  store float %tap, ptr addrspace(5) %weight, align 4
  %moment = getelementptr inbounds float, ptr addrspace(5) %history, i32 %i
  store float %x, ptr addrspace(5) %moment, align 4
  %first = load float, ptr addrspace(5) %weights, align 4
  %oldest = load float, ptr addrspace(5) %history, align 4
  %product = fmul float %first, %oldest
  store float %product, ptr addrspace(1) %out, align 4
  ret void
}
