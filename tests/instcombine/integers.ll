; Canonical forms, inferred flags and narrowing.
; ARGS: -passes=instcombine<no-verify-fixpoint>
target triple = "amdgcn-amd-amdhsa"

define i32 @arithmetic(i32 %x, i32 %y) {
  %less = sub nsw i32 %x, 3
  %more = add nsw i32 1, %less
  %scaled = mul nsw i32 %more, 8
  %low = and i32 %y, 7
  %sum = add i32 %scaled, %low
  ret i32 %sum
}

define i32 @division(i32 %x) {
  %small = lshr i32 %x, 4
  %quotient = sdiv i32 %small, 4
  %rest = srem i32 %quotient, 16
  ret i32 %rest
}

define i64 @round_trip(i64 %id) {
  %narrow = trunc i64 %id to i32
  %next = add nsw i32 %narrow, 1
  %wide = sext i32 %next to i64
  ret i64 %wide
}

define i1 @range_test(i32 %x) {
  %above = icmp sge i32 %x, 2
  %below = icmp sle i32 %x, 9
  %both = and i1 %above, %below
  ret i1 %both
}

define i32 @rotate(i32 %x) {
  %high = shl i32 %x, 5
  %low = lshr i32 %x, 27
  %joined = or i32 %high, %low
  ret i32 %joined
}

define i32 @minimum(i32 %x, i32 %y) {
  %is.less = icmp slt i32 %x, %y
  %least = select i1 %is.less, i32 %x, i32 %y
  ret i32 %least
}

define i32 @sunk(i32 %x, i32 %limit) {
entry:
  %square = mul i32 %x, %x
  %inside = icmp ne i32 %x, %limit
  br i1 %inside, label %use, label %done
use:
  br label %done
done:
  %result = phi i32 [ %square, %use ], [ 0, %entry ]
  ret i32 %result
}
