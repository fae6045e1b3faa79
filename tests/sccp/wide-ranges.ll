; LLVM concludes nothing from a shift that may be too long, or from a signed remainder by one.
; ARGS: -passes=sccp
define i32 @shift(i8 %x) {
  %amount = zext i8 %x to i32
  %zero = shl i32 0, %amount
  ret i32 %zero
}

define i32 @remainder(i32 %x) {
  %zero = srem i32 %x, 1
  ret i32 %zero
}
