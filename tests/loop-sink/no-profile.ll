; Weights on a branch are not a profile of the function, so the product stays before the loop.
; ARGS: -passes=loop-sink
define void @f(ptr %p, i32 %a, i1 %rare, i1 %more) {
entry:
  %product = mul i32 %a, %a
  br label %loop
loop:
  br i1 %rare, label %cold, label %latch, !prof !{!"branch_weights", i32 1, i32 9999}
cold:
  store i32 %product, ptr %p
  br label %latch
latch:
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
