; A call's `!range` counts only if no attribute gives it a range.
; ARGS: -passes=sccp
; ARGS: -passes=correlated-propagation
declare range(i32 0, 1000) i32 @bounded()
declare i32 @unbounded()

define i1 @with_attribute() {
  %x = call i32 @bounded(), !range !0
  %small = icmp ult i32 %x, 10
  ret i1 %small
}

define i1 @without() {
  %x = call i32 @unbounded(), !range !0
  %small = icmp ult i32 %x, 10
  ret i1 %small
}

!0 = !{i32 0, i32 8}
