; Each kind of pair that can meet deep in a chain of `xor`, where a short cut looks for them first.
; ARGS: -passes=instsimplify
define i8 @a_term_twice(i8 %x, i8 %y, i8 %z) {
  %xy = xor i8 %x, %y
  %xyz = xor i8 %xy, %z
  %yz = xor i8 %y, %z
  %r = xor i8 %xyz, %yz
  ret i8 %r
}
define i8 @two_constants(i8 %x) {
  %once = xor i8 %x, 5
  %r = xor i8 %once, 5
  ret i8 %r
}
define i8 @a_sum_and_a_difference(i8 %x, i8 %y) {
  %sum = add i8 %x, 5
  %difference = sub i8 -6, %x
  %not = xor i8 %sum, -1
  %r = xor i8 %not, %difference
  ret i8 %r
}
define i8 @an_and_with_an_or(i8 %x, i8 %y) {
  %not = xor i8 %x, -1
  %and = and i8 %not, %y
  %or = or i8 %x, %y
  %mixed = xor i8 %and, %x
  %r = xor i8 %mixed, %or
  ret i8 %r
}
define i8 @nothing_meets(i8 %x, i8 %y, i8 %z) {
  %xy = xor i8 %x, %y
  %keyed = xor i8 %xy, 5
  %r = xor i8 %keyed, %z
  ret i8 %r
}
