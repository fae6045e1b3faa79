; The inner loop has three exits, one of which leaves the outer loop too.
; ARGS: -passes=unify-loop-exits
; ARGS: -passes=unify-loop-exits -max-booleans-in-control-flow-hub=2
define i32 @nested(ptr %p, i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %x, %retry ], [ %j, %latch ]
  br label %inner
inner:
  %j = phi i32 [ %i, %outer ], [ %y, %step ]
  %x = load i32, ptr %p
  %bad = icmp slt i32 %x, 0
  br i1 %bad, label %retry, label %check
check:
  %y = add i32 %x, %j
  %hit = icmp eq i32 %y, %n
  br i1 %hit, label %found, label %step
step:
  %more = icmp ult i32 %y, 100
  br i1 %more, label %inner, label %latch
retry:
  br label %outer
latch:
  br i1 %bad, label %end, label %outer
found:
  ret i32 %y
end:
  ret i32 %i
}

define void @one_exit(i1 %a, i1 %b) {
entry:
  br label %head
head:
  br i1 %a, label %end, label %latch
latch:
  br i1 %b, label %end, label %head
end:
  ret void
}
