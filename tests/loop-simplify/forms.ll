; ARGS: -passes=loop-simplify

; CASE: a preheader, an exit block and one back edge
define i32 @all_three(i32 %n, i1 %a, i1 %b) {
entry:
  br i1 %a, label %side, label %head
side:
  br i1 %b, label %head, label %end
head:
  %i = phi i32 [ 0, %entry ], [ 1, %side ], [ %up, %odd ], [ %twice, %even ]
  %up = add i32 %i, 1
  br i1 %b, label %odd, label %even
odd:
  %done = icmp eq i32 %up, %n
  br i1 %done, label %end, label %head, !llvm.loop !0
even:
  %twice = shl i32 %i, 1
  br label %head
end:
  %r = phi i32 [ 0, %side ], [ %up, %odd ]
  ret i32 %r
}
!0 = distinct !{!0}

; CASE: a phi that stays the same on one back edge shows an inner loop
define i32 @two_loops(ptr %p) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %i, %head ], [ %next, %latch ]
  %busy = load volatile i1, ptr %p
  br i1 %busy, label %head, label %latch
latch:
  %next = add i32 %i, 1
  br i1 undef, label %head, label %end
dead:
  br label %latch
end:
  ret i32 %i
}

; CASE: two tests that leave for one block become one
define void @merged_exits(i32 %n, i32 %limit) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, %n
  br i1 %done, label %end, label %latch, !prof !{!"branch_weights", i32 1, i32 7}
latch:
  %half = lshr i32 %limit, 1
  %more = icmp ult i32 %next, %half
  br i1 %more, label %head, label %end
end:
  ret void
}

; CASE: a landing pad is an exit
declare void @work()
declare i32 @personality(...)
define void @unwinds() personality ptr @personality {
entry:
  invoke void @work() to label %head unwind label %pad
head:
  invoke void @work() to label %head unwind label %pad
pad:
  %error = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %error
}
