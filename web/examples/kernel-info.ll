; TITLE: Count what a kernel uses
; VIEW: Kernels
; ARGS: -passes=kernel-info -pass-remarks=kernel-info
; kernel-info changes nothing, but counts stack slots, calls, and accesses
; through flat pointers. Select a figure to see the lines behind it.

target triple = "amdgcn-amd-amdhsa"

declare float @weigh(ptr)

define amdgpu_kernel void @blend(ptr %data) #0 {
entry:
  %window = alloca [16 x float], align 4, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %window to ptr
  %first = load float, ptr %data, align 4
  store float %first, ptr %flat, align 4
  %weight = call float @weigh(ptr %flat)
  store float %weight, ptr %data, align 4
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,256" }
