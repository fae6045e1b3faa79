; Rotation leaves a read as far up as it can, which saves the next search its steps.
; ARGS: -passes=loop-mssa(licm,loop-rotate),print<memoryssa><no-ensure-optimized-uses>
define void @f(ptr noalias %a, ptr noalias %b, ptr noalias %table, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  store volatile i32 %i, ptr %a
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  store volatile i32 %i, ptr %b
  %never_written = load i32, ptr %table
  %written_above = load i32, ptr %a
  %next = add i32 %never_written, %written_above
  br label %test
exit:
  ret void
}
