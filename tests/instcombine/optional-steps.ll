; A constant that follows an optional step with another joins it in the select.
; ARGS: -passes=instcombine
declare void @use(i32)

define i32 @sum(i32 %x, i1 %p) {
  %stepped = add nsw i32 %x, 7
  %either = select i1 %p, i32 %stepped, i32 %x, !prof !0, !unpredictable !1
  %r = add nsw i32 %either, 10
  ret i32 %r
}
define <2 x i32> @product_in_the_other_arm(<2 x i32> %x, <2 x i1> %p) {
  %stepped = mul <2 x i32> %x, <i32 7, i32 3>
  %either = select <2 x i1> %p, <2 x i32> %x, <2 x i32> %stepped
  %r = mul <2 x i32> %either, <i32 5, i32 poison>
  ret <2 x i32> %r
}
define i32 @mask(i32 %x, i1 %p) {
  %stepped = and i32 %x, 7
  %either = select i1 %p, i32 %stepped, i32 %x
  %r = and i32 %either, 29
  ret i32 %r
}
define i32 @union(i32 %x, i1 %p) {
  %stepped = or i32 %x, 5
  %either = select i1 %p, i32 %stepped, i32 %x
  %r = or i32 %either, 10
  ret i32 %r
}
define i32 @flip(i32 %x, i1 %p) {
  %stepped = xor i32 %x, 7
  %either = select i1 %p, i32 %stepped, i32 %x
  %r = xor i32 %either, 10
  ret i32 %r
}
define i32 @step_used_again(i32 %x, i1 %p) {
  %stepped = add i32 %x, 7
  call void @use(i32 %stepped)
  %either = select i1 %p, i32 %stepped, i32 %x
  %r = add i32 %either, 10
  ret i32 %r
}
define i32 @result_used_again(i32 %x, i1 %p) {
  %stepped = add i32 %x, 7
  %either = select i1 %p, i32 %stepped, i32 %x
  %r = add i32 %either, 10
  call void @use(i32 %r)
  ret i32 %r
}

!0 = !{!"branch_weights", i32 3, i32 5}
!1 = !{}
