; A loop that counts or searches bits gets its result from an intrinsic, where that is cheap.
; ARGS: -passes=loop-idiom -mtriple=amdgcn-amd-amdhsa -preserve-ll-uselistorder
; ARGS: -passes=loop-idiom -mtriple=nvptx64-nvidia-cuda

define i32 @set_bits(i32 %x) {
entry:
  %skip = icmp eq i32 %x, 0
  br i1 %skip, label %done, label %before
before:
  br label %loop
loop:
  %bits = phi i32 [ %x, %before ], [ %rest, %loop ]
  %count = phi i32 [ 3, %before ], [ %next, %loop ]
  %next = add i32 %count, 1
  %less = add i32 %bits, -1
  %rest = and i32 %less, %bits
  %stop = icmp eq i32 %rest, 0
  br i1 %stop, label %exit, label %loop
exit:
  ret i32 %next
done:
  ret i32 0
}

define i32 @right(i32 %x) {
entry:
  %skip = icmp eq i32 %x, 0
  br i1 %skip, label %done, label %before
before:
  br label %loop
loop:
  %bits = phi i32 [ %x, %before ], [ %rest, %loop ]
  %count = phi i32 [ 3, %before ], [ %next, %loop ]
  %next = add i32 %count, 1
  %rest = lshr i32 %bits, 1
  %stop = icmp eq i32 %rest, 0
  br i1 %stop, label %exit, label %loop
exit:
  ret i32 %next
done:
  ret i32 0
}

define i32 @left_unguarded(i32 %x) {
entry:
  br label %before
before:
  br label %loop
loop:
  %bits = phi i32 [ %x, %before ], [ %rest, %loop ]
  %count = phi i32 [ 3, %before ], [ %next, %loop ]
  %next = add i32 %count, 1
  %rest = shl i32 %bits, 1
  %spare = mul i32 %rest, 3
  %stop = icmp eq i32 %rest, 0
  br i1 %stop, label %exit, label %loop
exit:
  ret i32 %count
}

define i32 @sign_may_stick(i32 %x) {
entry:
  %skip = icmp eq i32 %x, 0
  br i1 %skip, label %done, label %before
before:
  br label %loop
loop:
  %bits = phi i32 [ %x, %before ], [ %rest, %loop ]
  %count = phi i32 [ 3, %before ], [ %next, %loop ]
  %next = add i32 %count, 1
  %rest = ashr i32 %bits, 1
  %stop = icmp eq i32 %rest, 0
  br i1 %stop, label %exit, label %loop
exit:
  ret i32 %next
done:
  ret i32 0
}

define i32 @logarithm(i32 %x) {
entry:
  %skip = icmp ult i32 %x, 2
  br i1 %skip, label %done, label %before
before:
  br label %loop
loop:
  %bits = phi i32 [ %x, %before ], [ %rest, %loop ]
  %count = phi i32 [ 3, %before ], [ %next, %loop ]
  %next = add i32 %count, 1
  %rest = lshr i32 %bits, 1
  %stop = icmp ult i32 %bits, 4
  br i1 %stop, label %exit, label %loop
exit:
  ret i32 %next
done:
  ret i32 0
}

define i32 @to_the_sign(i32 %x) {
entry:
  br label %before
before:
  br label %loop
loop:
  %bits = phi i32 [ %x, %before ], [ %rest, %loop ]
  %rest = shl i32 %bits, 1
  %stop = icmp slt i32 %bits, 0
  br i1 %stop, label %exit, label %loop
exit:
  ret i32 %rest
}

define i32 @to_a_bit(i32 %x, i32 %at) {
entry:
  %mask = shl i32 1, %at
  br label %before
before:
  br label %loop
loop:
  %bits = phi i32 [ %x, %before ], [ %rest, %loop ]
  %rest = shl nuw i32 %bits, 1
  %bit = and i32 %bits, %mask
  %stop = icmp ne i32 %bit, 0
  br i1 %stop, label %exit, label %loop
exit:
  ret i32 %bits
}

define i32 @how_far(i32 %x, i32 %from, i32 %offset) {
entry:
  br label %before
before:
  br label %loop
loop:
  %i = phi i32 [ %from, %before ], [ %next, %loop ]
  %by = add nsw i32 %i, %offset
  %rest = lshr i32 %x, %by
  %stop = icmp eq i32 %rest, 0
  %next = add i32 %i, 1
  br i1 %stop, label %exit, label %loop
exit:
  ret i32 %i
}
