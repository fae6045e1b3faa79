; ARGS: -passes=bdce
define i8 @high_bits(i32 %x, i32 %y, i8 %z) {
  %square = mul i32 %y, %y
  %high = shl i32 %square, 8
  %marked = or i32 %x, 256
  %wide = sext i8 %z to i32
  %sum = add nsw i32 %marked, %high
  %all = xor i32 %sum, %wide
  %low = trunc i32 %all to i8
  ret i8 %low
}

define i32 @bounded_shift(i32 %x, i32 %n) {
  %amount = and i32 %n, 3
  %marked = xor i32 %x, 4096
  %kept = xor i32 %marked, 1024
  %moved = lshr i32 %kept, %amount
  %low = and i32 %moved, 255
  ret i32 %low
}

; A barrier stays, whatever becomes of its result.
define i32 @barrier(i32 %x) convergent {
  %votes = call i32 @vote(i32 %x)
  %none = and i32 %votes, 0
  ret i32 %none
}
declare i32 @vote(i32) convergent
