; Folds that would be sound, but that LLVM does not make, or makes only in instcombine.
; ARGS: -passes=instsimplify
; ARGS: -passes=instcombine
declare void @use(i8)

define i1 @nonzero_below_one(i8 %x) {
  %set = or i8 %x, 2
  %square = mul nuw i8 %set, %set
  %r = icmp ult i8 %square, 1
  ret i1 %r
}
define i1 @first_part_again(i1 %p, i1 %q) {
  %both = select i1 %p, i1 %q, i1 false
  %r = select i1 %both, i1 %p, i1 false
  ret i1 %r
}
define i1 @second_part_again(i1 %p, i1 %q) {
  %either = select i1 %p, i1 true, i1 %q
  %r = select i1 %either, i1 true, i1 %q
  ret i1 %r
}
define i8 @complement_with_its_constant_first(i8 %x) {
  %less = add i8 -1, %x
  %negated = sub i8 0, %x
  %r = xor i8 %negated, %less
  ret i8 %r
}
define i8 @only_the_second_side_could_regroup(i8 %x, i8 %y, i8 %z) {
  %flipped = xor i8 %x, %y
  %sum = add i8 %x, %y
  %mixed = xor i8 %sum, %z
  %r = xor i8 %mixed, %flipped
  ret i8 %r
}
define i8 @regrouping_drops_disjoint(i8 %x, i8 %y, i8 %z) {
  call void @use(i8 %x)
  %part = or disjoint i8 %x, %y
  %r = or disjoint i8 %part, %z
  ret i8 %r
}
define i1 @multiple_with_its_constant_first(i8 %x) {
  %multiple = mul nsw i8 5, %x
  %r = icmp ne i8 %multiple, 31
  ret i1 %r
}
