; TITLE: Inline 3D image reads (clspv)
; VIEW: Diff
; OWN: -passes=inline-func-with-read-image3d-non-literal-sampler
; @density reads a 3D image through a sampler that it was passed, so clspv's
; pass inlines it into the kernel. @brighten reads none, and stays a call.

target triple = "spirv32-unknown-vulkan"

declare spir_func <4 x float> @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_f(target("spirv.Image", void, 2, 0, 0, 0, 0, 0, 0), target("spirv.Sampler"), <4 x float>)

define spir_func <4 x float> @density(target("spirv.Image", void, 2, 0, 0, 0, 0, 0, 0) %volume, target("spirv.Sampler") %sampler) {
  %texel = call spir_func <4 x float> @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_f(target("spirv.Image", void, 2, 0, 0, 0, 0, 0, 0) %volume, target("spirv.Sampler") %sampler, <4 x float> zeroinitializer)
  ret <4 x float> %texel
}

define spir_func <4 x float> @brighten(<4 x float> %colour) {
  %twice = fadd <4 x float> %colour, %colour
  ret <4 x float> %twice
}

define spir_kernel void @render(target("spirv.Image", void, 2, 0, 0, 0, 0, 0, 0) %volume, target("spirv.Sampler") %sampler, ptr addrspace(1) %out) {
  %dim = call spir_func <4 x float> @density(target("spirv.Image", void, 2, 0, 0, 0, 0, 0, 0) %volume, target("spirv.Sampler") %sampler)
  %bright = call spir_func <4 x float> @brighten(<4 x float> %dim)
  store <4 x float> %bright, ptr addrspace(1) %out, align 16
  ret void
}
