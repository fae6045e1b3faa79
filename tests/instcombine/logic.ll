; Bitwise logic.
; ARGS: -passes=instcombine<no-verify-fixpoint>
target datalayout = "n8:16:32:64"

define i32 @spelt_xor_1(i32 %x, i32 %y) {
  %or = or i32 %x, %y
  %and = and i32 %x, %y
  %not = xor i32 %and, -1
  %and1 = and i32 %or, %not
  ret i32 %and1
}

define i32 @spelt_xor_2(i32 %x, i32 %y) {
  %not = xor i32 %y, -1
  %or = or i32 %x, %not
  %not1 = xor i32 %x, -1
  %or1 = or i32 %not1, %y
  %and = and i32 %or, %or1
  ret i32 %and
}

define i32 @spelt_xor_3(i32 %x, i32 %y) {
  %and = and i32 %x, %y
  %or = or i32 %x, %y
  %not = xor i32 %or, -1
  %or1 = or i32 %and, %not
  ret i32 %or1
}

define i32 @spelt_xor_4(i32 %x, i32 %y) {
  %not = xor i32 %y, -1
  %and = and i32 %x, %not
  %not1 = xor i32 %x, -1
  %and1 = and i32 %not1, %y
  %or = or i32 %and, %and1
  ret i32 %or
}

define i32 @spelt_xor_5(i32 %x, i32 %y) {
  %not = xor i32 %y, -1
  %or = or i32 %x, %not
  %not1 = xor i32 %x, -1
  %or1 = or i32 %not1, %y
  %xor = xor i32 %or, %or1
  ret i32 %xor
}

define i32 @spelt_xor_6(i32 %x, i32 %y) {
  %or = or i32 %x, %y
  %and = and i32 %x, %y
  %not = xor i32 %and, -1
  %xor = xor i32 %or, %not
  ret i32 %xor
}

define i1 @spelt_xor_7(i32 %x, i32 %y, i32 %z) {
  %slt = icmp slt i32 %x, %y
  %eq = icmp eq i32 %z, 0
  %and = and i1 %slt, %eq
  %sge = icmp sge i32 %x, %y
  %ne = icmp ne i32 %z, 0
  %and1 = and i1 %sge, %ne
  %or = or i1 %and, %and1
  ret i1 %or
}

define i32 @three_terms_1(i32 %x, i32 %y, i32 %z) {
  %or = or i32 %x, %y
  %not = xor i32 %or, -1
  %and = and i32 %not, %z
  %or1 = or i32 %x, %z
  %not1 = xor i32 %or1, -1
  %and1 = and i32 %not1, %y
  %or2 = or i32 %and, %and1
  ret i32 %or2
}

define i32 @three_terms_2(i32 %x, i32 %y, i32 %z) {
  %and = and i32 %x, %y
  %not = xor i32 %and, -1
  %or = or i32 %not, %z
  %and1 = and i32 %x, %z
  %not1 = xor i32 %and1, -1
  %and2 = and i32 %or, %not1
  ret i32 %and2
}

define i32 @three_terms_3(i32 %x, i32 %y, i32 %z) {
  %or = or i32 %x, %y
  %not = xor i32 %or, -1
  %and = and i32 %not, %z
  %xor = xor i32 %x, %y
  %or1 = or i32 %xor, %z
  %not1 = xor i32 %or1, -1
  %or2 = or i32 %and, %not1
  ret i32 %or2
}

define i32 @three_terms_4(i32 %y, i32 %z, i32 %x) {
  %and = and i32 %y, %z
  %not = xor i32 %x, -1
  %and1 = and i32 %and, %not
  %or = or i32 %x, %y
  %or1 = or i32 %or, %z
  %not1 = xor i32 %or1, -1
  %or2 = or i32 %and1, %not1
  ret i32 %or2
}

define i32 @three_terms_5(i32 %y, i32 %z, i32 %x) {
  %or = or i32 %y, %z
  %not = xor i32 %x, -1
  %or1 = or i32 %or, %not
  %and = and i32 %x, %y
  %not1 = xor i32 %and, -1
  %and1 = and i32 %or1, %not1
  ret i32 %and1
}

define i32 @mask_1(i32 %n) {
  %shl = shl i32 5, %n
  %and = and i32 %shl, 1
  ret i32 %and
}

define i32 @mask_2(i32 %x, i32 %y) {
  %and = and i32 %x, 1
  %neg = sub i32 0, %and
  %and1 = and i32 %neg, %y
  ret i32 %and1
}

define i32 @mask_3(i32 %x, i32 %n) {
  %shl = shl i32 1, %n
  %add = add i32 %x, %shl
  %and = and i32 %add, %shl
  ret i32 %and
}

define i32 @mask_4(i32 %x) {
  %xor = xor i32 %x, 5
  %and = and i32 %xor, 12
  ret i32 %and
}

define i32 @mask_5(i32 %x) {
  %or = or i32 %x, 5
  %and = and i32 %or, 12
  ret i32 %and
}

define i32 @mask_6(i32 %x) {
  %ashr = ashr i32 %x, 8
  %and = and i32 %ashr, 16777215
  ret i32 %and
}

define i32 @mask_7(i8 %a) {
  %zext = zext i8 %a to i32
  %shl = shl i32 %zext, 24
  %and = and i32 %shl, -2147483648
  ret i32 %and
}

define i32 @mask_8(i8 %a) {
  %zext = zext i8 %a to i32
  %mul = mul i32 %zext, 5
  %and = and i32 %mul, 63
  ret i32 %and
}

define i32 @mask_9(i32 %y, i8 %a) {
  %zext = zext i8 %a to i32
  %sub = sub i32 %y, %zext
  %and = and i32 %sub, 255
  ret i32 %and
}

define i32 @mask_10(i32 %x, i32 %y) {
  %lshr = lshr i32 %x, 28
  %xor = xor i32 %lshr, %y
  %and = and i32 %xor, 255
  ret i32 %and
}

define i32 @mask_11(i32 %n) {
  %shl = shl i32 2, %n
  %and = and i32 %shl, 16
  ret i32 %and
}

define i32 @mask_12(i32 %n) {
  %shl = shl i32 2, %n
  %lshr = lshr i32 %shl, 3
  %and = and i32 %lshr, 4
  ret i32 %and
}

define i32 @mask_13(i8 %a) {
  %zext = zext i8 %a to i32
  %add = add i32 %zext, 9
  %and = and i32 %add, %zext
  ret i32 %and
}

define i32 @mask_14(i1 %p, i32 %x) {
  %sext = sext i1 %p to i32
  %and = and i32 %sext, %x
  ret i32 %and
}

define i32 @mask_15(i1 %p, i32 %x) {
  %zext = zext i1 %p to i32
  %and = and i32 %zext, %x
  ret i32 %and
}

define i32 @mask_16(i32 %x, i32 %y) {
  %and = and i32 %x, 1
  %add = add i32 %and, -1
  %and1 = and i32 %add, %y
  ret i32 %and1
}

define i32 @mask_17(i32 %x, i32 %y) {
  %ashr = ashr i32 %x, 31
  %not = xor i32 %ashr, -1
  %and = and i32 %not, %y
  ret i32 %and
}

define i32 @absorbed_1(i32 %x, i32 %y) {
  %xor = xor i32 %x, %y
  %not = xor i32 %xor, -1
  %and = and i32 %x, %not
  ret i32 %and
}

define i32 @absorbed_2(i32 %x, i32 %y, i32 %z) {
  %xor = xor i32 %x, %y
  %xor1 = xor i32 %y, %z
  %xor2 = xor i32 %xor1, %x
  %and = and i32 %xor, %xor2
  ret i32 %and
}

define i32 @absorbed_3(i32 %x, i32 %y) {
  %not = xor i32 %x, -1
  %xor = xor i32 %not, %y
  %or = or i32 %x, %y
  %and = and i32 %xor, %or
  ret i32 %and
}

define i32 @absorbed_4(i32 %x, i32 %y) {
  %not = xor i32 %x, -1
  %or = or i32 %not, %y
  %xor = xor i32 %x, %y
  %and = and i32 %or, %xor
  ret i32 %and
}

define i32 @absorbed_5(i32 %x, i32 %y, i32 %z) {
  %xor = xor i32 %x, %y
  %xor1 = xor i32 %x, %z
  %xor2 = xor i32 %xor1, %y
  %or = or i32 %xor, %xor2
  ret i32 %or
}

define i32 @absorbed_6(i32 %x, i32 %z, i32 %y) {
  %or = or i32 %x, %z
  %xor = xor i32 %x, %y
  %or1 = or i32 %or, %xor
  ret i32 %or1
}

define i32 @absorbed_7(i32 %x, i32 %y) {
  %not = xor i32 %x, -1
  %xor = xor i32 %x, %y
  %or = or i32 %not, %xor
  ret i32 %or
}

define i32 @absorbed_8(i32 %x, i32 %z, i32 %y) {
  %and = and i32 %x, %z
  %not = xor i32 %and, -1
  %xor = xor i32 %x, %y
  %or = or i32 %not, %xor
  ret i32 %or
}

define i32 @absorbed_9(i32 %x, i32 %y, i32 %z) {
  %xor = xor i32 %x, %y
  %and = and i32 %xor, %z
  %or = or i32 %x, %and
  ret i32 %or
}

define i32 @absorbed_10(i32 %x, i32 %y) {
  %or = or i32 %x, %y
  %xor = xor i32 %or, %y
  ret i32 %xor
}

define i32 @absorbed_11(i32 %x, i32 %y) {
  %and = and i32 %x, %y
  %xor = xor i32 %and, %y
  ret i32 %xor
}

define i32 @absorbed_12(i32 %x, i32 %y, i32 %z) {
  %xor = xor i32 %x, %y
  %or = or i32 %x, %z
  %xor1 = xor i32 %xor, %or
  ret i32 %xor1
}

define i32 @absorbed_13(i32 %x, i32 %y) {
  %and = and i32 %x, %y
  %xor = xor i32 %x, %y
  %xor1 = xor i32 %and, %xor
  ret i32 %xor1
}

define i32 @absorbed_14(i32 %x, i32 %y) {
  %not = xor i32 %y, -1
  %and = and i32 %x, %not
  %not1 = xor i32 %x, -1
  %xor = xor i32 %and, %not1
  ret i32 %xor
}

define i32 @absorbed_15(i32 %x, i32 %y, i32 %z) {
  %or = or i32 %x, %y
  %or1 = or i32 %x, %z
  %xor = xor i32 %or, %or1
  ret i32 %xor
}

define i1 @absorbed_16(i1 %p, i1 %q, i1 %r) {
  %select = select i1 %p, i1 %q, i1 false
  %select1 = select i1 %p, i1 true, i1 %r
  %xor = xor i1 %select, %select1
  ret i1 %xor
}

define i32 @set_1(i32 %x, i32 %y) {
  %xor = xor i32 %x, 3
  %and = and i32 %y, 12
  %or = or i32 %xor, %and
  ret i32 %or
}

define i32 @set_2(i32 %x, i32 %y) {
  %mul = mul i32 %x, %y
  %or = or disjoint i32 %mul, %x
  ret i32 %or
}

define i32 @set_3(i1 %p, i32 %x) {
  %sext = sext i1 %p to i32
  %or = or i32 %sext, %x
  ret i32 %or
}

define i32 @set_4(i32 %x, i32 %y) {
  %or = or i32 %x, 3
  %or1 = or i32 %or, %y
  ret i32 %or1
}

define i32 @set_5(i1 %p, i32 %x, i32 %y, i32 %z, i32 %w) {
  %select = select i1 %p, i32 %x, i32 %y
  %select1 = select i1 %p, i32 %z, i32 %w
  %or = or i32 %select, %select1
  ret i32 %or
}

define i32 @set_6(i32 %y, i32 %x) {
  %sub = sub nsw i32 %y, %x
  %ashr = ashr i32 %sub, 31
  %or = or i32 %ashr, %x
  ret i32 %or
}

define i32 @set_7(i32 %n) {
  %shl = shl i32 1, %n
  %add = add i32 %shl, -1
  %or = or i32 %add, %shl
  ret i32 %or
}

define i32 @set_8(i32 %x, i32 %y, i32 %z, i32 %w) {
  %and = and i32 %x, %y
  %and1 = and i32 %x, %w
  %or = or i32 %z, %and1
  %or1 = or i32 %and, %or
  ret i32 %or1
}

define i1 @set_9(i32 %x, i32 %y) {
  %umulo = call { i32, i1 } @llvm.umul.with.overflow(i32 %x, i32 %y)
  %field = extractvalue { i32, i1 } %umulo, 1
  %field1 = extractvalue { i32, i1 } %umulo, 0
  %ne = icmp ne i32 %field1, 0
  %or = or i1 %field, %ne
  ret i1 %or
}

define i1 @set_10(i32 %x) {
  %umulo = call { i32, i1 } @llvm.umul.with.overflow(i32 %x, i32 5)
  %field = extractvalue { i32, i1 } %umulo, 1
  %field1 = extractvalue { i32, i1 } %umulo, 0
  %ugt = icmp ugt i32 %field1, 99
  %or = or i1 %field, %ugt
  ret i1 %or
}

define i1 @set_11(i32 %x) {
  %saddo = call { i32, i1 } @llvm.sadd.with.overflow(i32 %x, i32 1)
  %field = extractvalue { i32, i1 } %saddo, 1
  %field1 = extractvalue { i32, i1 } %saddo, 0
  %slt = icmp slt i32 %field1, 0
  %or = or i1 %field, %slt
  ret i1 %or
}

define i32 @set_12(i32 %x) {
  %and = and i32 %x, 1
  %mul = mul i32 %and, 24
  %and1 = and i32 %x, 6
  %mul1 = mul i32 %and1, 24
  %or = or disjoint i32 %mul, %mul1
  ret i32 %or
}

define i32 @blended_1(i32 %x, i32 %y) {
  %or = or i32 %x, %y
  %and = and i32 %or, 15
  %and1 = and i32 %y, -16
  %or1 = or i32 %and, %and1
  ret i32 %or1
}

define i32 @blended_2(i1 %p, i32 %x, i32 %y) {
  %sext = sext i1 %p to i32
  %and = and i32 %sext, %x
  %not = xor i32 %sext, -1
  %and1 = and i32 %not, %y
  %or = or i32 %and, %and1
  ret i32 %or
}

define i32 @blended_3(i1 %p, i32 %x, i32 %y) {
  %sext = sext i1 %p to i32
  %and = and i32 %sext, %x
  %or = or i32 %sext, %y
  %not = xor i32 %or, -1
  %or1 = or i32 %and, %not
  ret i32 %or1
}

define i32 @blended_4(i32 %x, i32 %y) {
  %xor = xor i32 %x, %y
  %and = and i32 %xor, 15
  %xor1 = xor i32 %and, %y
  ret i32 %xor1
}

define i32 @blended_5(i32 %x, i32 %y, i32 %z) {
  %xor = xor i32 %x, %y
  %not = xor i32 %z, -1
  %and = and i32 %xor, %not
  %xor1 = xor i32 %and, %y
  ret i32 %xor1
}

define i32 @blended_6(i32 %x, i32 %z, i32 %y) {
  %not = xor i32 %z, -1
  %and = and i32 %x, %not
  %and1 = and i32 %y, %z
  %xor = xor i32 %and, %and1
  ret i32 %xor
}

define i32 @moved_bits_1(i32 %x, i32 %y) {
  %shl = shl i32 %x, 8
  %lshr = lshr i32 %y, 24
  %or = or i32 %shl, %lshr
  ret i32 %or
}

define i32 @moved_bits_2(i32 %x, i32 %n) {
  %and = and i32 %n, 31
  %shl = shl i32 %x, %and
  %neg = sub i32 0, %n
  %and1 = and i32 %neg, 31
  %lshr = lshr i32 %x, %and1
  %or = or i32 %shl, %lshr
  ret i32 %or
}

define i32 @moved_bits_3(i32 %x, i32 %n, i32 %y) {
  %and = and i32 %n, 7
  %shl = shl i32 %x, %and
  %sub = sub i32 32, %and
  %lshr = lshr i32 %y, %sub
  %or = or i32 %shl, %lshr
  ret i32 %or
}

define i16 @moved_bits_4(i16 %s) {
  %shl = shl i16 %s, 8
  %lshr = lshr i16 %s, 8
  %or = or i16 %shl, %lshr
  ret i16 %or
}

define i32 @moved_bits_5(i32 %x) {
  %and = and i32 %x, 255
  %shl = shl i32 %and, 8
  %lshr = lshr i32 %x, 8
  %and1 = and i32 %lshr, 255
  %or = or i32 %shl, %and1
  ret i32 %or
}

define i8 @moved_bits_6(i8 %a) {
  %and = and i8 %a, 1
  %shl = shl i8 %and, 1
  %lshr = lshr i8 %a, 1
  %and1 = and i8 %lshr, 1
  %or = or i8 %shl, %and1
  ret i8 %or
}

define i32 @moved_bits_7(i16 %s, i16 %t) {
  %bswap = call i16 @llvm.bswap(i16 %s)
  %zext = zext i16 %bswap to i32
  %bswap1 = call i16 @llvm.bswap(i16 %t)
  %zext1 = zext i16 %bswap1 to i32
  %shl = shl i32 %zext1, 16
  %or = or i32 %zext, %shl
  ret i32 %or
}

define i32 @moved_bits_8(i16 %s) {
  %zext = zext i16 %s to i32
  %ashr = ashr i16 %s, 15
  %zext1 = zext i16 %ashr to i32
  %shl = shl i32 %zext1, 16
  %or = or i32 %zext, %shl
  ret i32 %or
}

define i32 @moved_bits_9(i32 %x, i32 %y) {
  %bswap = call i32 @llvm.bswap(i32 %x)
  %bswap1 = call i32 @llvm.bswap(i32 %y)
  %and = and i32 %bswap, %bswap1
  ret i32 %and
}

define i32 @moved_bits_10(i32 %x) {
  %bitreverse = call i32 @llvm.bitreverse(i32 %x)
  %xor = xor i32 %bitreverse, 5
  ret i32 %xor
}

define i32 @moved_bits_11(i32 %x, i32 %y, i32 %n, i32 %z, i32 %w) {
  %fshl = call i32 @llvm.fshl(i32 %x, i32 %y, i32 %n)
  %fshl1 = call i32 @llvm.fshl(i32 %z, i32 %w, i32 %n)
  %or = or i32 %fshl, %fshl1
  ret i32 %or
}

define i32 @complement_1(i32 %x, i32 %y) {
  %not = xor i32 %x, -1
  %and = and i32 %not, %y
  %not1 = xor i32 %and, -1
  ret i32 %not1
}

define i1 @complement_2(i1 %p, i1 %q) {
  %not = xor i1 %p, true
  %select = select i1 %not, i1 %q, i1 false
  %not1 = xor i1 %select, true
  ret i1 %not1
}

define i32 @complement_3(i32 %x, i32 %y) {
  %neg = sub i32 0, %x
  %or = or i32 %neg, %y
  %not = xor i32 %or, -1
  ret i32 %not
}

define i32 @complement_4(i32 %x) {
  %ashr = ashr i32 %x, 31
  %not = xor i32 %ashr, -1
  ret i32 %not
}

define i32 @complement_5(i32 %n) {
  %ashr = ashr i32 -8, %n
  %not = xor i32 %ashr, -1
  ret i32 %not
}

define i32 @complement_6(i32 %n) {
  %lshr = lshr i32 8, %n
  %not = xor i32 %lshr, -1
  ret i32 %not
}

define i32 @complement_7(i32 %x, i32 %y) {
  %sub = sub i32 %x, %y
  %not = xor i32 %sub, -1
  ret i32 %not
}

define i32 @complement_8(i32 %x, i32 %y) {
  %not = xor i32 %x, -1
  %add = add nsw i32 %not, %y
  %not1 = xor i32 %add, -1
  ret i32 %not1
}

define i32 @complement_9(i32 %x, i32 %y) {
  %not = xor i32 %x, -1
  %smax = call i32 @llvm.smax(i32 %not, i32 %y)
  %not1 = xor i32 %smax, -1
  ret i32 %not1
}

define i1 @complement_10(i1 %p, i32 %x, i32 %y) {
  %slt = icmp slt i32 %x, %y
  %select = select i1 %p, i1 %slt, i1 true
  %not = xor i1 %select, true
  ret i1 %not
}

define i32 @complement_11(i32 %x, i32 %y, i32 %z) {
  %and = and i32 %x, %y
  %or = or i32 %x, %z
  %xor = xor i32 %and, %or
  %not = xor i32 %xor, -1
  ret i32 %not
}

define i32 @complement_12(i32 %x, i32 %y) {
  %not = xor i32 %x, -1
  %not1 = xor i32 %y, -1
  %and = and i32 %not, %not1
  ret i32 %and
}

define i32 @complement_13(i32 %z, i32 %x, i32 %y) {
  %not = xor i32 %x, -1
  %and = and i32 %z, %not
  %not1 = xor i32 %y, -1
  %and1 = and i32 %and, %not1
  ret i32 %and1
}

define i32 @complement_14(i1 %p, i32 %x, i32 %y) {
  %not = xor i32 %x, -1
  %add = add i32 %y, 3
  %select = select i1 %p, i32 %not, i32 %add
  %not1 = xor i32 %select, -1
  ret i32 %not1
}

define i32 @flipped_1(i32 %x) {
  %or = or i32 %x, 5
  %xor = xor i32 %or, 12
  ret i32 %xor
}

define i32 @flipped_2(i32 %x) {
  %ashr = ashr i32 %x, 31
  %xor = xor i32 %ashr, 27
  ret i32 %xor
}

define i32 @flipped_3(i32 %x) {
  %add = add i32 %x, 5
  %xor = xor i32 %add, -2147483648
  ret i32 %xor
}

define i32 @flipped_4(i32 %n) {
  %shl = shl i32 1, %n
  %ctlz = call i32 @llvm.ctlz(i32 %shl, i1 true)
  %xor = xor i32 %ctlz, 31
  ret i32 %xor
}

define i32 @flipped_5(i32 %x) {
  %shl = shl i32 %x, 4
  %xor = xor i32 %shl, -16
  ret i32 %xor
}

define i32 @flipped_6(i32 %x) {
  %xor = xor i32 %x, 96
  %lshr = lshr i32 %xor, 4
  %xor1 = xor i32 %lshr, 1
  ret i32 %xor1
}

define i32 @flipped_7(i32 %x, i32 %y) {
  %xor = xor i32 %x, 5
  %xor1 = xor i32 %xor, %y
  ret i32 %xor1
}

define i32 @flipped_8(i32 %x, i1 %p) {
  %sext = sext i1 %p to i32
  %add = add i32 %x, %sext
  %xor = xor i32 %add, %sext
  ret i32 %xor
}

define i32 @flipped_9(i32 %x, i32 %y) {
  %or = or disjoint i32 %x, %y
  %xor = xor i32 %or, %x
  ret i32 %xor
}

define i32 @flipped_10(i32 %x) {
  %ashr = ashr i32 %x, 31
  %add = add i32 %x, %ashr
  %xor = xor i32 %add, %ashr
  ret i32 %xor
}

define i32 @of_casts_1(i8 %a, i16 %s) {
  %zext = zext i8 %a to i32
  %zext1 = zext i16 %s to i32
  %and = and i32 %zext, %zext1
  ret i32 %and
}

define i32 @of_casts_2(i32 %x, i32 %y, i32 %z) {
  %lshr = lshr i32 %x, 31
  %eq = icmp eq i32 %y, %z
  %zext = zext i1 %eq to i32
  %or = or i32 %lshr, %zext
  ret i32 %or
}

define i32 @of_casts_3(i8 %a) {
  %sext = sext i8 %a to i32
  %xor = xor i32 %sext, -3
  ret i32 %xor
}

define i8 @of_casts_4(i32 %x, i32 %y) {
  %trunc = trunc i32 %x to i8
  %trunc1 = trunc i32 %y to i8
  %and = and i8 %trunc, %trunc1
  ret i8 %and
}

define i32 @of_casts_5(i8 %a, i8 %b) {
  %and = and i8 %a, %b
  %zext = zext i8 %and to i32
  %and1 = and i32 %zext, 5
  ret i32 %and1
}

define i32 @of_casts_6(float %f) {
  %bitcast = bitcast float %f to i32
  %and = and i32 %bitcast, 2147483647
  ret i32 %and
}

define i1 @of_casts_7(i32 %x, i1 %p, i1 %q) {
  %ult = icmp ult i32 %x, 5
  %ult1 = icmp ult i32 %x, 9
  %select = select i1 %ult1, i1 %p, i1 %q
  %and = and i1 %ult, %select
  ret i1 %and
}

define i8 @arms_and_own_condition(i1 %p) {
  %bit = zext i1 %p to i8
  %arms = select i1 %p, i8 -16, i8 3
  %r = xor i8 %arms, %bit
  ret i8 %r
}
