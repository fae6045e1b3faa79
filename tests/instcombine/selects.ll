; Selects that become arithmetic, an intrinsic or a simpler select.
; ARGS: -passes=instcombine<no-verify-fixpoint>
define i32 @floored_difference(i32 %x, i32 %y) {
  %test = icmp ugt i32 %x, %y
  %sub = sub i32 %x, %y
  %choice = select i1 %test, i32 %sub, i32 0
  ret i32 %choice
}

define i32 @capped_sum(i32 %x, i32 %y) {
  %add = add i32 %x, %y
  %test = icmp ult i32 %add, %x
  %choice = select i1 %test, i32 -1, i32 %add
  ret i32 %choice
}

define i32 @checked_sum(i32 %x, i32 %y) {
  %uadd = call { i32, i1 } @llvm.uadd.with.overflow(i32 %x, i32 %y)
  %field = extractvalue { i32, i1 } %uadd, 1
  %field.2 = extractvalue { i32, i1 } %uadd, 0
  %choice = select i1 %field, i32 -1, i32 %field.2
  ret i32 %choice
}

define i32 @boolean(i1 %p) {
  %choice = select i1 %p, i32 0, i32 -1
  ret i32 %choice
}

define i32 @either_shift(i32 %x, i32 %n) {
  %test = icmp slt i32 %x, 0
  %ashr = ashr i32 %x, %n
  %lshr = lshr i32 %x, %n
  %choice = select i1 %test, i32 %ashr, i32 %lshr
  ret i32 %choice
}

define i32 @set_or_clear(i32 %x, i1 %p) {
  %and = and i32 %x, -9
  %or = or i32 %x, 8
  %choice = select i1 %p, i32 %and, i32 %or
  ret i32 %choice
}

define i32 @modulo(i32 %x) {
  %srem = srem i32 %x, 16
  %test = icmp slt i32 %srem, 0
  %add = add i32 %srem, 16
  %choice = select i1 %test, i32 %add, i32 %srem
  ret i32 %choice
}

define i32 @funnel(i32 %x, i32 %y, i32 %n) {
  %test = icmp eq i32 %n, 0
  %shl = shl i32 %x, %n
  %sub = sub i32 32, %n
  %lshr = lshr i32 %y, %sub
  %or = or i32 %shl, %lshr
  %choice = select i1 %test, i32 %x, i32 %or
  ret i32 %choice
}

define i32 @round_up(i32 %x) {
  %and = and i32 %x, 15
  %test = icmp eq i32 %and, 0
  %add = add i32 %x, 16
  %and.2 = and i32 %add, -16
  %choice = select i1 %test, i32 %x, i32 %and.2
  ret i32 %choice
}

define i32 @moved_bit(i32 %x, i32 %y) {
  %and = and i32 %x, 4
  %test = icmp eq i32 %and, 0
  %or = or i32 %y, 16
  %choice = select i1 %test, i32 %y, i32 %or
  ret i32 %choice
}

define i1 @shared_condition(i1 %p, i1 %q, i1 %r) {
  %choice = select i1 %p, i1 %q, i1 false
  %choice.2 = select i1 %p, i1 %r, i1 false
  %choice.3 = select i1 %choice, i1 true, i1 %choice.2
  ret i1 %choice.3
}

define i1 @inverted_and(i1 %p, i1 %q) {
  %choice = select i1 %p, i1 false, i1 %q
  ret i1 %choice
}

define i1 @neither(i1 %p, i1 %q) {
  %not = xor i1 %p, true
  %not.2 = xor i1 %q, true
  %choice = select i1 %not, i1 %not.2, i1 false
  ret i1 %choice
}

define i1 @choice_by_logic(i1 %p, i1 %q, i1 %r) {
  %choice = select i1 %p, i1 %q, i1 false
  %not = xor i1 %p, true
  %choice.2 = select i1 %not, i1 %r, i1 false
  %choice.3 = select i1 %choice, i1 true, i1 %choice.2
  ret i1 %choice.3
}

define i32 @minimum(i32 %x, i32 %y) {
  %test = icmp slt i32 %x, %y
  %choice = select i1 %test, i32 %x, i32 %y
  ret i32 %choice
}

define i32 @magnitude(i32 %x) {
  %test = icmp slt i32 %x, 0
  %sub = sub i32 0, %x
  %choice = select i1 %test, i32 %sub, i32 %x
  ret i32 %choice
}

define i32 @at_least_one(i32 %x) {
  %test = icmp eq i32 %x, 0
  %choice = select i1 %test, i32 1, i32 %x
  ret i32 %choice
}

define i32 @distance(i32 %x, i32 %y) {
  %test = icmp sgt i32 %x, %y
  %sub = sub nsw i32 %x, %y
  %sub.2 = sub nsw i32 %y, %x
  %choice = select i1 %test, i32 %sub, i32 %sub.2
  ret i32 %choice
}

define i32 @capped_offset(i32 %x) {
  %test = icmp slt i32 %x, 5
  %add = add i32 %x, 2
  %choice = select i1 %test, i32 %add, i32 7
  ret i32 %choice
}

define i32 @three_way(i32 %x, i32 %y) {
  %test = icmp slt i32 %x, %y
  %test.2 = icmp ne i32 %x, %y
  %zext = zext i1 %test.2 to i32
  %choice = select i1 %test, i32 -1, i32 %zext
  ret i32 %choice
}

define i32 @guarded_count(i32 %x) {
  %test = icmp eq i32 %x, 0
  %ctlz = call i32 @llvm.ctlz(i32 %x, i1 true)
  %choice = select i1 %test, i32 32, i32 %ctlz
  ret i32 %choice
}

define i32 @next_power(i32 %x) {
  %test = icmp ugt i32 %x, 1
  %add = add i32 %x, -1
  %ctlz = call i32 @llvm.ctlz(i32 %add, i1 false)
  %sub = sub i32 32, %ctlz
  %shl = shl i32 1, %sub
  %choice = select i1 %test, i32 %shl, i32 1
  ret i32 %choice
}

define i32 @substituted(i32 %x, i32 %y, i32 %z) {
  %test = icmp eq i32 %x, 7
  %add = add i32 %x, %y
  %choice = select i1 %test, i32 %add, i32 %z
  ret i32 %choice
}

define i32 @guarded_product(i32 %x, i32 %y) {
  %test = icmp eq i32 %x, 0
  %mul = mul i32 %x, %y
  %choice = select i1 %test, i32 0, i32 %mul
  ret i32 %choice
}

define i32 @identity(i32 %x, i32 %y, i32 %z) {
  %test = icmp eq i32 %x, 0
  %or = or i32 %y, %x
  %choice = select i1 %test, i32 %or, i32 %z
  ret i32 %choice
}

define float @float_magnitude(float %f) {
  %cast = bitcast float %f to i32
  %test = icmp slt i32 %cast, 0
  %fneg = fneg float %f
  %choice = select i1 %test, float %fneg, float %f
  ret float %choice
}

define float @float_maximum(float %f, float %g) {
  %test = fcmp ogt float %f, %g
  %choice = select nnan nsz i1 %test, float %f, float %g
  ret float %choice
}

define float @float_sign(float %f) {
  %cast = bitcast float %f to i32
  %test = icmp slt i32 %cast, 0
  %choice = select i1 %test, float -2.0, float 2.0
  ret float %choice
}

define float @unordered(float %f, float %g) {
  %test = fcmp ugt float %f, %g
  %choice = select i1 %test, float %f, float %g
  ret float %choice
}

define i32 @sum_or_difference(i32 %x, i32 %y, i32 %z, i1 %p) {
  %add = add i32 %x, %y
  %sub = sub i32 %x, %z
  %choice = select i1 %p, i32 %add, i32 %sub
  ret i32 %choice
}

define i32 @extensions(i8 %a, i8 %b, i1 %p) {
  %zext = zext i8 %a to i32
  %zext.2 = zext i8 %b to i32
  %choice = select i1 %p, i32 %zext, i32 %zext.2
  ret i32 %choice
}

define i32 @minima(i32 %x, i32 %y, i32 %z, i1 %p) {
  %smin = call i32 @llvm.smin(i32 %x, i32 %y)
  %smin.2 = call i32 @llvm.smin(i32 %x, i32 %z)
  %choice = select i1 %p, i32 %smin, i32 %smin.2
  ret i32 %choice
}

define i1 @comparisons(i32 %x, i32 %y, i32 %z, i1 %p) {
  %test = icmp slt i32 %x, %y
  %test.2 = icmp slt i32 %x, %z
  %choice = select i1 %p, i1 %test, i1 %test.2
  ret i1 %choice
}

define i32 @sums(i32 %x, i32 %y, i32 %z, i1 %p) {
  %add = add i32 %x, %y
  %add.2 = add i32 %x, %z
  %choice = select i1 %p, i32 %add, i32 %add.2
  ret i32 %choice
}

define ptr @address(i1 %p, ptr %base, i64 %i) {
  %address = getelementptr i32, ptr %base, i64 %i
  %choice = select i1 %p, ptr %address, ptr %base
  ret ptr %choice
}

define i32 @optional_sum(i32 %x, i32 %y, i1 %p) {
  %add = add i32 %x, %y
  %choice = select i1 %p, i32 %add, i32 %x
  ret i32 %choice
}

define i32 @inverted(i32 %x, i32 %y, i1 %p) {
  %not = xor i1 %p, true
  %choice = select i1 %not, i32 %x, i32 %y
  ret i32 %choice
}

define i32 @nested(i32 %x, i32 %y, i1 %p, i1 %q) {
  %choice = select i1 %q, i32 %x, i32 %y
  %choice.2 = select i1 %p, i32 %choice, i32 %y
  ret i32 %choice.2
}

define i32 @implied(i32 %x, i32 %y, i32 %z, i32 %n) {
  %test = icmp ult i32 %x, 4
  %test.2 = icmp ult i32 %x, 9
  %choice = select i1 %test.2, i32 %y, i32 %z
  %choice.2 = select i1 %test, i32 %choice, i32 %n
  ret i32 %choice.2
}

define i32 @crossed(i32 %x, i32 %y, i1 %p, i1 %q) {
  %choice = select i1 %q, i32 %x, i32 %y
  %choice.2 = select i1 %q, i32 %y, i32 %x
  %choice.3 = select i1 %p, i32 %choice, i32 %choice.2
  ret i32 %choice.3
}

define i32 @split_condition(i32 %x, i32 %y, i32 %z, i1 %p, i1 %q) {
  %or = or i1 %p, %q
  %choice = select i1 %p, i32 %x, i32 %y
  %choice.2 = select i1 %or, i32 %choice, i32 %z
  ret i32 %choice.2
}
