; A select that acts as `abs` can give the minimum, unless a plain negation rules it out.
; ARGS: -passes=instsimplify
define i1 @abs_of_difference_may_be_the_minimum(i8 %a, i8 %b) {
  %d = sub i8 %a, %b
  %n = sub nsw i8 %b, %a
  %c = icmp sgt i8 %d, -1
  %s = select i1 %c, i8 %d, i8 %n
  %r = icmp slt i8 %s, 0
  ret i1 %r
}
define i1 @abs_of_signed_difference(i8 %a, i8 %b) {
  %d = sub nsw i8 %a, %b
  %n = sub nsw i8 %b, %a
  %c = icmp sgt i8 %d, -1
  %s = select i1 %c, i8 %d, i8 %n
  %r = icmp slt i8 %s, 0
  ret i1 %r
}
define i1 @abs_tested_on_wrapping_negation(i8 %a, i8 %b) {
  %d = sub nsw i8 %a, %b
  %n = sub i8 0, %d
  %c = icmp sgt i8 %n, -1
  %s = select i1 %c, i8 %n, i8 %d
  %r = icmp slt i8 %s, 0
  ret i1 %r
}
define i1 @abs_tested_on_signed_negation(i8 %d) {
  %n = sub nsw i8 0, %d
  %c = icmp sgt i8 %n, -1
  %s = select i1 %c, i8 %n, i8 %d
  %r = icmp slt i8 %s, 0
  ret i1 %r
}
define i1 @abs_with_signed_negation(i8 %d) {
  %n = sub nsw i8 0, %d
  %c = icmp sgt i8 %d, -1
  %s = select i1 %c, i8 %d, i8 %n
  %r = icmp slt i8 %s, 0
  ret i1 %r
}
