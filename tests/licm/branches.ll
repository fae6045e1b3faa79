; ARGS: -passes=loop-mssa(licm),verify<memoryssa> -licm-control-flow-hoisting
define void @f(ptr %out, i1 %c, i1 %d, i32 %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %left, label %right
left:
  %double = shl i32 %x, 1
  br label %join
right:
  %half = lshr i32 %x, 1
  br label %join
join:
  %chosen = phi i32 [ %double, %left ], [ %half, %right ]
  br i1 %d, label %write, label %latch
write:
  %used_in_the_loop = add i32 %chosen, 7
  store volatile i32 %used_in_the_loop, ptr %out
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
