; A dead cycle and a branch that decides nothing go. A loop stays, since it may not end.
; ARGS: -passes=adce
define i32 @f(i32 %n, i1 %c, ptr %out) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = add i32 %n, 1
  br label %loop
right:
  %b = add i32 %n, 2
  br label %loop
loop:
  %dead = phi i32 [ %a, %left ], [ %b, %right ], [ %grown, %loop ]
  %grown = mul i32 %dead, 3
  %flag = load i1, ptr %out
  br i1 %flag, label %loop, label %choose
choose:
  br i1 %c, label %one, label %exit
one:
  br label %exit
exit:
  %live = phi i32 [ 1, %one ], [ 0, %choose ]
  ret i32 %live
}
