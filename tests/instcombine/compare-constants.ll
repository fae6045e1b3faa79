; An operation, compared with a constant.
; ARGS: -passes=instcombine<no-verify-fixpoint>
define i1 @difference_from_constant(i32 %x) {
  %sub = sub nsw i32 20, %x
  %test = icmp slt i32 %sub, 7
  ret i1 %test
}

define i1 @difference_sign(i32 %x, i32 %y) {
  %sub = sub nsw i32 %x, %y
  %test = icmp slt i32 %sub, 0
  ret i1 %test
}

define i1 @two_booleans(i1 %p, i1 %q) {
  %zext = zext i1 %p to i32
  %sext = sext i1 %q to i32
  %add = add i32 %zext, %sext
  %test = icmp eq i32 %add, 1
  ret i1 %test
}

define i1 @two_choices(i1 %p, i1 %q) {
  %choice = select i1 %p, i32 3, i32 9
  %choice.2 = select i1 %q, i32 1, i32 20
  %add = add i32 %choice, %choice.2
  %test = icmp ult i32 %add, 11
  ret i1 %test
}

define i1 @offset_range(i32 %x) {
  %add = add i32 %x, 16
  %test = icmp ult i32 %add, 16
  ret i1 %test
}

define i1 @narrow_range(i8 %a) {
  %zext = zext i8 %a to i32
  %add = add i32 %zext, -4
  %test = icmp ult i32 %add, 253
  ret i1 %test
}

define i1 @offset_without_wrap(i32 %x) {
  %add = add nsw i32 %x, 11
  %test = icmp sgt i32 %add, 40
  ret i1 %test
}

define i1 @undone_xor(i32 %x) {
  %xor = xor i32 %x, 12
  %test = icmp eq i32 %xor, 5
  ret i1 %test
}

define i1 @shifted_constant(i32 %n) {
  %shl = shl i32 4, %n
  %test = icmp eq i32 %shl, 64
  ret i1 %test
}

define i1 @shifted_one(i32 %n) {
  %shl = shl i32 1, %n
  %test = icmp ult i32 %shl, 100
  ret i1 %test
}

define i1 @exact_left_shift(i32 %x) {
  %shl = shl nuw i32 %x, 2
  %test = icmp ult i32 %shl, 10
  ret i1 %test
}

define i1 @lossy_left_shift(i32 %x) {
  %shl = shl i32 %x, 4
  %test = icmp eq i32 %shl, 96
  ret i1 %test
}

define i1 @right_shift(i32 %x) {
  %ashr = ashr i32 %x, 2
  %test = icmp slt i32 %ashr, 5
  ret i1 %test
}

define i1 @right_shift_equal(i32 %x) {
  %lshr = lshr i32 %x, 3
  %test = icmp eq i32 %lshr, 6
  ret i1 %test
}

define i1 @sign_by_shift(i32 %x) {
  %lshr = lshr i32 %x, 31
  %test = icmp eq i32 %lshr, 0
  ret i1 %test
}

define i1 @count_of_inverse(i32 %x) {
  %not = xor i32 %x, -1
  %ctpop = call i32 @llvm.ctpop(i32 %not)
  %test = icmp eq i32 %ctpop, 5
  ret i1 %test
}

define i1 @saturated(i32 %x) {
  %usub = call i32 @llvm.usub.sat(i32 %x, i32 9)
  %test = icmp ult i32 %usub, 4
  ret i1 %test
}

define i1 @three_way(i32 %x, i32 %y) {
  %scmp = call i32 @llvm.scmp(i32 %x, i32 %y)
  %test = icmp slt i32 %scmp, 1
  ret i1 %test
}

define i1 @leading_zeros(i32 %x) {
  %ctlz = call i32 @llvm.ctlz(i32 %x, i1 false)
  %test = icmp ugt i32 %ctlz, 23
  ret i1 %test
}

define i1 @trailing_zeros(i32 %x) {
  %cttz = call i32 @llvm.cttz(i32 %x, i1 false)
  %test = icmp eq i32 %cttz, 3
  ret i1 %test
}

define i1 @swapped_bytes(i32 %x) {
  %bswap = call i32 @llvm.bswap(i32 %x)
  %test = icmp eq i32 %bswap, 258
  ret i1 %test
}

define i1 @saturated_to_zero(i32 %x, i32 %y) {
  %usub = call i32 @llvm.usub.sat(i32 %x, i32 %y)
  %test = icmp eq i32 %usub, 0
  ret i1 %test
}

define i1 @product(i32 %x) {
  %mul = mul nuw i32 %x, 6
  %test = icmp ult i32 %mul, 50
  ret i1 %test
}

define i1 @odd_product(i32 %x) {
  %mul = mul i32 %x, 7
  %test = icmp eq i32 %mul, 0
  ret i1 %test
}

define i1 @remainder(i32 %x) {
  %srem = srem i32 %x, 8
  %test = icmp eq i32 %srem, 3
  ret i1 %test
}

define i1 @quotient(i32 %x) {
  %udiv = udiv i32 %x, 10
  %test = icmp eq i32 %udiv, 3
  ret i1 %test
}

define i1 @signed_quotient(i32 %x) {
  %sdiv = sdiv i32 %x, -6
  %test = icmp sgt i32 %sdiv, 4
  ret i1 %test
}

define i1 @flipped_sign(i32 %x) {
  %xor = xor i32 %x, -2147483648
  %test = icmp ult i32 %xor, 77
  ret i1 %test
}

define i1 @high_mask(i32 %x) {
  %and = and i32 %x, -16
  %test = icmp eq i32 %and, 0
  ret i1 %test
}

define i1 @field(i32 %x) {
  %lshr = lshr i32 %x, 5
  %and = and i32 %lshr, 6
  %test = icmp eq i32 %and, 4
  ret i1 %test
}

define i1 @exponent(float %f) {
  %cast = bitcast float %f to i32
  %and = and i32 %cast, 2139095040
  %test = icmp eq i32 %and, 0
  ret i1 %test
}

define i1 @all_high_bits(i32 %x) {
  %and = and i32 %x, -8
  %test = icmp eq i32 %and, -8
  ret i1 %test
}

define i1 @masked_sum(i32 %x) {
  %add = add i32 %x, 3
  %and = and i32 %add, 15
  %test = icmp eq i32 %and, 9
  ret i1 %test
}

define i1 @set_bits(i32 %x) {
  %or = or i32 %x, 6
  %test = icmp eq i32 %or, 23
  ret i1 %test
}

define i1 @both_equal(i32 %x, i32 %y, i32 %z, i32 %n) {
  %xor = xor i32 %x, %y
  %sub = sub i32 %z, %n
  %or = or i32 %xor, %sub
  %test = icmp eq i32 %or, 0
  ret i1 %test
}

define i1 @truncated(i32 %x) {
  %trunc = trunc nuw i32 %x to i8
  %test = icmp ult i8 %trunc, 19
  ret i1 %test
}

define i1 @truncated_bit(i32 %n) {
  %shl = shl i32 2, %n
  %trunc = trunc i32 %shl to i8
  %test = icmp eq i8 %trunc, 0
  ret i1 %test
}

define i1 @extended(i8 %a) {
  %sext = sext i8 %a to i32
  %test = icmp slt i32 %sext, 100
  ret i1 %test
}

define i1 @extended_mask(i8 %a) {
  %sext = sext i8 %a to i32
  %and = and i32 %sext, 258
  %test = icmp eq i32 %and, 256
  ret i1 %test
}

define i1 @converted_sign(i32 %x) {
  %sitofp = sitofp i32 %x to float
  %cast = bitcast float %sitofp to i32
  %test = icmp slt i32 %cast, 0
  ret i1 %test
}

define i1 @inclusive(i32 %x) {
  %test = icmp sle i32 %x, 41
  ret i1 %test
}

define i1 @known_bits(i32 %x, i32 %y) {
  %and = and i32 %x, 255
  %lshr = lshr i32 %y, 1
  %test = icmp slt i32 %and, %lshr
  ret i1 %test
}

define i1 @extreme(i32 %x) {
  %smax = call i32 @llvm.smax(i32 %x, i32 0)
  %test = icmp slt i32 %smax, 2
  ret i1 %test
}

define i1 @choice(i32 %x, i1 %p) {
  %choice = select i1 %p, i32 3, i32 %x
  %test = icmp ult i32 %choice, 8
  ret i1 %test
}

define i1 @negated_or_not(i32 %x, i1 %p) {
  %sub = sub i32 0, %x
  %choice = select i1 %p, i32 %sub, i32 %x
  %test = icmp ne i32 %choice, 0
  ret i1 %test
}
