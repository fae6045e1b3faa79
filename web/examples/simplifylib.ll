; TITLE: Simplify library calls
; VIEW: Diff
; ARGS: -passes=amdgpu-simplifylib -mcpu=gfx1100
; amdgpu-simplifylib knows OpenCL's functions by their mangled names. The square
; becomes a product, fmax an intrinsic, and cos(0) a constant.

target triple = "amdgcn-amd-amdhsa"

declare float @_Z3powff(float, float)
declare float @_Z4fmaxff(float, float)
declare float @_Z3cosf(float)

define float @falloff(float %distance) {
  %square = call float @_Z3powff(float %distance, float 2.0)
  %one = call float @_Z3cosf(float 0.0)
  %clamped = call float @_Z4fmaxff(float %square, float %one)
  ret float %clamped
}
