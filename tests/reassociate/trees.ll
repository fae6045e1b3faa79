; ARGS: -passes=reassociate -preserve-ll-uselistorder

; CASE: constants meet, and a difference becomes a sum
define i32 @f(i32 %a, i32 %b, i32 %c) {
  %x = add nuw i32 %c, 4
  %y = add nuw i32 %a, %x
  %w = add i32 %b, 9
  %z = sub i32 %y, %w
  ret i32 %z
}

; CASE: a common factor, a shift and repeated terms
define i32 @f(i32 %a, i32 %b, i32 %c) {
  %ab = mul i32 %a, %b
  %ac = mul i32 %c, %a
  %shifted = shl nsw i32 %a, 3
  %s1 = add i32 %ab, %ac
  %s2 = add i32 %s1, %shifted
  %s3 = add i32 %s2, %b
  %s4 = add i32 %s3, %b
  ret i32 %s4
}

; CASE: powers
define i8 @f(i8 %x, i8 %y) {
  %a = mul i8 %x, %x
  %b = mul i8 %a, %y
  %c = mul i8 %b, %x
  %d = mul i8 %c, %y
  %e = mul i8 %d, %x
  %g = mul i8 %e, %x
  ret i8 %g
}

; CASE: masks in an xor, and a complement
define i32 @f(i32 %x, i32 %y) {
  %a = or i32 %x, 12
  %b = and i32 %x, 10
  %c = xor i32 %a, %y
  %d = xor i32 %c, %b
  %not = xor i32 %y, -1
  %e = and i32 %not, %x
  %g = and i32 %e, %y
  %h = or disjoint i32 %d, %g
  ret i32 %h
}

; CASE: floats move only under reassoc and nsz, but constants always become positive
define float @f(float %a, float %b, float %c) {
  %x = fadd reassoc nsz float %c, 1.0
  %y = fadd reassoc nsz float %x, %a
  %z = fadd reassoc nsz float %y, 2.0
  %strict = fadd reassoc float %z, 3.0
  %scaled = fmul float %b, -2.0
  %sum = fadd float %strict, %scaled
  ret float %sum
}

; CASE: a pair that two sums share
define i32 @f(i32 %a, i32 %b, i32 %c, i32 %d, ptr %p) {
  %x1 = add i32 %a, %c
  %x2 = add i32 %x1, %d
  store i32 %x2, ptr %p
  %y1 = add i32 %b, %c
  %y2 = add i32 %y1, %d
  ret i32 %y2
}
