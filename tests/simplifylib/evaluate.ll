; Constant arguments are evaluated with host double arithmetic, only when the call has all fast-math flags.
; ARGS: -passes=amdgpu-simplifylib
target triple = "amdgcn-amd-amdhsa"

declare float @_Z4acosf(float)
declare float @_Z6acospif(float)
declare double @_Z4asind(double)
declare float @_Z5asinhf(float)
declare float @_Z6asinpif(float)
declare double @_Z4atand(double)
declare float @_Z6atanpif(float)
declare float @_Z4cbrtf(float)
declare double @_Z3cosd(double)
declare float @_Z4coshf(float)
declare float @_Z5cospif(float)
declare double @_Z3expd(double)
declare float @_Z4exp2f(float)
declare float @_Z5exp10f(float)
declare double @_Z3logd(double)
declare float @_Z4log2f(float)
declare float @_Z5log10f(float)
declare double @_Z5rsqrtd(double)
declare float @_Z3sinf(float)
declare float @_Z4sinhf(float)
declare double @_Z5sinpid(double)
declare float @_Z3tanf(float)
declare float @_Z4tanhf(float)
declare double @_Z5tanpid(double)
declare float @_Z5acoshf(float)
declare half @_Z3sinDh(half)
declare float @_Z3powff(float, float)
declare double @_Z4powrdd(double, double)
declare float @_Z4pownfi(float, i32)
declare float @_Z5rootnfi(float, i32)
declare <2 x float> @_Z3expDv2_f(<2 x float>)
declare <4 x float> @_Z3cosDv4_f(<4 x float>)
declare float @_Z3erff(float)

define float @e_acos() {
  %r = call fast float @_Z4acosf(float 0.375)
  ret float %r
}

define float @e_acospi() {
  %r = call fast float @_Z6acospif(float 0.375)
  ret float %r
}

define double @e_asin() {
  %r = call fast double @_Z4asind(double 0.375)
  ret double %r
}

define float @e_asinh() {
  %r = call fast float @_Z5asinhf(float 0.375)
  ret float %r
}

define float @e_asinpi() {
  %r = call fast float @_Z6asinpif(float 0.375)
  ret float %r
}

define float @e_atanpi() {
  %r = call fast float @_Z6atanpif(float 0.375)
  ret float %r
}

define float @e_cbrt() {
  %r = call fast float @_Z4cbrtf(float 0.375)
  ret float %r
}

define double @e_cos() {
  %r = call fast double @_Z3cosd(double 0.375)
  ret double %r
}

define float @e_cosh() {
  %r = call fast float @_Z4coshf(float 0.375)
  ret float %r
}

define float @e_cospi() {
  %r = call fast float @_Z5cospif(float 0.375)
  ret float %r
}

define double @e_exp() {
  %r = call fast double @_Z3expd(double 0.375)
  ret double %r
}

define float @e_exp2() {
  %r = call fast float @_Z4exp2f(float 0.375)
  ret float %r
}

define float @e_exp10() {
  %r = call fast float @_Z5exp10f(float 0.375)
  ret float %r
}

define double @e_log() {
  %r = call fast double @_Z3logd(double 0.375)
  ret double %r
}

define float @e_log2() {
  %r = call fast float @_Z4log2f(float 0.375)
  ret float %r
}

define float @e_log10() {
  %r = call fast float @_Z5log10f(float 0.375)
  ret float %r
}

define double @e_rsqrt() {
  %r = call fast double @_Z5rsqrtd(double 0.375)
  ret double %r
}

define float @e_sin() {
  %r = call fast float @_Z3sinf(float 0.375)
  ret float %r
}

define float @e_sinh() {
  %r = call fast float @_Z4sinhf(float 0.375)
  ret float %r
}

define double @e_sinpi() {
  %r = call fast double @_Z5sinpid(double 0.375)
  ret double %r
}

define float @e_tan() {
  %r = call fast float @_Z3tanf(float 0.375)
  ret float %r
}

define float @e_tanh() {
  %r = call fast float @_Z4tanhf(float 0.375)
  ret float %r
}

define double @e_tanpi() {
  %r = call fast double @_Z5tanpid(double 0.375)
  ret double %r
}

define float @e_acosh() {
  %r = call fast float @_Z5acoshf(float 2.5)
  ret float %r
}

define half @e_half() {
  %r = call fast half @_Z3sinDh(half 0.375)
  ret half %r
}

define float @e_pow() {
  %r = call fast float @_Z3powff(float 1.5, float 2.25)
  ret float %r
}

define double @e_powr() {
  %r = call fast double @_Z4powrdd(double 2.0, double 10.0)
  ret double %r
}

define float @e_pown() {
  %r = call fast float @_Z4pownfi(float 1.5, i32 -3)
  ret float %r
}

define float @e_rootn() {
  %r = call fast float @_Z5rootnfi(float 81.0, i32 4)
  ret float %r
}

define <2 x float> @e_vector() {
  %r = call fast <2 x float> @_Z3expDv2_f(<2 x float> <float 0.5, float 3.0>)
  ret <2 x float> %r
}

define <4 x float> @e_vector_zero() {
  %r = call fast <4 x float> @_Z3cosDv4_f(<4 x float> zeroinitializer)
  ret <4 x float> %r
}

define float @stays_afn() {
  %r = call nnan ninf afn float @_Z3tanf(float 0.375)
  ret float %r
}

define float @stays_attribute() "unsafe-fp-math"="true" {
  %r = call float @_Z3tanf(float 0.375)
  ret float %r
}

define float @stays_erf() {
  %r = call fast float @_Z3erff(float 0.375)
  ret float %r
}

declare float @_Z6sincosfPU3AS5f(float, ptr addrspace(5))

define float @e_sincos(ptr addrspace(5) %c) {
  %r = call fast float @_Z6sincosfPU3AS5f(float 0.375, ptr addrspace(5) %c)
  ret float %r
}
