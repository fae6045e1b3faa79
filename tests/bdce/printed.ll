; ARGS: -passes=print<demanded-bits> -disable-output
; UNORDERED
define i8 @f(i32 %x, i32 %y) {
  %a = and i32 %x, -16
  %sum = add i32 %a, %y
  %swapped = call i32 @llvm.bswap.i32(i32 %sum)
  %high = ashr i32 %swapped, 20
  %low = trunc i32 %high to i8
  ret i8 %low
}
