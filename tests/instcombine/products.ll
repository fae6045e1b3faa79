; Integer products, quotients and remainders.
; ARGS: -passes=instcombine<no-verify-fixpoint>
target datalayout = "n8:16:32:64"

define i32 @product_1(i32 %x) {
  %shl = shl nsw i32 %x, 2
  %mul = mul nsw i32 %shl, 5
  ret i32 %mul
}

define i32 @product_2(i32 %x) {
  %ashr = ashr exact i32 %x, 2
  %mul = mul nuw i32 %ashr, 5
  ret i32 %mul
}

define i32 @product_3(i32 %x, i32 %y) {
  %sub = sub i32 %x, %y
  %mul = mul i32 %sub, -4
  ret i32 %mul
}

define i32 @product_4(i8 %a) {
  %zext = zext i8 %a to i32
  %mul = mul i32 %zext, -16777216
  ret i32 %mul
}

define i32 @product_5(i1 %p, i32 %x) {
  %select = select i1 %p, i32 1, i32 -1
  %mul = mul nsw i32 %select, %x
  ret i32 %mul
}

define i32 @product_6(i32 %x) {
  %add = add nuw i32 %x, 2
  %mul = mul nuw i32 %add, 5
  ret i32 %mul
}

define i32 @product_7(i32 %x) {
  %abs = call i32 @llvm.abs(i32 %x, i1 false)
  %mul = mul i32 %abs, %abs
  ret i32 %mul
}

define i32 @product_8(i32 %x, i32 %y) {
  %abs = call i32 @llvm.abs(i32 %x, i1 true)
  %abs1 = call i32 @llvm.abs(i32 %y, i1 true)
  %mul = mul nsw i32 %abs, %abs1
  ret i32 %mul
}

define i32 @product_9(i32 %x, i32 %y) {
  %neg = sub i32 0, %x
  %mul = mul i32 %neg, %y
  ret i32 %mul
}

define i32 @product_10(i32 %x) {
  %udiv = udiv exact i32 %x, 12
  %mul = mul i32 %udiv, 3
  ret i32 %mul
}

define i32 @product_11(i32 %x, i32 %y) {
  %sdiv = sdiv i32 %x, %y
  %mul = mul i32 %sdiv, %y
  ret i32 %mul
}

define i32 @product_12(i32 %x) {
  %sdiv = sdiv i32 %x, 7
  %mul = mul i32 %sdiv, -7
  ret i32 %mul
}

define i32 @by_power_1(i32 %x, i32 %n) {
  %shl = shl i32 1, %n
  %mul = mul i32 %x, %shl
  ret i32 %mul
}

define i32 @by_power_2(i32 %x, i32 %n) {
  %shl = shl i32 1, %n
  %add = add i32 %shl, 1
  %mul = mul nuw i32 %x, %add
  ret i32 %mul
}

define i32 @by_power_3(i32 %x, i32 %n) {
  %shl = shl i32 -1, %n
  %not = xor i32 %shl, -1
  %mul = mul i32 %x, %not
  ret i32 %mul
}

define i32 @by_power_4(i32 %x, i1 %p) {
  %select = select i1 %p, i32 4, i32 16
  %mul = mul i32 %x, %select
  ret i32 %mul
}

define i32 @by_power_5(i32 %x, i32 %n) {
  %shl = shl nuw i32 4, %n
  %mul = mul i32 %x, %shl
  ret i32 %mul
}

define i32 @by_bit_1(i1 %p, i1 %q) {
  %zext = zext i1 %p to i32
  %sext = sext i1 %q to i32
  %mul = mul i32 %zext, %sext
  ret i32 %mul
}

define i32 @by_bit_2(i1 %p, i32 %x) {
  %zext = zext i1 %p to i32
  %mul = mul i32 %zext, %x
  ret i32 %mul
}

define i32 @by_bit_3(i1 %p, i32 %x) {
  %sext = sext i1 %p to i32
  %mul = mul nsw i32 %sext, %x
  ret i32 %mul
}

define i32 @by_bit_4(i32 %x) {
  %ashr = ashr i32 %x, 31
  %mul = mul i32 %ashr, 7
  ret i32 %mul
}

define i32 @by_bit_5(i32 %x, i32 %y) {
  %lshr = lshr i32 %x, 31
  %mul = mul i32 %lshr, %y
  ret i32 %mul
}

define i32 @by_bit_6(i32 %x, i32 %y) {
  %and = and i32 %x, 1
  %mul = mul i32 %and, %y
  ret i32 %mul
}

define i32 @by_bit_7(i32 %x) {
  %ashr = ashr i32 %x, 31
  %or = or i32 %ashr, 1
  %mul = mul nsw i32 %or, %x
  ret i32 %mul
}

define i32 @divisor_1(i32 %x, i32 %n, i32 %y) {
  %shl = shl i32 1, %n
  %lshr = lshr i32 %shl, %y
  %udiv = udiv i32 %x, %lshr
  ret i32 %udiv
}

define i32 @divisor_2(i32 %x, i32 %n) {
  %shl = shl i32 4, %n
  %udiv = udiv i32 %x, %shl
  ret i32 %udiv
}

define i32 @divisor_3(i32 %x, i1 %p, i32 %y) {
  %select = select i1 %p, i32 %y, i32 0
  %sdiv = sdiv i32 %x, %select
  ret i32 %sdiv
}

define i32 @divisor_4(i1 %p) {
  %select = select i1 %p, i32 3, i32 4
  %udiv = udiv i32 12, %select
  ret i32 %udiv
}

define i32 @divisor_5(i32 %x, i1 %p) {
  %sext = sext i1 %p to i32
  %udiv = udiv i32 %x, %sext
  ret i32 %udiv
}

define i32 @divisor_6(i32 %x) {
  %udiv = udiv i32 %x, -5
  ret i32 %udiv
}

define i32 @divisor_7(i32 %x) {
  %sdiv = sdiv i32 %x, -2147483648
  ret i32 %sdiv
}

define i32 @divisor_8(i32 %x, i32 %n) {
  %shl = shl nsw i32 1, %n
  %sdiv = sdiv exact i32 %x, %shl
  ret i32 %sdiv
}

define i32 @divisor_9(i32 %x) {
  %sdiv = sdiv exact i32 %x, -8
  ret i32 %sdiv
}

define i32 @divisor_10(i32 %x, i32 %n) {
  %shl = shl i32 1, %n
  %umin = call i32 @llvm.umin(i32 %shl, i32 16)
  %udiv = udiv i32 %x, %umin
  ret i32 %udiv
}

define i32 @divisor_11(i32 %x, i32 %y) {
  %and = and i32 %y, 8
  %udiv = udiv i32 %x, %and
  ret i32 %udiv
}

define i32 @divisor_12(i8 %a) {
  %zext = zext i8 %a to i32
  %udiv = udiv i32 200, %zext
  ret i32 %udiv
}

define i32 @shared_factor_1(i32 %x) {
  %sdiv = sdiv i32 %x, 3
  %sdiv1 = sdiv i32 %sdiv, 5
  ret i32 %sdiv1
}

define i32 @shared_factor_2(i32 %x) {
  %mul = mul nsw i32 %x, 12
  %sdiv = sdiv i32 %mul, 4
  ret i32 %sdiv
}

define i32 @shared_factor_3(i32 %x) {
  %shl = shl nuw i32 %x, 2
  %udiv = udiv i32 %shl, 12
  ret i32 %udiv
}

define i32 @shared_factor_4(i32 %x) {
  %mul = mul nsw i32 %x, 3
  %add = add nsw i32 %mul, 9
  %sdiv = sdiv i32 %add, 3
  ret i32 %sdiv
}

define i32 @shared_factor_5(i32 %x) {
  %mul = mul nuw i32 %x, 3
  %add = add nuw i32 %mul, 7
  %udiv = udiv i32 %add, 3
  ret i32 %udiv
}

define i32 @shared_factor_6(i32 %x, i32 %y) {
  %srem = srem i32 %x, %y
  %sub = sub i32 %x, %srem
  %sdiv = sdiv i32 %sub, %y
  ret i32 %sdiv
}

define i32 @shared_factor_7(i32 %x, i32 %n) {
  %shl = shl nuw i32 %x, %n
  %udiv = udiv i32 %shl, %x
  ret i32 %udiv
}

define i32 @shared_factor_8(i32 %x, i32 %y) {
  %mul = mul nuw i32 %x, %y
  %udiv = udiv i32 %x, %mul
  ret i32 %udiv
}

define i32 @shared_factor_9(i32 %x, i32 %y, i32 %n) {
  %mul = mul nuw i32 %x, %y
  %shl = shl nuw i32 %x, %n
  %udiv = udiv i32 %mul, %shl
  ret i32 %udiv
}

define i32 @shared_factor_10(i32 %x, i32 %y, i32 %n) {
  %mul = mul nsw i32 %x, %y
  %shl = shl nsw i32 %x, %n
  %sdiv = sdiv i32 %mul, %shl
  ret i32 %sdiv
}

define i32 @shared_factor_11(i32 %x, i32 %n, i32 %y) {
  %shl = shl nuw i32 %x, %n
  %shl1 = shl nuw i32 %y, %n
  %udiv = udiv i32 %shl, %shl1
  ret i32 %udiv
}

define i32 @shared_factor_12(i32 %x, i32 %y, i32 %n) {
  %shl = shl nsw i32 %x, %y
  %shl1 = shl nsw i32 %x, %n
  %sdiv = sdiv i32 %shl, %shl1
  ret i32 %sdiv
}

define i32 @shared_factor_13(i32 %x, i32 %y, i32 %z) {
  %mul = mul nuw i32 %x, %y
  %udiv = udiv i32 %mul, %z
  %udiv1 = udiv i32 %udiv, %x
  ret i32 %udiv1
}

define i32 @shared_factor_14(i32 %x, i32 %y, i32 %z) {
  %mul = mul nuw i32 %x, %y
  %mul1 = mul nuw i32 %x, %z
  %udiv = udiv i32 %mul, %mul1
  ret i32 %udiv
}

define i32 @shared_factor_15(i32 %x) {
  %lshr = lshr i32 %x, 2
  %udiv = udiv i32 %lshr, 5
  ret i32 %udiv
}

define i32 @shared_factor_16(i32 %x, i32 %y, i32 %n) {
  %mul = mul nuw i32 %x, %y
  %lshr = lshr i32 %mul, %n
  %udiv = udiv i32 %lshr, %x
  ret i32 %udiv
}

define i32 @quotient_1(i32 %x) {
  %udiv = udiv i32 1, %x
  ret i32 %udiv
}

define i32 @quotient_2(i32 %x) {
  %sdiv = sdiv i32 1, %x
  ret i32 %sdiv
}

define i32 @quotient_3(i32 %x) {
  %abs = call i32 @llvm.abs(i32 %x, i1 true)
  %sdiv = sdiv i32 %abs, %x
  ret i32 %sdiv
}

define i32 @quotient_4(i32 %x) {
  %neg = sub i32 0, %x
  %sdiv = sdiv i32 %x, %neg
  ret i32 %sdiv
}

define i32 @quotient_5(i32 %x) {
  %and = and i32 %x, 255
  %sdiv = sdiv i32 %and, -4
  ret i32 %sdiv
}

define i32 @quotient_6(i32 %x, i32 %y) {
  %neg = sub nsw i32 0, %x
  %sdiv = sdiv i32 %neg, %y
  ret i32 %sdiv
}

define i32 @quotient_7(i8 %a) {
  %sext = sext i8 %a to i32
  %sdiv = sdiv i32 %sext, 5
  ret i32 %sdiv
}

define i32 @remainder_1(i32 %x) {
  %mul = mul nuw i32 %x, 10
  %mul1 = mul i32 %x, 4
  %urem = urem i32 %mul, %mul1
  ret i32 %urem
}

define i32 @remainder_2(i32 %n) {
  %shl = shl nsw i32 3, %n
  %shl1 = shl nsw i32 5, %n
  %srem = srem i32 %shl, %shl1
  ret i32 %srem
}

define i32 @remainder_3(i32 %x) {
  %urem = urem i32 1, %x
  ret i32 %urem
}

define i32 @remainder_4(i32 %x) {
  %urem = urem i32 %x, -3
  ret i32 %urem
}

define i32 @remainder_5(i32 %x, i1 %p) {
  %sext = sext i1 %p to i32
  %urem = urem i32 %x, %sext
  ret i32 %urem
}

define i32 @remainder_6(i32 %x, i32 %y) {
  %urem = urem i32 %x, %y
  %add = add i32 %urem, 1
  %urem1 = urem i32 %add, %y
  ret i32 %urem1
}

define i32 @remainder_7(i32 %x) {
  %srem = srem i32 %x, -7
  ret i32 %srem
}

define i32 @remainder_8(i1 %p, i32 %x) {
  %select = select i1 %p, i32 9, i32 %x
  %urem = urem i32 %select, 5
  ret i32 %urem
}

define i32 @remainder_9(i32 %x, i32 %n, i32 %y) {
  %shl = shl i32 1, %n
  %and = and i32 %shl, %y
  %add = add i32 %and, %shl
  %urem = urem i32 %x, %add
  ret i32 %urem
}
