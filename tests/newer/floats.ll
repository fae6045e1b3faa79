; Floats as LLVM 23 prints them.
; ARGS:

; CASE: bit patterns
; EQUAL: f0x3F800000 => 1.0
; EQUAL: f0x3C01 => 0xH3C01
; EQUAL: f0x3FC1 => 0xR3FC1
; EQUAL: f0x400921FB54442D18 => 0x400921FB54442D18
; EXPECT: newer than LLVM 22
@one = global float f0x3F800000
@mixed = global { half, bfloat, double } { half f0x3C01, bfloat f0x3FC1, double f0x400921FB54442D18 }

; CASE: infinities and NaNs
; EQUAL: +inf => 0x7FF0000000000000
; EQUAL: -inf => 0xFFF0000000000000
; EQUAL: +qnan => 0x7FF8000000000000
; EQUAL: -nan(0x1) => 0xFFF8000000000001
; EQUAL: +snan(0x2) => 0x7FF0000000000002
@ends = global <2 x float> <float +inf, float -inf>
@nans = global [3 x double] [double +qnan, double -nan(0x1), double +snan(0x2)]

; CASE: hexadecimal fractions
; EQUAL: 0x1.8p3 => 12.0
define float @scale(float %x) {
  %scaled = fmul float %x, 0x1.8p3
  ret float %scaled
}

; CASE: decimals that are rounded
; EQUAL: 1.000000e-01 => 0x3FB99999A0000000
; EXPECT: inexact decimals
@tenth = global float 1.000000e-01
