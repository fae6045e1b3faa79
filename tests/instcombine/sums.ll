; Integer sums and differences.
; ARGS: -passes=instcombine<no-verify-fixpoint>
target datalayout = "n8:16:32:64"

declare void @use(...)

define i32 @with_constant_1(i32 %x) {
  %sub = sub i32 7, %x
  %add = add i32 %sub, 3
  ret i32 %add
}

define i32 @with_constant_2(i32 %x, i32 %y) {
  %sub = sub i32 %x, %y
  %add = add i32 %sub, -1
  ret i32 %add
}

define i32 @with_constant_3(i1 %p) {
  %zext = zext i1 %p to i32
  %add = add i32 %zext, 5
  ret i32 %add
}

define i32 @with_constant_4(i32 %x) {
  %ashr = ashr i32 %x, 31
  %add = add i32 %ashr, 1
  ret i32 %add
}

define i32 @with_constant_5(i32 %x) {
  %not = xor i32 %x, -1
  %add = add nsw i32 %not, 9
  ret i32 %add
}

define i32 @with_constant_6(i32 %x) {
  %or = or disjoint i32 %x, 3
  %add = add nuw i32 %or, 8
  ret i32 %add
}

define i32 @with_constant_7(i32 %x) {
  %or = or i32 %x, 8
  %add = add i32 %or, -8
  ret i32 %add
}

define i32 @with_constant_8(i32 %x) {
  %add = add nsw i32 %x, -2147483648
  ret i32 %add
}

define i32 @with_constant_9(i8 %a) {
  %xor = xor i8 %a, -128
  %zext = zext i8 %xor to i32
  %add = add i32 %zext, -128
  ret i32 %add
}

define i32 @with_constant_10(i32 %x) {
  %xor = xor i32 %x, -2147483648
  %add = add i32 %xor, 3
  ret i32 %add
}

define i32 @with_constant_11(i32 %x) {
  %and = and i32 %x, 7
  %xor = xor i32 %and, 15
  %add = add i32 %xor, 2
  ret i32 %add
}

define i32 @with_constant_12(i32 %x) {
  %and = and i32 %x, 255
  call void (...) @use(i32 %and)
  %xor = xor i32 %and, 128
  %add = add i32 %xor, -128
  ret i32 %add
}

define i32 @with_constant_13(i32 %x) {
  %umax = call i32 @llvm.umax(i32 %x, i32 5)
  %add = add i32 %umax, -5
  ret i32 %add
}

define i32 @with_constant_14(i8 %a) {
  %add = add nuw i8 %a, 9
  %zext = zext i8 %add to i32
  %add1 = add i32 %zext, -4
  ret i32 %add1
}

define i32 @with_constant_15(i8 %a) {
  %add = add nsw i8 %a, 3
  %sext = sext i8 %add to i32
  %add1 = add i32 %sext, 400
  ret i32 %add1
}

define i32 @with_constant_16(i1 %p, i32 %x) {
  %select = select i1 %p, i32 1, i32 %x
  %add = add i32 %select, 2
  ret i32 %add
}

define i32 @negated_term_1(i32 %x, i32 %y, i32 %n) {
  %neg = sub i32 0, %y
  %shl = shl i32 %neg, %n
  %add = add i32 %x, %shl
  ret i32 %add
}

define i32 @negated_term_2(i32 %x, i32 %y) {
  %neg = sub i32 0, %x
  %neg1 = sub i32 0, %y
  %add = add i32 %neg, %neg1
  ret i32 %add
}

define i32 @negated_term_3(i32 %x, i32 %y) {
  %neg = sub nsw i32 0, %x
  %add = add nsw i32 %neg, %y
  ret i32 %add
}

define i32 @negated_term_4(i32 %x, i32 %y) {
  %and = and i32 %x, 85
  %xor = xor i32 %and, 85
  %add = add i32 %xor, 1
  %add1 = add i32 %add, %y
  ret i32 %add1
}

define i32 @negated_term_5(i32 %x, i32 %y) {
  %and = and i32 %x, 84
  %xor = xor i32 %and, 85
  %add = add i32 %xor, %y
  ret i32 %add
}

define i32 @negated_term_6(i32 %x, i32 %y) {
  %add = add i32 %x, 1
  %not = xor i32 %y, -1
  %add1 = add i32 %add, %not
  ret i32 %add1
}

define i32 @negated_term_7(i32 %x, i32 %y) {
  %not = xor i32 %x, -1
  %not1 = xor i32 %y, -1
  %add = add i32 %not, %not1
  ret i32 %add
}

define i32 @negated_term_8(i32 %x) {
  %mul = mul i32 %x, 5
  %not = xor i32 %mul, -1
  %add = add i32 %not, %x
  ret i32 %add
}

define i32 @negated_term_9(i32 %x, i32 %y) {
  %mul = mul i32 %x, -8
  %add = add i32 %mul, %y
  ret i32 %add
}

define i32 @cancelling_1(i32 %x, i32 %y, i32 %z) {
  %sub = sub i32 %x, %y
  %sub1 = sub i32 %z, %x
  %add = add i32 %sub, %sub1
  ret i32 %add
}

define i32 @cancelling_2(i32 %x) {
  %sdiv = sdiv i32 %x, -4
  %shl = shl i32 %sdiv, 2
  %add = add i32 %shl, %x
  ret i32 %add
}

define i32 @cancelling_3(i32 %x, i32 %y) {
  %add = add i32 %x, %y
  %add1 = add i32 %add, %y
  ret i32 %add1
}

define i32 @cancelling_4(i32 %x, i32 %y) {
  %add = add i32 %x, 3
  %sub = sub i32 9, %y
  %add1 = add i32 %add, %sub
  ret i32 %add1
}

define i32 @cancelling_5(i32 %x, i32 %y) {
  %sub = sub i32 9, %x
  %add = add i32 %sub, %y
  ret i32 %add
}

define i32 @cancelling_6(i8 %a, i8 %b) {
  %sub = sub nuw i8 %a, %b
  %zext = zext i8 %sub to i32
  %zext1 = zext i8 %b to i32
  %add = add i32 %zext, %zext1
  ret i32 %add
}

define i32 @cancelling_7(i1 %p) {
  %zext = zext i1 %p to i32
  %sext = sext i1 %p to i32
  %add = add i32 %zext, %sext
  ret i32 %add
}

define i32 @cancelling_8(i32 %x) {
  %ashr = ashr i32 %x, 28
  %and = and i32 %ashr, 16
  %add = add i32 %and, %ashr
  ret i32 %add
}

define i32 @of_logic_1(i32 %x, i32 %y) {
  %xor = xor i32 %x, %y
  %and = and i32 %x, %y
  %add = add i32 %xor, %and
  ret i32 %add
}

define i32 @of_logic_2(i32 %x, i32 %y) {
  %or = or i32 %x, %y
  %and = and i32 %x, %y
  %add = add i32 %or, %and
  ret i32 %add
}

define i32 @of_logic_3(i32 %x) {
  %neg = sub i32 0, %x
  %or = or i32 %neg, %x
  %add = add i32 %x, %or
  ret i32 %add
}

define i32 @of_logic_4(i32 %x) {
  %neg = sub i32 0, %x
  %and = and i32 %x, %neg
  %add = add i32 %and, -1
  ret i32 %add
}

define i32 @of_logic_5(i32 %n) {
  %shl = shl i32 1, %n
  %add = add i32 %shl, -1
  ret i32 %add
}

define i32 @of_logic_6(i32 %x, i32 %y) {
  %and = and i32 %x, 3
  %and1 = and i32 %y, 12
  %add = add i32 %and, %and1
  ret i32 %add
}

define i32 @digits_1(i32 %x) {
  %urem = urem i32 %x, 10
  %udiv = udiv i32 %x, 10
  %urem1 = urem i32 %udiv, 6
  %mul = mul i32 %urem1, 10
  %add = add i32 %urem, %mul
  ret i32 %add
}

define i32 @digits_2(i32 %x, i32 %y) {
  %and = and i32 %x, %y
  %udiv = udiv i32 %and, 10
  %mul = mul i32 %udiv, 7
  %urem = urem i32 %and, 10
  %add = add i32 %mul, %urem
  ret i32 %add
}

define i32 @digits_3(i32 %y, i32 %x) {
  %lshr = lshr i32 %y, 16
  %mul = mul i32 %lshr, %x
  %lshr1 = lshr i32 %x, 16
  %mul1 = mul i32 %lshr1, %y
  %add = add i32 %mul, %mul1
  %shl = shl i32 %add, 16
  %and = and i32 %y, 65535
  %and1 = and i32 %x, 65535
  %mul2 = mul i32 %and, %and1
  %add1 = add i32 %shl, %mul2
  ret i32 %add1
}

define i32 @quotient_and_remainder(i32 noundef %x) {
  %quotient = udiv i32 %x, 10
  %high = mul i32 %quotient, 16
  %low = urem i32 %x, 10
  %sum = add i32 %high, %low
  ret i32 %sum
}

define i32 @of_tests_1(i32 %x, i32 %y) {
  %slt = icmp slt i32 %x, %y
  %sext = sext i1 %slt to i32
  %sgt = icmp sgt i32 %x, %y
  %zext = zext i1 %sgt to i32
  %add = add i32 %sext, %zext
  ret i32 %add
}

define i32 @of_tests_2(i32 %x) {
  %ashr = ashr i32 %x, 31
  %sgt = icmp sgt i32 %x, 0
  %zext = zext i1 %sgt to i32
  %add = add i32 %ashr, %zext
  ret i32 %add
}

define i32 @of_tests_3(i32 %x) {
  %eq = icmp eq i32 %x, 4
  %zext = zext i1 %eq to i32
  %add = add i32 %x, %zext
  ret i32 %add
}

define i32 @of_tests_4(i32 %x) {
  %sdiv = sdiv i32 %x, 4
  %and = and i32 %x, -2147483645
  %ugt = icmp ugt i32 %and, -2147483648
  %sext = sext i1 %ugt to i32
  %add = add i32 %sdiv, %sext
  ret i32 %add
}

define i32 @of_tests_5(i32 %x) {
  %lshr = lshr i32 %x, 1
  %lshr1 = lshr i32 %lshr, 3
  %and = and i32 %lshr, 7
  %ne = icmp ne i32 %and, 0
  %zext = zext i1 %ne to i32
  %add = add i32 %lshr1, %zext
  ret i32 %add
}

define i32 @of_tests_6(i1 %p, i32 %x, i32 %y) {
  %select = select i1 %p, i32 %x, i32 %y
  %zext = zext i1 %p to i32
  %add = add i32 %select, %zext
  ret i32 %add
}

define i32 @of_tests_7(i32 %x, i32 %n) {
  %sub = sub i32 32, %n
  %lshr = lshr i32 %x, %sub
  %slt = icmp slt i32 %x, 0
  %shl = shl i32 -1, %n
  %select = select i1 %slt, i32 %shl, i32 0
  %add = add i32 %lshr, %select
  ret i32 %add
}

define i32 @of_calls_1(i32 %x, i32 %y) {
  %not = xor i32 %y, -1
  %umin = call i32 @llvm.umin(i32 %x, i32 %not)
  %add = add i32 %umin, %y
  ret i32 %add
}

define i32 @of_calls_2(i32 %x, i32 %y) {
  %usubsat = call i32 @llvm.usub.sat(i32 %x, i32 %y)
  %add = add i32 %usubsat, %y
  ret i32 %add
}

define i32 @of_calls_3(i32 %x, i32 %y) {
  %and = and i32 %x, 15
  %ctpop = call i32 @llvm.ctpop(i32 %and)
  %and1 = and i32 %y, 240
  %ctpop1 = call i32 @llvm.ctpop(i32 %and1)
  %add = add i32 %ctpop, %ctpop1
  ret i32 %add
}

define i32 @of_calls_4(i32 %x) {
  %not = xor i32 %x, -1
  %ctpop = call i32 @llvm.ctpop(i32 %not)
  %add = add i32 %ctpop, 3
  ret i32 %add
}

define i32 @of_calls_5(i32 %x) {
  %ctpop = call i32 @llvm.ctpop(i32 %x)
  %sub = sub i32 32, %ctpop
  ret i32 %sub
}

define i32 @of_calls_6(i32 %x) {
  %ctpop = call i32 @llvm.ctpop(i32 %x)
  %ugt = icmp ugt i32 %ctpop, 1
  %zext = zext i1 %ugt to i32
  %ctlz = call i32 @llvm.ctlz(i32 %x, i1 true)
  %xor = xor i32 %ctlz, 31
  %add = add i32 %zext, %xor
  ret i32 %add
}

define i32 @square_1(i32 %x, i32 %y) {
  %mul = mul i32 %x, %x
  %shl = shl i32 %x, 1
  %add = add i32 %shl, %y
  %mul1 = mul i32 %add, %y
  %add1 = add i32 %mul, %mul1
  ret i32 %add1
}

define i32 @square_2(i32 %x, i32 %y) {
  %mul = mul nsw i32 %x, %x
  %mul1 = mul nsw i32 %y, %y
  %sub = sub nsw i32 %mul, %mul1
  ret i32 %sub
}

define i32 @factored_1(i32 %x, i32 %y, i32 %z) {
  %mul = mul i32 %x, %y
  %mul1 = mul i32 %x, %z
  %add = add i32 %mul, %mul1
  ret i32 %add
}

define i32 @factored_2(i32 %x) {
  %mul = mul nsw i32 %x, 5
  %add = add nsw i32 %mul, %x
  ret i32 %add
}

define i32 @factored_3(i32 %x, i32 %n, i32 %y) {
  %shl = shl i32 %x, %n
  %shl1 = shl i32 %y, %n
  %sub = sub i32 %shl, %shl1
  ret i32 %sub
}

define i32 @factored_4(i32 %n) {
  %shl = shl i32 3, %n
  %add = add i32 %n, 2
  %shl1 = shl i32 5, %add
  %add1 = add i32 %shl, %shl1
  ret i32 %add1
}

define i32 @factored_5(i32 %x, i32 %n, i32 %z, i32 %y) {
  %shl = shl i32 %x, %n
  %add = add i32 %shl, %z
  %shl1 = shl i32 %y, %n
  %add1 = add i32 %add, %shl1
  ret i32 %add1
}

define i32 @factored_6(i1 %p, i32 %x, i32 %y) {
  %select = select i1 %p, i32 %x, i32 %y
  %select1 = select i1 %p, i32 %y, i32 %x
  %add = add i32 %select, %select1
  ret i32 %add
}

define i32 @factored_7(i1 %p, i32 %x, i32 %y) {
  %neg = sub i32 0, %x
  %select = select i1 %p, i32 0, i32 %neg
  %add = add i32 %select, %y
  ret i32 %add
}

define i32 @difference_1(i32 %x) {
  %add = add nsw i32 %x, 2
  %sub = sub nsw i32 9, %add
  ret i32 %sub
}

define i32 @difference_2(i32 %x, i32 %y) {
  %add = add i32 %x, -1
  %sub = sub i32 %add, %y
  ret i32 %sub
}

define i32 @difference_3(i32 %x, i32 %y, i32 %z, i32 %w) {
  %sub = sub i32 %x, %y
  %add = add i32 %sub, %z
  %sub1 = sub i32 %add, %w
  ret i32 %sub1
}

define i32 @difference_4(i32 %x, i32 %y, i32 %z) {
  %sub = sub nuw i32 %x, %y
  %sub1 = sub nuw i32 %sub, %z
  ret i32 %sub1
}

define i32 @difference_5(i32 %x, i32 %z, i32 %y) {
  %add = add i32 %x, %z
  %add1 = add i32 %y, %z
  %sub = sub i32 %add, %add1
  ret i32 %sub
}

define i32 @difference_6(i32 %x, i32 %y) {
  %add = add i32 %x, 3
  %add1 = add i32 %y, 1
  %sub = sub i32 %add, %add1
  ret i32 %sub
}

define i32 @difference_7(i32 %x, i32 %y) {
  %not = xor i32 %x, -1
  call void (...) @use(i32 %not)
  %not1 = xor i32 %y, -1
  call void (...) @use(i32 %not1)
  %sub = sub i32 %not, %not1
  ret i32 %sub
}

define i32 @difference_8(<2 x i32> %u) {
  %reduceadd = call i32 @llvm.vector.reduce.add(<2 x i32> %u)
  %mul = mul <2 x i32> %u, %u
  %reduceadd1 = call i32 @llvm.vector.reduce.add(<2 x i32> %mul)
  %sub = sub i32 %reduceadd, %reduceadd1
  ret i32 %sub
}

define i32 @difference_9(i1 %p) {
  %zext = zext i1 %p to i32
  call void (...) @use(i32 %zext)
  %sub = sub i32 5, %zext
  ret i32 %sub
}

define i32 @difference_10(i32 %x, i32 %y) {
  %add = add i32 %x, %y
  %sub = sub i32 %x, %add
  ret i32 %sub
}

define i32 @difference_11(i1 %p, i32 %x, i32 %y) {
  %select = select i1 %p, i32 %x, i32 %y
  %sub = sub i32 %select, %x
  ret i32 %sub
}

define i32 @difference_12(i8 %a, i8 %b) {
  %add = add nsw i8 %a, %b
  %sext = sext i8 %add to i32
  %sext1 = sext i8 %a to i32
  %sub = sub i32 %sext, %sext1
  ret i32 %sub
}

define i32 @difference_of_logic_1(i32 %x) {
  %and = and i32 %x, 15
  %and1 = and i32 %x, 3
  %sub = sub i32 %and, %and1
  ret i32 %sub
}

define i32 @difference_of_logic_2(i32 %x) {
  %and = and i32 %x, 31
  %sub = sub i32 63, %and
  ret i32 %sub
}

define i32 @difference_of_logic_3(i32 %x, i32 %y) {
  %or = or i32 %x, %y
  %and = and i32 %x, %y
  %sub = sub i32 %or, %and
  ret i32 %sub
}

define i32 @difference_of_logic_4(i32 %x, i32 %y) {
  %add = add i32 %x, %y
  %or = or i32 %x, %y
  %sub = sub i32 %add, %or
  ret i32 %sub
}

define i32 @difference_of_logic_5(i32 %x, i32 %y) {
  %add = add i32 %x, %y
  %and = and i32 %x, %y
  %sub = sub i32 %add, %and
  ret i32 %sub
}

define i32 @difference_of_logic_6(i32 %x, i32 %y) {
  %and = and i32 %x, %y
  %or = or i32 %x, %y
  %sub = sub i32 %and, %or
  ret i32 %sub
}

define i32 @difference_of_logic_7(i32 %x, i32 %y) {
  %or = or i32 %x, %y
  %sub = sub i32 %or, %x
  ret i32 %sub
}

define i32 @difference_of_logic_8(i32 %x, i32 %y) {
  %neg = sub i32 0, %y
  %and = and i32 %x, %neg
  %sub = sub i32 %and, %x
  ret i32 %sub
}

define i32 @difference_of_logic_9(i32 %x) {
  %and = and i32 %x, 12
  %sub = sub i32 %and, %x
  ret i32 %sub
}

define i32 @difference_of_logic_10(i32 %x, i32 %y) {
  %and = and i32 %x, %y
  %sub = sub i32 %x, %and
  ret i32 %sub
}

define i32 @difference_of_logic_11(i32 %x) {
  %add = add i32 %x, 16
  %and = and i32 %x, 15
  %sub = sub i32 %add, %and
  ret i32 %sub
}

define i32 @difference_of_logic_12(i32 %x, i1 %p) {
  %sext = sext i1 %p to i32
  %xor = xor i32 %x, %sext
  %sub = sub i32 %xor, %sext
  ret i32 %sub
}

define i32 @difference_of_logic_13(i32 %x) {
  %ashr = ashr i32 %x, 31
  %xor = xor i32 %x, %ashr
  %sub = sub nsw i32 %xor, %ashr
  ret i32 %sub
}

define i32 @difference_of_extremes_1(i32 %x, i32 %y) {
  %add = add i32 %x, %y
  %smin = call i32 @llvm.smin(i32 %x, i32 %y)
  %sub = sub i32 %add, %smin
  ret i32 %sub
}

define i32 @difference_of_extremes_2(i32 %y, i32 %x, i32 %z) {
  %add = add i32 %y, %x
  %umin = call i32 @llvm.umin(i32 %y, i32 %z)
  %sub = sub i32 %add, %umin
  ret i32 %sub
}

define i32 @difference_of_extremes_3(i32 %x, i32 %y) {
  %sub = sub nsw i32 %x, %y
  %smax = call i32 @llvm.smax(i32 %sub, i32 0)
  %sub1 = sub i32 %x, %smax
  ret i32 %sub1
}

define i32 @difference_of_extremes_4(i32 %x, i32 %y) {
  %usubsat = call i32 @llvm.usub.sat(i32 %x, i32 %y)
  %sub = sub i32 %x, %usubsat
  ret i32 %sub
}

define i32 @difference_of_extremes_5(i32 %x, i32 %y) {
  %umax = call i32 @llvm.umax(i32 %x, i32 %y)
  %sub = sub i32 %umax, %y
  ret i32 %sub
}

define i32 @difference_of_extremes_6(i32 %y, i32 %x) {
  %umax = call i32 @llvm.umax(i32 %x, i32 %y)
  %sub = sub i32 %y, %umax
  ret i32 %sub
}

define i32 @difference_of_extremes_7(i32 %x, i32 %y) {
  %smax = call i32 @llvm.smax(i32 %x, i32 %y)
  %smin = call i32 @llvm.smin(i32 %x, i32 %y)
  %sub = sub nsw i32 %smax, %smin
  ret i32 %sub
}

define i32 @sunk_negation_1(i32 %x) {
  %add = add i32 %x, 1
  %neg = sub i32 0, %add
  ret i32 %neg
}

define i32 @sunk_negation_2(i32 %x) {
  %ashr = ashr i32 %x, 31
  %neg = sub i32 0, %ashr
  ret i32 %neg
}

define i32 @sunk_negation_3(i32 %z, i1 %p, i32 %x, i32 %y) {
  %sub = sub i32 %x, %y
  %select = select i1 %p, i32 %sub, i32 4
  %sub1 = sub i32 %z, %select
  ret i32 %sub1
}

define i32 @sunk_negation_4(i32 %x) {
  %lshr = lshr i32 %x, 3
  %and = and i32 %lshr, 1
  %neg = sub i32 0, %and
  ret i32 %neg
}

define i32 @sunk_negation_5(i32 %x) {
  %sdiv = sdiv i32 %x, 7
  %neg = sub i32 0, %sdiv
  ret i32 %neg
}

define i32 @sunk_negation_6(i32 %x) {
  %xor = xor i32 %x, 5
  %neg = sub i32 0, %xor
  ret i32 %neg
}

define i32 @sunk_negation_7(i32 %x) {
  %shl = shl i32 %x, 3
  %neg = sub i32 0, %shl
  ret i32 %neg
}

define i32 @sunk_negation_8(i32 %z, i32 %x, i32 %y, i32 %w) {
  %sub = sub i32 %x, %y
  %mul = mul i32 %sub, %w
  %sub1 = sub i32 %z, %mul
  ret i32 %sub1
}

define i32 @sunk_negation_9(i32 %x, i32 %y) {
  %scmp = call i32 @llvm.scmp(i32 %x, i32 %y)
  %neg = sub i32 0, %scmp
  ret i32 %neg
}

define i32 @sunk_negation_10(i8 %a) {
  %lshr = lshr i8 %a, 7
  %zext = zext i8 %lshr to i32
  %neg = sub i32 0, %zext
  ret i32 %neg
}

define i32 @sunk_negation_11(i32 %z, i1 %p, i32 %x) {
  %neg = sub nsw i32 0, %x
  %select = select i1 %p, i32 %x, i32 %neg
  %sub = sub i32 %z, %select
  ret i32 %sub
}

define i32 @two_counters(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %a = phi i32 [ 1, %entry ], [ %a.next, %loop ]
  %b = phi i32 [ 2, %entry ], [ %b.next, %loop ]
  %a.next = add i32 %a, 3
  %b.next = add i32 %b, 4
  %i.next = add i32 %i, 1
  %done = icmp eq i32 %i.next, 5
  br i1 %done, label %exit, label %loop
exit:
  %sum = add i32 %a.next, %b.next
  ret i32 %sum
}

define i32 @phis_with_constants(i1 %p, i32 %x, i32 %y) {
entry:
  br i1 %p, label %then, label %join
then:
  br label %join
join:
  %a = phi i32 [ %x, %then ], [ 9, %entry ]
  %b = phi i32 [ %y, %then ], [ 4, %entry ]
  %quotient = udiv i32 %a, %b
  ret i32 %quotient
}
