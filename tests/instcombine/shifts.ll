; Shifts.
; ARGS: -passes=instcombine<no-verify-fixpoint>
target datalayout = "n8:16:32:64"

define i32 @twice_1(i32 %n) {
  %shl = shl i32 3, %n
  %shl1 = shl i32 %shl, 2
  ret i32 %shl1
}

define i32 @twice_2(i32 %x, i32 %n) {
  %sub = sub i32 20, %n
  %shl = shl i32 %x, %sub
  %shl1 = shl i32 %shl, %n
  ret i32 %shl1
}

define i8 @twice_3(i32 %x) {
  %lshr = lshr i32 %x, 24
  %trunc = trunc i32 %lshr to i8
  %lshr1 = lshr i8 %trunc, 7
  ret i8 %lshr1
}

define i32 @twice_4(i32 %x) {
  %ashr = ashr i32 %x, 20
  %ashr1 = ashr i32 %ashr, 20
  ret i32 %ashr1
}

define i32 @twice_5(i32 %n) {
  %add = add nuw i32 %n, 2
  %shl = shl nsw i32 3, %add
  ret i32 %shl
}

define i32 @twice_6(i32 %n) {
  %add = add i32 %n, -2
  %shl = shl nuw i32 8, %add
  ret i32 %shl
}

define i32 @twice_7(i32 %x, i32 %y) {
  %shl = shl i32 %x, 2
  %or = or i32 %shl, %y
  %shl1 = shl i32 %or, 3
  ret i32 %shl1
}

define i32 @twice_8(i32 %x, i32 %n) {
  %srem = srem i32 %n, 8
  %shl = shl i32 %x, %srem
  ret i32 %shl
}

define i32 @twice_9(i32 %x, i32 %n) {
  %or = or i32 %n, 31
  %lshr = lshr i32 %x, %or
  ret i32 %lshr
}

define i32 @through_constant_1(i32 %x) {
  %add = add i32 %x, 3
  %shl = shl i32 %add, 2
  ret i32 %shl
}

define i32 @through_constant_2(i1 %p, i32 %x) {
  %or = or i32 %x, 3
  %select = select i1 %p, i32 %or, i32 %x
  %shl = shl i32 %select, 2
  ret i32 %shl
}

define i32 @through_constant_3(i32 %x) {
  %sub = sub i32 9, %x
  %shl = shl i32 %sub, 2
  ret i32 %shl
}

define i32 @through_constant_4(i32 %x) {
  %mul = mul i32 %x, 5
  %shl = shl i32 %mul, 2
  ret i32 %shl
}

define i32 @through_constant_5(i1 %p) {
  %zext = zext i1 %p to i32
  %shl = shl i32 %zext, 3
  ret i32 %shl
}

define i32 @through_constant_6(i32 %x) {
  %mul = mul i32 %x, -8
  %lshr = lshr i32 %mul, 3
  ret i32 %lshr
}

define i32 @back_1(i32 %x) {
  %lshr = lshr i32 %x, 3
  %shl = shl i32 %lshr, 3
  ret i32 %shl
}

define i32 @back_2(i32 %x) {
  %lshr = lshr i32 %x, 2
  %shl = shl nsw i32 %lshr, 5
  ret i32 %shl
}

define i32 @back_3(i32 %x) {
  %ashr = ashr exact i32 %x, 5
  %shl = shl i32 %ashr, 2
  ret i32 %shl
}

define i32 @back_4(i32 %x) {
  %shl = shl nuw i32 %x, 5
  %lshr = lshr i32 %shl, 2
  ret i32 %lshr
}

define i32 @back_5(i32 %x) {
  %shl = shl i32 %x, 2
  %lshr = lshr i32 %shl, 5
  ret i32 %lshr
}

define i32 @back_6(i32 %x) {
  %shl = shl nsw i32 %x, 5
  %ashr = ashr i32 %shl, 2
  ret i32 %ashr
}

define i32 @back_7(i8 %a) {
  %zext = zext i8 %a to i32
  %shl = shl i32 %zext, 24
  %ashr = ashr i32 %shl, 24
  ret i32 %ashr
}

define i32 @back_8(i32 %x, i32 %n) {
  %lshr = lshr i32 %x, %n
  %shl = shl i32 %lshr, %n
  ret i32 %shl
}

define i32 @back_9(i32 %n) {
  %shl = shl i32 -1, %n
  %lshr = lshr i32 %shl, %n
  ret i32 %lshr
}

define i8 @back_10(i32 %x) {
  %lshr = lshr i32 %x, 5
  %trunc = trunc i32 %lshr to i8
  %shl = shl i8 %trunc, 2
  ret i8 %shl
}

define i32 @back_11(i32 %x, i32 %y) {
  %lshr = lshr i32 %x, 3
  %add = add i32 %lshr, %y
  %shl = shl i32 %add, 3
  ret i32 %shl
}

define i32 @back_12(i32 %x, i32 %y) {
  %lshr = lshr i32 %x, 3
  %and = and i32 %lshr, 21
  %xor = xor i32 %and, %y
  %shl = shl i32 %xor, 3
  ret i32 %shl
}

define i32 @back_13(i32 %x, i32 %y) {
  %shl = shl i32 %x, 3
  %add = add i32 %shl, %y
  %lshr = lshr i32 %add, 3
  ret i32 %lshr
}

define i32 @masked_1(i32 %x, i32 %n) {
  %shl = shl i32 1, %n
  %add = add i32 %shl, -1
  %and = and i32 %x, %add
  %sub = sub i32 32, %n
  %shl1 = shl i32 %and, %sub
  ret i32 %shl1
}

define i32 @masked_2(i32 %x, i32 %n) {
  %lshr = lshr i32 -1, %n
  %and = and i32 %x, %lshr
  %add = add i32 %n, -1
  %shl = shl i32 %and, %add
  ret i32 %shl
}

define i32 @masked_3(i32 %n) {
  %sub = sub i32 31, %n
  %shl = shl i32 1, %sub
  ret i32 %shl
}

define i32 @masked_4(i32 %x) {
  %cttz = call i32 @llvm.cttz(i32 %x, i1 true)
  %shl = shl i32 1, %cttz
  ret i32 %shl
}

define i32 @exact_operand_1(i32 %x, i32 %n, i32 %y) {
  %shl = shl nuw i32 %x, %n
  %sub = sub nuw i32 %shl, %y
  %lshr = lshr exact i32 %sub, %n
  ret i32 %lshr
}

define i32 @exact_operand_2(i32 %x, i32 %n, i32 %y) {
  %shl = shl nuw i32 %x, %n
  %add = add nuw i32 %shl, %y
  %lshr = lshr i32 %add, %n
  ret i32 %lshr
}

define i32 @exact_operand_3(i1 %p, i1 %q) {
  %zext = zext i1 %p to i32
  %zext1 = zext i1 %q to i32
  %add = add i32 %zext, %zext1
  %lshr = lshr i32 %add, 1
  ret i32 %lshr
}

define i32 @exact_operand_4(i32 %x) {
  %mul = mul nuw i32 %x, 9
  %lshr = lshr i32 %mul, 3
  ret i32 %lshr
}

define i32 @exact_operand_5(i32 %x) {
  %mul = mul nuw i32 %x, 65537
  %lshr = lshr i32 %mul, 16
  ret i32 %lshr
}

define i32 @exact_operand_6(i32 %x) {
  %mul = mul nuw i32 %x, 24
  %lshr = lshr i32 %mul, 3
  ret i32 %lshr
}

define i32 @exact_operand_7(i32 %x) {
  %mul = mul nsw i32 %x, 9
  %ashr = ashr i32 %mul, 3
  ret i32 %ashr
}

define i32 @sign_1(i32 %x) {
  %sdiv = sdiv i32 %x, 5
  %lshr = lshr i32 %sdiv, 31
  ret i32 %lshr
}

define i32 @sign_2(i32 %x) {
  %not = xor i32 %x, -1
  %lshr = lshr i32 %not, 31
  ret i32 %lshr
}

define i32 @sign_3(i32 %x, i32 %y) {
  %sub = sub nsw i32 %x, %y
  %ashr = ashr i32 %sub, 31
  ret i32 %ashr
}

define i32 @sign_4(i32 %x) {
  %neg = sub i32 0, %x
  %or = or i32 %neg, %x
  %lshr = lshr i32 %or, 31
  ret i32 %lshr
}

define i32 @sign_5(i32 %x) {
  %add = add i32 %x, -1
  %not = xor i32 %x, -1
  %and = and i32 %add, %not
  %lshr = lshr i32 %and, 31
  ret i32 %lshr
}

define i32 @sign_6(i32 %x) {
  %srem = srem i32 %x, 2
  %lshr = lshr i32 %srem, 31
  ret i32 %lshr
}

define i32 @sign_7(i32 %x, i32 %y) {
  %scmp = call i32 @llvm.scmp(i32 %x, i32 %y)
  %ashr = ashr i32 %scmp, 31
  ret i32 %ashr
}

define i32 @sign_8(i32 %x) {
  %shl = shl i32 %x, 31
  %ashr = ashr i32 %shl, 31
  ret i32 %ashr
}

define i32 @sign_9(i32 %x, i32 %n) {
  %not = xor i32 %x, -1
  %ashr = ashr i32 %not, %n
  ret i32 %ashr
}

define i32 @extended_1(i1 %p) {
  %sext = sext i1 %p to i32
  %lshr = lshr i32 %sext, 3
  ret i32 %lshr
}

define i32 @extended_2(i8 %a) {
  %zext = zext i8 %a to i32
  %lshr = lshr i32 %zext, 3
  ret i32 %lshr
}

define i32 @extended_3(i8 %a) {
  %sext = sext i8 %a to i32
  %lshr = lshr i32 %sext, 31
  ret i32 %lshr
}

define i32 @extended_4(i8 %a) {
  %sext = sext i8 %a to i32
  %lshr = lshr i32 %sext, 24
  ret i32 %lshr
}

define i32 @extended_5(i8 %a) {
  %sext = sext i8 %a to i32
  %ashr = ashr i32 %sext, 9
  ret i32 %ashr
}

define i8 @extended_6(i32 %x) {
  %lshr = lshr i32 %x, 9
  %trunc = trunc i32 %lshr to i8
  %lshr1 = lshr i8 %trunc, 2
  ret i8 %lshr1
}

define i32 @extended_7(i16 %s) {
  %zext = zext i16 %s to i32
  %bswap = call i32 @llvm.bswap(i32 %zext)
  %lshr = lshr i32 %bswap, 20
  ret i32 %lshr
}

define i32 @extended_8(i32 %x) {
  %ctpop = call i32 @llvm.ctpop(i32 %x)
  %lshr = lshr i32 %ctpop, 5
  ret i32 %lshr
}

define i32 @extended_9(i32 %n, i32 %y) {
  %shl = shl nuw i32 4, %n
  %shl1 = shl nuw i32 4, %y
  %cttz = call i32 @llvm.cttz(i32 %shl1, i1 true)
  %lshr = lshr i32 %shl, %cttz
  ret i32 %lshr
}

define i32 @extended_10(i32 %x, i32 %n) {
  %sub = sub i32 32, %n
  %lshr = lshr i32 %x, %sub
  %shl = shl i32 %lshr, %sub
  %ashr = ashr i32 %shl, %sub
  ret i32 %ashr
}

define i32 @extended_11(i8 %a, i8 %b) {
  %zext = zext i8 %a to i32
  %zext1 = zext i8 %b to i32
  %add = add i32 %zext, %zext1
  %lshr = lshr i32 %add, 8
  ret i32 %lshr
}
