; Weights, cold and dead blocks, loops, comparisons and irreducible cycles.
; ARGS: -passes=print<branch-prob>,print<block-freq> -disable-output
declare void @rare() cold
declare void @stop() noreturn

; CASE: conditions
define void @f(ptr %p, i32 %x, float %y) !prof !1 {
entry:
  %null = icmp eq ptr %p, null
  br i1 %null, label %sign, label %bit
sign:
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %bit, label %nan
bit:
  %low = and i32 %x, 4
  %set = icmp ne i32 %low, 0
  br i1 %set, label %nan, label %weighted
nan:
  %unordered = fcmp uno float %y, 0.0
  br i1 %unordered, label %weighted, label %exit
weighted:
  switch i32 %x, label %exit [i32 1, label %dead
                              i32 2, label %last], !prof !0
last:
  br label %exit
dead:
  unreachable
exit:
  ret void
}
!0 = !{!"branch_weights", i32 3, i32 50, i32 7}
!1 = !{!"function_entry_count", i64 1000}

; CASE: loops
define void @f(i1 %a, i1 %b, i1 %c) {
entry:
  br i1 %a, label %outer, label %cold
cold:
  call void @rare()
  br label %outer
outer:
  br label %inner
inner:
  %n = phi i32 [0, %outer], [0, %reset], [%next, %step]
  %next = add i32 %n, 1
  %full = icmp sgt i32 %next, 7
  br i1 %full, label %reset, label %step
reset:
  br label %inner
step:
  br i1 %b, label %inner, label %latch
latch:
  br i1 %c, label %outer, label %exit
exit:
  ret void
}

; CASE: irreducible
define void @f(i1 %a, i1 %b, i1 %c) {
entry:
  br i1 %a, label %left, label %right
left:
  br i1 %b, label %right, label %exit
right:
  br i1 %c, label %left, label %exit
exit:
  ret void
}
