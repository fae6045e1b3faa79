; The intrinsics of every target.
; ARGS: -passes=instcombine<no-verify-fixpoint>
define { i32, i1 } @sum_cannot_wrap(i8 %a, i8 %b) {
  %sext = sext i8 %a to i32
  %sext.2 = sext i8 %b to i32
  %sadd = call { i32, i1 } @llvm.sadd.with.overflow(i32 %sext, i32 %sext.2)
  ret { i32, i1 } %sadd
}

define i32 @saturated_difference(i32 %x) {
  %ssub = call i32 @llvm.ssub.sat(i32 %x, i32 9)
  ret i32 %ssub
}

define i32 @saturated_twice(i32 %x) {
  %uadd = call i32 @llvm.uadd.sat(i32 %x, i32 3)
  %uadd.2 = call i32 @llvm.uadd.sat(i32 %uadd, i32 40)
  ret i32 %uadd.2
}

define i32 @at_most_one(i32 %x) {
  %umin = call i32 @llvm.umin(i32 %x, i32 1)
  ret i32 %umin
}

define i32 @capped_count(i32 %x) {
  %cttz = call i32 @llvm.cttz(i32 %x, i1 false)
  %umin = call i32 @llvm.umin(i32 %cttz, i32 8)
  ret i32 %umin
}

define i32 @narrow_maximum(i8 %a, i8 %b) {
  %zext = zext i8 %a to i32
  %zext.2 = zext i8 %b to i32
  %umax = call i32 @llvm.umax(i32 %zext, i32 %zext.2)
  ret i32 %umax
}

define i32 @clamp_order(i32 %x) {
  %smin = call i32 @llvm.smin(i32 %x, i32 90)
  %smax = call i32 @llvm.smax(i32 %smin, i32 10)
  ret i32 %smax
}

define i32 @inverted_maximum(i32 %x) {
  %not = xor i32 %x, -1
  %smax = call i32 @llvm.smax(i32 %not, i32 12)
  ret i32 %smax
}

define i32 @offset_maximum(i32 %x) {
  %add = add nsw i32 %x, 3
  %smax = call i32 @llvm.smax(i32 %add, i32 20)
  ret i32 %smax
}

define i32 @magnitude(i32 %x) {
  %sub = sub i32 0, %x
  %smax = call i32 @llvm.smax(i32 %x, i32 %sub)
  ret i32 %smax
}

define i32 @two_values(i32 %x) {
  %smax = call i32 @llvm.smax(i32 %x, i32 4)
  %smin = call i32 @llvm.smin(i32 %smax, i32 5)
  ret i32 %smin
}

define i32 @saturating_clamp(i8 %a, i8 %b) {
  %sext = sext i8 %a to i32
  %sext.2 = sext i8 %b to i32
  %add = add i32 %sext, %sext.2
  %smax = call i32 @llvm.smax(i32 %add, i32 -128)
  %smin = call i32 @llvm.smin(i32 %smax, i32 127)
  ret i32 %smin
}

define i32 @constant_last(i32 %x, i32 %y) {
  %smax = call i32 @llvm.smax(i32 %x, i32 6)
  %smax.2 = call i32 @llvm.smax(i32 %smax, i32 %y)
  ret i32 %smax.2
}

define i32 @shared_operand(i32 %x, i32 %y, i32 %z) {
  %smax = call i32 @llvm.smax(i32 %x, i32 %y)
  %smax.2 = call i32 @llvm.smax(i32 %x, i32 %z)
  %smax.3 = call i32 @llvm.smax(i32 %smax, i32 %smax.2)
  ret i32 %smax.3
}

define i32 @shared_addend(i32 %x, i32 %y, i32 %z) {
  %add = add nuw i32 %z, %x
  %add.2 = add nuw i32 %z, %y
  %umax = call i32 @llvm.umax(i32 %add, i32 %add.2)
  ret i32 %umax
}

define i32 @count_of_negation(i32 %x) {
  %sub = sub i32 0, %x
  %cttz = call i32 @llvm.cttz(i32 %sub, i1 false)
  ret i32 %cttz
}

define i32 @count_of_reversal(i32 %x) {
  %bitreverse = call i32 @llvm.bitreverse(i32 %x)
  %ctlz = call i32 @llvm.ctlz(i32 %bitreverse, i1 false)
  ret i32 %ctlz
}

define i32 @count_of_shift(i32 %n) {
  %shl = shl i32 12, %n
  %cttz = call i32 @llvm.cttz(i32 %shl, i1 true)
  ret i32 %cttz
}

define i32 @count_below_bit(i32 %x) {
  %not = xor i32 %x, -1
  %add = add i32 %x, -1
  %and = and i32 %not, %add
  %ctpop = call i32 @llvm.ctpop(i32 %and)
  ret i32 %ctpop
}

define i32 @count_range(i32 %x) {
  %or = or i32 %x, 256
  %ctlz = call i32 @llvm.ctlz(i32 %or, i1 false)
  ret i32 %ctlz
}

define i32 @magnitude_of_negation(i32 %x) {
  %sub = sub nsw i32 0, %x
  %abs = call i32 @llvm.abs(i32 %sub, i1 false)
  ret i32 %abs
}

define i32 @magnitude_of_extension(i8 %a) {
  %sext = sext i8 %a to i32
  %abs = call i32 @llvm.abs(i32 %sext, i1 false)
  ret i32 %abs
}

define i32 @sign_of_difference(i32 %x, i32 %y) {
  %sub = sub nsw i32 %x, %y
  %scmp = call i32 @llvm.scmp(i32 %sub, i32 0)
  ret i32 %scmp
}

define i32 @swap_of_shift(i32 %x) {
  %shl = shl i32 %x, 8
  %bswap = call i32 @llvm.bswap(i32 %shl)
  ret i32 %bswap
}

define i32 @swap_of_logic(i32 %x, i32 %y) {
  %bswap = call i32 @llvm.bswap(i32 %x)
  %and = and i32 %bswap, %y
  %bswap.2 = call i32 @llvm.bswap(i32 %and)
  ret i32 %bswap.2
}

define i32 @funnel_right(i32 %x, i32 %y) {
  %fshr = call i32 @llvm.fshr(i32 %x, i32 %y, i32 37)
  ret i32 %fshr
}

define i32 @funnel_of_zero(i32 %x) {
  %fshl = call i32 @llvm.fshl(i32 %x, i32 0, i32 5)
  ret i32 %fshl
}

define i32 @rotate_back(i32 %x, i32 %n) {
  %sub = sub i32 0, %n
  %fshl = call i32 @llvm.fshl(i32 %x, i32 %x, i32 %sub)
  ret i32 %fshl
}

define i32 @masked_amount(i32 %x, i32 %y, i32 %n) {
  %and = and i32 %n, 31
  %fshl = call i32 @llvm.fshl(i32 %x, i32 %y, i32 %and)
  ret i32 %fshl
}

define i32 @cases(i32 %x, i1 %p) {
  %choice = select i1 %p, i32 7, i32 %x
  %ctpop = call i32 @llvm.ctpop(i32 %choice)
  ret i32 %ctpop
}

define i1 @any_lane(<4 x i1> %m) {
  %or = call i1 @llvm.vector.reduce.or(<4 x i1> %m)
  ret i1 %or
}

define i32 @unordered_sum(<4 x i32> %u) {
  %reverse = shufflevector <4 x i32> %u, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %add = call i32 @llvm.vector.reduce.add(<4 x i32> %reverse)
  ret i32 %add
}

define float @negated_factors(float %f, float %g, float %h) {
  %fneg = fneg float %f
  %fneg.2 = fneg float %g
  %fma = call float @llvm.fma(float %fneg, float %fneg.2, float %h)
  ret float %fma
}

define float @unit_factor(float %f, float %h) {
  %fma = call float @llvm.fma(float %f, float -1.0, float %h)
  ret float %fma
}

define float @no_addend(float %f, float %g) {
  %fma = call float @llvm.fma(float %f, float %g, float -0.0)
  ret float %fma
}

define float @even(float %f) {
  %fneg = fneg float %f
  %cos = call float @llvm.cos(float %fneg)
  ret float %cos
}

define float @odd(float %f) {
  %fneg = fneg float %f
  %sin = call float @llvm.sin(float %fneg)
  ret float %sin
}

define double @narrow_floor(float %f) {
  %fpext = fpext float %f to double
  %floor = call double @llvm.floor(double %fpext)
  ret double %floor
}

define float @negated_minimum(float %f, float %g) {
  %fneg = fneg float %f
  %fneg.2 = fneg float %g
  %minnum = call float @llvm.minnum(float %fneg, float %fneg.2)
  ret float %minnum
}

define float @two_bounds(float %f) {
  %maxnum = call float @llvm.maxnum(float %f, float 1.0)
  %maxnum.2 = call float @llvm.maxnum(float %maxnum, float 2.0)
  ret float %maxnum.2
}

define float @known_sign(float %f, float %g) {
  %fabs = call float @llvm.fabs(float %g)
  %copysign = call float @llvm.copysign(float %f, float %fabs)
  ret float %copysign
}

define float @sign_of_sign(float %f, float %g, float %h) {
  %fneg = fneg float %f
  %copysign = call float @llvm.copysign(float %h, float %g)
  %copysign.2 = call float @llvm.copysign(float %fneg, float %copysign)
  ret float %copysign.2
}

define float @scale_by_boolean(i1 %p, float %f) {
  %zext = zext i1 %p to i32
  %ldexp = call float @llvm.ldexp(float %f, i32 %zext)
  ret float %ldexp
}

define float @square(float %f) {
  %powi = call float @llvm.powi(float %f, i32 2)
  ret float %powi
}

define float @own_negation(float %f) {
  %fneg = fneg float %f
  %maxnum = call float @llvm.maxnum(float %f, float %fneg)
  ret float %maxnum
}

define float @power_of_four(float %f) {
  %pow = call float @llvm.pow(float 4.0, float %f)
  ret float %pow
}

define float @power_half(float %f) {
  %pow = call ninf nsz float @llvm.pow(float %f, float 0.5)
  ret float %pow
}

define float @power_of_integer(i8 %a) {
  %sitofp = sitofp i8 %a to float
  %exp2 = call float @llvm.exp2(float %sitofp)
  ret float %exp2
}

define float @logarithm_of_power(float %f, float %g) {
  %pow = call fast float @llvm.pow(float %f, float %g)
  %log = call fast float @llvm.log(float %pow)
  ret float %log
}

define float @root_of_square(float %f) {
  %fmul = fmul fast float %f, %f
  %sqrt = call fast float @llvm.sqrt(float %fmul)
  ret float %sqrt
}
