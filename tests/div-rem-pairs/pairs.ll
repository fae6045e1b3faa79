; ARGS: -passes=div-rem-pairs -mtriple=amdgcn-amd-amdhsa -preserve-ll-uselistorder
define i32 @remainder_first(i32 %x, i32 noundef %y) {
  %rest = srem i32 %x, %y
  %quotient = sdiv exact i32 %x, %y
  %other = urem i32 %x, %y
  %sum = add i32 %rest, %quotient
  %all = add i32 %sum, %other
  ret i32 %all
}

define i32 @triangle(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %side, label %end
side:
  %rest = urem i32 %x, %y
  br label %end
end:
  %some = phi i32 [ %rest, %side ], [ 0, %entry ]
  %quotient = udiv i32 %x, %y
  %sum = add i32 %some, %quotient
  ret i32 %sum
}
