; A rule about a vector constant holds for every lane, or is left alone.
; ARGS: -passes=instcombine
define <2 x i8> @exact_by_powers(<2 x i8> %x) {
  %q = sdiv exact <2 x i8> %x, <i8 2, i8 8>
  ret <2 x i8> %q
}
define <2 x i8> @exact_by_least(<2 x i8> %x) {
  %q = sdiv exact <2 x i8> %x, <i8 2, i8 -128>
  ret <2 x i8> %q
}
define <2 x i8> @exact_by_negated_powers(<2 x i8> %x) {
  %q = sdiv exact <2 x i8> %x, <i8 -4, i8 -128>
  ret <2 x i8> %q
}
define <2 x i32> @narrow_by_minus_one(<2 x i8> %x) {
  %wide = sext <2 x i8> %x to <2 x i32>
  %q = sdiv <2 x i32> %wide, <i32 3, i32 -1>
  ret <2 x i32> %q
}
define <2 x i32> @narrow_by_splat(<2 x i8> %x) {
  %wide = sext <2 x i8> %x to <2 x i32>
  %q = sdiv <2 x i32> %wide, splat (i32 3)
  ret <2 x i32> %q
}
define <2 x i8> @by_poison_lane(<2 x i8> %x) {
  %q = udiv <2 x i8> %x, <i8 3, i8 poison>
  ret <2 x i8> %q
}
define <2 x i8> @remainder_by_negative_lane(<2 x i8> %x) {
  %r = srem <2 x i8> %x, <i8 -3, i8 -128>
  ret <2 x i8> %r
}
define <2 x i1> @contradiction_with_poison_lane(<2 x i1> %p, <2 x i1> %q) {
  %either = or <2 x i1> %p, %q
  %neither = xor <2 x i1> %either, splat (i1 true)
  %r = select <2 x i1> %neither, <2 x i1> %p, <2 x i1> <i1 poison, i1 false>
  ret <2 x i1> %r
}
define <2 x i1> @strict_with_poison_lane(<2 x i8> %x) {
  %r = icmp sle <2 x i8> %x, <i8 poison, i8 7>
  ret <2 x i1> %r
}
define <2 x i8> @subtract_poison_lane(<2 x i8> %x) {
  %r = sub nsw <2 x i8> %x, <i8 poison, i8 7>
  ret <2 x i8> %r
}
define <2 x float> @reciprocal_with_poison_lane(<2 x float> %x) {
  %r = fdiv <2 x float> %x, <float poison, float 8.0>
  ret <2 x float> %r
}
define <2 x i1> @narrow_subnormal_lane(<2 x float> %x) "denormal-fp-math-f32"="preserve-sign" {
  %wide = fpext <2 x float> %x to <2 x double>
  %r = fcmp olt <2 x double> %wide, <double 1.0, double 0x36A0000000000000>
  ret <2 x i1> %r
}
define <3 x i8> @reverse_partial_splat(<3 x i8> %v, i8 %x) {
  %first = insertelement <3 x i8> poison, i8 %x, i64 0
  %splat = shufflevector <3 x i8> %first, <3 x i8> poison, <3 x i32> <i32 0, i32 0, i32 poison>
  %r = call <3 x i8> @llvm.vector.reverse(<3 x i8> %splat)
  ret <3 x i8> %r
}
define <2 x i8> @funnel_by_lanes(<2 x i8> %x, <2 x i8> %y) {
  %r = call <2 x i8> @llvm.fshr(<2 x i8> %x, <2 x i8> %y, <2 x i8> <i8 9, i8 3>)
  ret <2 x i8> %r
}
define i128 @funnel_by_wide_amount(i128 %x) {
  %r = call i128 @llvm.fshl(i128 0, i128 %x, i128 18446744073709551621)
  ret i128 %r
}
define i67 @funnel_right_by_wide_amount(i67 %x, i67 %y) {
  %r = call i67 @llvm.fshr(i67 %x, i67 %y, i67 -2)
  ret i67 %r
}
define <2 x i8> @negation_by_splat(<2 x i8> %x) {
  %negation = sub nsw <2 x i8> zeroinitializer, %x
  %q = sdiv <2 x i8> %negation, splat (i8 3)
  ret <2 x i8> %q
}
define <2 x i8> @remainder_of_negation(<2 x i8> %x) {
  %negation = sub nsw <2 x i8> zeroinitializer, %x
  %r = srem <2 x i8> %negation, <i8 3, i8 5>
  ret <2 x i8> %r
}
define <2 x i8> @positive_by_negated_powers(<2 x i4> %x) {
  %wide = zext <2 x i4> %x to <2 x i8>
  %q = sdiv <2 x i8> %wide, <i8 -2, i8 -4>
  ret <2 x i8> %q
}
define <2 x i8> @remainder_by_large(<2 x i8> %x) {
  %r = urem <2 x i8> %x, <i8 -3, i8 -100>
  ret <2 x i8> %r
}
define <2 x i8> @powers_with_poison_lane(<2 x i8> %x) {
  %r = mul nsw <2 x i8> %x, <i8 4, i8 poison>
  ret <2 x i8> %r
}
define <2 x i8> @arms_by_lanes(i1 %p, <2 x i8> %x) {
  %chosen = select i1 %p, <2 x i8> %x, <2 x i8> splat (i8 9)
  %q = sdiv <2 x i8> %chosen, <i8 -1, i8 3>
  ret <2 x i8> %q
}
