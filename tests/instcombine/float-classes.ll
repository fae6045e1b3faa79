; What LLVM knows of the classes of products, quotients and powers, and where it uses that.
; ARGS: -passes=instsimplify
; ARGS: -passes=instcombine
define i1 @product_with_zero(float %x) {
  %product = fmul float %x, 0.0
  %r = fcmp une float %product, -1.0
  ret i1 %r
}
define i1 @product_with_infinity(float %x) {
  %product = fmul float %x, 0x7FF0000000000000
  %r = fcmp oeq float %product, 0.0
  ret i1 %r
}
define i1 @large_factor(float %x) {
  %product = fmul float %x, 16777216.0
  %r = call i1 @llvm.is.fpclass.f32(float %product, i32 144)
  ret i1 %r
}
define i32 @quotient_by_zero(float %x) {
  %quotient = fdiv float %x, -0.0
  %r = fptosi float %quotient to i32
  ret i32 %r
}
define i1 @quotient_of_negatives(float nofpclass(pinf pnorm psub pzero) %x, float nofpclass(pinf pnorm psub pzero) %y) {
  %quotient = fdiv float %x, %y
  %r = fcmp olt float %quotient, 0.0
  ret i1 %r
}
define i1 @power_of_positive(float nofpclass(ninf nnorm nsub) %x) {
  %power = call float @llvm.exp2.f32(float %x)
  %r = fcmp oeq float %power, 0.0
  ret i1 %r
}
define i1 @ordered_above_negative_stays(i32 %n) {
  %x = uitofp i32 %n to float
  %r = fcmp ogt float %x, -1.0
  ret i1 %r
}
define i1 @but_not_for_a_magnitude(float %x) {
  %size = call nnan float @llvm.fabs.f32(float %x)
  %r = fcmp oge float %size, -1.0
  ret i1 %r
}
define i32 @out_of_range_after_a_fold(float %x) {
  %less = fsub fast float %x, 4.0
  %minus_four = fsub fast float %less, %x
  %r = fptoui float %minus_four to i32
  ret i32 %r
}
define i1 @unordered_difference(float %x) {
  %difference = fsub float 0.5, %x
  %r = fcmp uno float %difference, 0.0
  ret i1 %r
}
define float @chosen_term(float nofpclass(nan) %x, float %y, i1 %p) {
  %sum = fadd ninf float %x, %y
  %r = select i1 %p, float %sum, float %x
  ret float %r
}
define float @chosen_divisor(float %x, float %y, i1 %p) {
  %quotient = fdiv float %x, %y
  %r = select nnan ninf i1 %p, float %quotient, float %x
  ret float %r
}
define float @root_with_no_signed_zero(float %x) {
  %root = call nnan nsz float @llvm.sqrt.f32(float %x)
  %r = call float @llvm.fabs.f32(float %root)
  ret float %r
}
define i32 @unsigned_quotient_by_zero_stays(float %x) {
  %quotient = fdiv float %x, 0.0
  %r = fptoui float %quotient to i32
  ret i32 %r
}
define i32 @unsigned_negative_quotient_stays(float nofpclass(pinf pzero psub pnorm) %x) {
  %quotient = fdiv float %x, 3.0
  %r = fptoui float %quotient to i32
  ret i32 %r
}
