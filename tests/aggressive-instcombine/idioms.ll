; Expressions that are computed in fewer bits, and idioms of bits, tables and loads.
; ARGS: -passes=aggressive-instcombine
target triple = "amdgcn-amd-amdhsa"

@every_other = constant [6 x i16] [i16 7, i16 1, i16 7, i16 2, i16 7, i16 3]
@lowest_bit = constant [16 x i8] c"\00\01\02\05\03\09\06\0B\0F\04\08\0A\0E\07\0D\0C"

define <2 x i16> @narrow_with_sharing(<2 x i8> %x, <2 x i8> %y, i1 %p) {
  %a = zext <2 x i8> %x to <2 x i32>
  %b = sext <2 x i8> %y to <2 x i32>
  %sum = add nsw <2 x i32> %a, %b
  %square = mul <2 x i32> %sum, %sum
  %part = lshr <2 x i32> %a, splat (i32 3)
  %either = select i1 %p, <2 x i32> %square, <2 x i32> %part
  %r = trunc <2 x i32> %either to <2 x i16>
  ret <2 x i16> %r
}

define i32 @narrow_counter(i8 %start, i1 %again) {
entry:
  %wide = zext i8 %start to i64
  br label %loop
loop:
  %count = phi i64 [%wide, %entry], [%next, %loop]
  %next = add i64 %count, 3
  br i1 %again, label %loop, label %done
done:
  %r = trunc i64 %next to i32
  ret i32 %r
}

define i8 @any_of_three_bits(i8 %x) {
  %a = lshr i8 %x, 2
  %b = lshr i8 %x, 5
  %two = or i8 %a, %b
  %three = or i8 %two, %x
  %r = and i8 %three, 1
  ret i8 %r
}

define i8 @guarded_funnel(i8 %x, i8 %y, i8 %n) {
entry:
  %none = icmp eq i8 %n, 0
  br i1 %none, label %done, label %shift
shift:
  %rest = sub i8 8, %n
  %high = shl i8 %x, %n
  %low = lshr i8 %y, %rest
  %both = or i8 %low, %high
  br label %done
done:
  %r = phi i8 [%x, %entry], [%both, %shift]
  ret i8 %r
}

define i16 @counted_bits(i16 %x) {
  %half = lshr i16 %x, 1
  %odd = and i16 %half, 21845
  %pairs = sub i16 %x, %odd
  %low = and i16 %pairs, 13107
  %down = lshr i16 %pairs, 2
  %high = and i16 %down, 13107
  %nibbles = add i16 %low, %high
  %upper = lshr i16 %nibbles, 4
  %sums = add i16 %upper, %nibbles
  %bytes = and i16 %sums, 3855
  %all = mul i16 %bytes, 257
  %r = lshr i16 %all, 8
  ret i16 %r
}

define i8 @table_of_trailing_zeros(i16 %x) {
  %minus = sub i16 0, %x
  %bit = and i16 %minus, %x
  %hash = mul i16 %bit, 2479
  %slot = lshr i16 %hash, 12
  %index = zext i16 %slot to i64
  %at = getelementptr inbounds i8, ptr @lowest_bit, i64 %index
  %r = load i8, ptr %at
  ret i8 %r
}

define i16 @repeating_table(i64 %i) {
  %at = getelementptr inbounds i32, ptr @every_other, i64 %i
  %r = load i16, ptr %at
  ret i16 %r
}

define i32 @word_in_halves(ptr addrspace(1) %p) {
  %next = getelementptr i8, ptr addrspace(1) %p, i64 2
  %a = load i16, ptr addrspace(1) %p, align 2
  %b = load i16, ptr addrspace(1) %next, align 2
  %low = zext i16 %a to i32
  %wide = zext i16 %b to i32
  %high = shl i32 %wide, 16
  %r = or i32 %low, %high
  ret i32 %r
}

define i1 @all_zero(i8 %x, i8 %y) {
  %up = shl nuw i8 %x, 3
  %both = or i8 %up, %y
  %r = icmp eq i8 %both, 0
  ret i1 %r
}

define i16 @high_half_by_ladder(i16 %x, i16 %y) {
  %xl = and i16 %x, 255
  %xh = lshr i16 %x, 8
  %yl = and i16 %y, 255
  %yh = lshr i16 %y, 8
  %ll = mul i16 %xl, %yl
  %hl = mul i16 %xh, %yl
  %lh = mul i16 %xl, %yh
  %hh = mul i16 %xh, %yh
  %carry = lshr i16 %ll, 8
  %first = add i16 %hl, %carry
  %low = and i16 %first, 255
  %second = add i16 %low, %lh
  %a = lshr i16 %first, 8
  %b = lshr i16 %second, 8
  %most = add i16 %hh, %a
  %r = add i16 %most, %b
  ret i16 %r
}

define i16 @high_half_by_halves(i16 %x, i16 %y) {
  %xl = and i16 %x, 255
  %xh = lshr i16 %x, 8
  %yl = and i16 %y, 255
  %yh = lshr i16 %y, 8
  %ll = mul i16 %xl, %yl
  %hl = mul i16 %xh, %yl
  %lh = mul i16 %xl, %yh
  %hh = mul i16 %yh, %xh
  %carry = lshr i16 %ll, 8
  %p = and i16 %hl, 255
  %q = and i16 %lh, 255
  %some = add i16 %carry, %p
  %lower = add i16 %some, %q
  %a = lshr i16 %hl, 8
  %b = lshr i16 %lh, 8
  %c = lshr i16 %lower, 8
  %two = add i16 %a, %hh
  %three = add i16 %two, %b
  %r = add i16 %three, %c
  ret i16 %r
}

define i16 @high_half_by_overflow(i16 %x, i16 %y) {
  %xl = and i16 %x, 255
  %xh = lshr i16 %x, 8
  %yl = and i16 %y, 255
  %yh = lshr i16 %y, 8
  %ll = mul i16 %xl, %yl
  %hl = mul i16 %xh, %yl
  %lh = mul i16 %xl, %yh
  %hh = mul i16 %xh, %yh
  %carry = lshr i16 %ll, 8
  %some = add i16 %hl, %carry
  %sum = add i16 %some, %lh
  %wrapped = icmp ult i16 %sum, %lh
  %bit = select i1 %wrapped, i16 256, i16 0
  %a = lshr i16 %sum, 8
  %most = add i16 %hh, %a
  %r = add i16 %most, %bit
  ret i16 %r
}
