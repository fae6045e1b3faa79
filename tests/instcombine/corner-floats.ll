; Flags stay only where they still hold, and folds heed the function's floating-point mode.
; ARGS: -passes=instcombine -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
define i1 @difference_may_be_nan(float %x, float %y) {
  %d = fsub float %x, %y
  %r = fcmp ninf ogt float %d, 0.0
  ret i1 %r
}
define i1 @difference_of_finite(float %x, float %y) {
  %d = fsub nnan ninf float %x, %y
  %r = fcmp oeq float %d, 0.0
  ret i1 %r
}
define i1 @never_equal(half %x) {
  %wide = fpext half %x to float
  %r = fcmp ninf one float %wide, 65536.0
  ret i1 %r
}
define half @narrow_magnitude(float %x) {
  %magnitude = call ninf afn float @llvm.fabs(float %x)
  %r = fptrunc nnan float %magnitude to half
  ret half %r
}
define float @magnitude_of_choice(i1 %p, float %x) {
  %chosen = select nsz arcp i1 %p, float -1.0, float %x
  %r = call nnan float @llvm.fabs(float %chosen)
  ret float %r
}
define float @beside_signalling_nan(float %x) {
  %r = call float @llvm.minnum(float %x, float 0x7FF4000000000000)
  ret float %r
}
define float @beside_infinity(float %x) {
  %r = call float @llvm.maxnum(float %x, float 0x7FF0000000000000)
  ret float %r
}
define i32 @strict_conversion() strictfp {
  %r = call i32 @llvm.fptosi.sat(float 1.5) strictfp
  ret i32 %r
}
define i32 @sign_bit_stays_integer(float %x) noimplicitfloat {
  %bits = bitcast float %x to i32
  %r = xor i32 %bits, -2147483648
  ret i32 %r
}
define amdgpu_ps float @median_nan_last(float %x, float %y) {
  %r = call float @llvm.amdgcn.fmed3(float %x, float %y, float 0x7FF8000000000000)
  ret float %r
}
define float @median_undef_last(float %x, float %y) "amdgpu-ieee"="false" {
  %r = call float @llvm.amdgcn.fmed3(float %x, float %y, float undef)
  ret float %r
}
define float @median_nan_first(float %x, float %y) "amdgpu-ieee"="false" {
  %r = call float @llvm.amdgcn.fmed3(float 0x7FF8000000000000, float %x, float %y)
  ret float %r
}
define float @median_nan_last_ieee(float %x, float %y) {
  %r = call float @llvm.amdgcn.fmed3(float %x, float %y, float 0x7FF8000000000000)
  ret float %r
}
define float @median_of_zeros() {
  %r = call float @llvm.amdgcn.fmed3(float -0.0, float -0.0, float 0.0)
  ret float %r
}
define <2 x float> @median_of_vectors(<2 x float> %x, <2 x float> %y) "amdgpu-ieee"="false" {
  %r = call <2 x float> @llvm.amdgcn.fmed3(<2 x float> splat (float 0x7FF8000000000000), <2 x float> %x, <2 x float> %y)
  ret <2 x float> %r
}
