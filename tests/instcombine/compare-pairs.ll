; Comparisons of two values that have something in common.
; ARGS: -passes=instcombine<no-verify-fixpoint>
define i1 @sum_wraps(i32 %x, i32 %y) {
  %add = add i32 %x, %y
  %test = icmp ult i32 %add, %x
  ret i1 %test
}

define i1 @same_addend(i32 %x, i32 %y, i32 %z) {
  %add = add nsw i32 %x, %z
  %add.2 = add nsw i32 %y, %z
  %test = icmp slt i32 %add, %add.2
  ret i1 %test
}

define i1 @step(i32 %x, i32 %y) {
  %add = add nsw i32 %x, 1
  %test = icmp sgt i32 %add, %y
  ret i1 %test
}

define i1 @two_offsets(i32 %x, i32 %y) {
  %add = add nsw i32 %x, 7
  %add.2 = add nsw i32 %y, 2
  %test = icmp slt i32 %add, %add.2
  ret i1 %test
}

define i1 @difference_wraps(i32 %x, i32 %y) {
  %sub = sub i32 %x, %y
  %test = icmp ugt i32 %sub, %x
  ret i1 %test
}

define i1 @same_factor(i32 %x, i32 %y) {
  %mul = mul nuw i32 %x, 12
  %mul.2 = mul nuw i32 %y, 12
  %test = icmp ult i32 %mul, %mul.2
  ret i1 %test
}

define i1 @same_shift(i32 %x, i32 %y, i32 %n) {
  %ashr = ashr exact i32 %x, %n
  %ashr.2 = ashr exact i32 %y, %n
  %test = icmp slt i32 %ashr, %ashr.2
  ret i1 %test
}

define i1 @same_flip(i32 %x, i32 %y, i32 %z) {
  %xor = xor i32 %x, %z
  %xor.2 = xor i32 %y, %z
  %test = icmp eq i32 %xor, %xor.2
  ret i1 %test
}

define i1 @same_mask(i32 %x, i32 %y, i32 %z) {
  %and = and i32 %x, %z
  %and.2 = and i32 %y, %z
  %test = icmp eq i32 %and, %and.2
  ret i1 %test
}

define i1 @same_high_bits(i32 %x, i32 %y) {
  %lshr = lshr i32 %x, 4
  %lshr.2 = lshr i32 %y, 4
  %test = icmp eq i32 %lshr, %lshr.2
  ret i1 %test
}

define i1 @same_swap(i32 %x, i32 %y) {
  %bswap = call i32 @llvm.bswap(i32 %x)
  %bswap.2 = call i32 @llvm.bswap(i32 %y)
  %test = icmp eq i32 %bswap, %bswap.2
  ret i1 %test
}

define i1 @rotations(i32 %x, i32 %y, i32 %z, i32 %n) {
  %fshl = call i32 @llvm.fshl(i32 %x, i32 %x, i32 %n)
  %fshl.2 = call i32 @llvm.fshl(i32 %y, i32 %y, i32 %z)
  %test = icmp eq i32 %fshl, %fshl.2
  ret i1 %test
}

define i1 @one_bit(i32 %x) {
  %sub = sub i32 %x, 1
  %and = and i32 %x, %sub
  %test = icmp eq i32 %and, 0
  ret i1 %test
}

define i1 @below_bit(i32 %x, i32 %n) {
  %shl = shl i32 1, %n
  %test = icmp ugt i32 %shl, %x
  ret i1 %test
}

define i1 @own_negation(i32 %x) {
  %sub = sub nsw i32 0, %x
  %test = icmp slt i32 %sub, %x
  ret i1 %test
}

define i1 @own_union(i32 %x, i32 %y) {
  %or = or i32 %x, %y
  %test = icmp ugt i32 %or, %x
  ret i1 %test
}

define i1 @own_intersection(i32 %x, i32 %y) {
  %and = and i32 %x, %y
  %test = icmp ult i32 %and, %x
  ret i1 %test
}

define i1 @own_remainder(i32 %x, i32 %y) {
  %srem = srem i32 %x, %y
  %test = icmp slt i32 %srem, %y
  ret i1 %test
}

define i1 @own_quotient(i32 %x) {
  %udiv = udiv i32 %x, 5
  %test = icmp ult i32 %udiv, %x
  ret i1 %test
}

define i1 @fits_a_byte(i32 %x) {
  %shl = shl i32 %x, 24
  %ashr = ashr i32 %shl, 24
  %test = icmp eq i32 %ashr, %x
  ret i1 %test
}

define i1 @inverses(i32 %x, i32 %y) {
  %not = xor i32 %x, -1
  %not.2 = xor i32 %y, -1
  %test = icmp slt i32 %not, %not.2
  ret i1 %test
}

define i1 @opposite_shifts(i32 %x, i32 %y) {
  %shl = shl i32 %x, 3
  %lshr = lshr i32 %y, 2
  %and = and i32 %shl, %lshr
  %test = icmp eq i32 %and, 0
  ret i1 %test
}

define i1 @product_wraps(i32 %x, i32 %y) {
  %udiv = udiv i32 -1, %x
  %test = icmp ult i32 %udiv, %y
  ret i1 %test
}

define i1 @wide_product(i8 %a, i8 %b) {
  %zext = zext i8 %a to i32
  %zext.2 = zext i8 %b to i32
  %mul = mul i32 %zext, %zext.2
  %test = icmp ugt i32 %mul, 255
  ret i1 %test
}

define i1 @checked_sum(i32 %x, i32 %y) {
  %uadd = call { i32, i1 } @llvm.uadd.with.overflow(i32 %x, i32 %y)
  %field = extractvalue { i32, i1 } %uadd, 0
  %test = icmp ult i32 %field, %x
  ret i1 %test
}

define i1 @truncations(i32 %x, i32 %y) {
  %trunc = trunc nuw i32 %x to i8
  %trunc.2 = trunc nuw i32 %y to i8
  %test = icmp ult i8 %trunc, %trunc.2
  ret i1 %test
}

define i1 @extensions(i8 %a, i8 %b) {
  %zext = zext i8 %a to i32
  %zext.2 = zext i8 %b to i32
  %test = icmp slt i32 %zext, %zext.2
  ret i1 %test
}

define i1 @below_boolean(i32 %x, i1 %p) {
  %zext = zext i1 %p to i32
  %test = icmp ult i32 %x, %zext
  ret i1 %test
}

define i1 @clamped(i32 %x) {
  %smax = call i32 @llvm.smax(i32 %x, i32 -5)
  %smin = call i32 @llvm.smin(i32 %smax, i32 60)
  %test = icmp eq i32 %smin, %x
  ret i1 %test
}

define i1 @crossed_choices(i32 %x, i32 %y, i1 %p) {
  %choice = select i1 %p, i32 %x, i32 %y
  %choice.2 = select i1 %p, i32 %y, i32 %x
  %test = icmp eq i32 %choice, %choice.2
  ret i1 %test
}

define i1 @booleans(i1 %p, i1 %q) {
  %test = icmp ult i1 %p, %q
  ret i1 %test
}

define <4 x i1> @reversed(<4 x i32> %u, <4 x i32> %v) {
  %reverse = shufflevector <4 x i32> %u, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %reverse.2 = shufflevector <4 x i32> %v, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %test = icmp slt <4 x i32> %reverse, %reverse.2
  ret <4 x i1> %test
}

define i1 @indices(ptr %base, i64 %i, i64 %j) {
  %address = getelementptr inbounds i32, ptr %base, i64 %i
  %address.2 = getelementptr inbounds i32, ptr %base, i64 %j
  %test = icmp ult ptr %address, %address.2
  ret i1 %test
}

define i1 @own_base(ptr %base, i64 %i) {
  %address = getelementptr inbounds i32, ptr %base, i64 %i
  %test = icmp eq ptr %address, %base
  ret i1 %test
}

define i1 @addresses(ptr %base, ptr %other) {
  %ptrtoint = ptrtoint ptr %base to i64
  %ptrtoint.2 = ptrtoint ptr %other to i64
  %test = icmp eq i64 %ptrtoint, %ptrtoint.2
  ret i1 %test
}

define i64 @distance(ptr %base, i64 %i, i64 %j) {
  %address = getelementptr inbounds i32, ptr %base, i64 %i
  %ptrtoint = ptrtoint ptr %address to i64
  %address.2 = getelementptr inbounds i32, ptr %base, i64 %j
  %ptrtoint.2 = ptrtoint ptr %address.2 to i64
  %sub = sub i64 %ptrtoint, %ptrtoint.2
  ret i64 %sub
}

define i1 @null_address(i64 %i) {
  %inttoptr = inttoptr i64 %i to ptr
  %test = icmp eq ptr %inttoptr, null
  ret i1 %test
}

@sizes = constant [6 x i32] [i32 8, i32 64, i32 16, i32 4, i32 64, i32 2]

define i1 @table(i64 %i) {
  %address = getelementptr inbounds [6 x i32], ptr @sizes, i64 0, i64 %i
  %size = load i32, ptr %address
  %test = icmp eq i32 %size, 64
  ret i1 %test
}

define i1 @hidden_slot(ptr %other) {
  %slot = alloca i32
  %test = icmp eq ptr %slot, %other
  ret i1 %test
}

define i1 @below_a_branch(i32 %x) {
entry:
  %large = icmp sgt i32 %x, 3
  br i1 %large, label %then, label %else
then:
  %test = icmp slt i32 %x, 5
  ret i1 %test
else:
  ret i1 false
}
