; ARGS: -passes=jump-threading -preserve-ll-uselistorder
declare i32 @make()
declare void @use(i32)

; CASE: a phi decides the branch, and a value of the block is merged after it
define i32 @f(i1 %c, i1 %d, i32 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = call i32 @make()
  br label %join
right:
  call void @use(i32 %x)
  br label %join
join:
  %known = phi i1 [ true, %left ], [ %d, %right ]
  %value = phi i32 [ %a, %left ], [ %x, %right ]
  %twice = shl i32 %value, 1
  br i1 %known, label %yes, label %no, !prof !0
yes:
  call void @use(i32 %twice)
  br label %no
no:
  ret i32 %twice
}
!0 = !{!"branch_weights", i32 1, i32 9}

; CASE: a range on one edge, a switch, and an implied branch
define void @f(i32 %x, i32 %y) {
entry:
  %small = icmp ult i32 %x, 4
  br i1 %small, label %join, label %other
other:
  call void @use(i32 0)
  br label %join
join:
  %offset = add i32 %x, -8
  %inside = icmp ult i32 %offset, 10
  br i1 %inside, label %first, label %choose
first:
  %less = icmp slt i32 %x, %y
  br i1 %less, label %second, label %choose
second:
  %at_most = icmp sle i32 %x, %y
  br i1 %at_most, label %one, label %two
choose:
  %state = phi i32 [ 1, %join ], [ %y, %first ]
  switch i32 %state, label %end [ i32 1, label %one
                                  i32 2, label %two ]
one:
  call void @use(i32 1)
  ret void
two:
  call void @use(i32 2)
  br label %end
end:
  ret void
}

; CASE: a stored flag, and a barrier that hides it
define void @f(i1 %c, i1 %d, ptr %p) {
entry:
  br i1 %c, label %set, label %maybe
set:
  store i32 1, ptr %p
  br label %join
maybe:
  store i32 0, ptr %p
  fence seq_cst
  br label %join
join:
  %flag = load i32, ptr %p
  %clear = icmp eq i32 %flag, 0
  br i1 %clear, label %work, label %end
work:
  call void @use(i32 3)
  br label %end
end:
  ret void
}

; CASE: selects, an xor, and two blocks at once
define i32 @f(i1 %c, i1 %d, i1 %e, i32 %x) {
entry:
  br i1 %c, label %pick, label %join
pick:
  %picked = select i1 %d, i32 0, i32 %x
  br label %join
join:
  %value = phi i32 [ %picked, %pick ], [ %x, %entry ]
  %zero = icmp eq i32 %value, 0
  br i1 %zero, label %side, label %flip
side:
  call void @use(i32 4)
  br label %flip
flip:
  %bit = phi i1 [ true, %side ], [ %e, %join ]
  %chosen = select i1 %bit, i32 5, i32 %x
  %differs = xor i1 %bit, %d
  br i1 %differs, label %yes, label %no
yes:
  ret i32 %chosen
no:
  ret i32 0
}

; CASE: a loop header is not threaded
define void @f(i32 %n) {
entry:
  br label %header
header:
  %first = phi i1 [ true, %entry ], [ false, %latch ]
  br i1 %first, label %start, label %latch
start:
  call void @use(i32 0)
  br label %latch
latch:
  %next = call i32 @make()
  %again = icmp ult i32 %next, %n
  br i1 %again, label %header, label %end
end:
  ret void
}
