; ARGS: -passes=loop-mssa(licm),verify<memoryssa> -pass-remarks=licm -pass-remarks-missed=licm
; ARGS: -passes=loop-mssa(licm<no-allowspeculation>)
; ARGS: -passes=loop-mssa(lnicm)
; CASE: guarded
define void @f(ptr noalias %out, ptr %unknown, ptr align 4 dereferenceable(4) %known, i32 %d, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ne i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %may_fault = load i32, ptr %unknown
  %harmless = load i32, ptr %known, !noundef !{}, !range !{i32 0, i32 9}
  %may_trap = udiv i32 %harmless, %d
  %sum = add i32 %may_fault, %may_trap
  %at = getelementptr i32, ptr %out, i32 %i
  store i32 %sum, ptr %at
  %next = add i32 %i, 1
  br label %loop
exit:
  ret void
}
; CASE: sunk
define i32 @f(i32 %n, i32 %k) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %square = mul i32 %i, %i
  %only_after = xor i32 %square, %k
  %found = icmp eq i32 %i, %k
  br i1 %found, label %exit, label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %result = phi i32 [ %only_after, %loop ], [ %square, %latch ]
  ret i32 %result
}
; CASE: promoted
define void @always(ptr %sum, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = load i32, ptr %sum
  %new = add i32 %old, %i
  store i32 %new, ptr %sum
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A store after the loop could race with another thread, so only the load goes.
define void @sometimes(ptr %best, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %old = load i32, ptr %best
  %better = icmp sgt i32 %i, %old
  br i1 %better, label %update, label %latch
update:
  store i32 %i, ptr %best
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; CASE: regrouped
define void @f(ptr %p, i64 %row, i64 %a, i64 %b, float %scale, float %x, float %y) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = phi float [ %x, %entry ], [ %quotient, %loop ]
  %column = getelementptr float, ptr %p, i64 %i
  %at = getelementptr float, ptr %column, i64 %row
  %product = fmul fast float %value, %y
  %scaled = fmul fast float %product, %scale
  %quotient = fdiv arcp float %scaled, %x
  store float %quotient, ptr %at
  %part = add nuw i64 %i, %a
  %next = add nuw i64 %part, %b
  %below_a = icmp slt i64 %next, %a
  %below_row = icmp slt i64 %next, %row
  %more = select i1 %below_a, i1 %below_row, i1 false
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; CASE: nest
define void @f(ptr %out, i32 %a, i32 %b, i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %fixed = mul i32 %a, %b
  %per_row = udiv i32 %fixed, %i
  %at = getelementptr i32, ptr %out, i32 %j
  store i32 %per_row, ptr %at
  %j.next = add i32 %j, 1
  %more = icmp ult i32 %j.next, %n
  br i1 %more, label %inner, label %latch
latch:
  %i.next = add i32 %i, 1
  %again = icmp ult i32 %i.next, %n
  br i1 %again, label %outer, label %exit
exit:
  ret void
}
