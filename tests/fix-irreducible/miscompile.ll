; The header branches to itself, and LLVM drops the value that it passes on that edge.
; ARGS: -passes=fix-irreducible
; EXPECT: changes what this code does
define i32 @f(i1 %side, i32 %n) {
entry:
  br i1 %side, label %a, label %b
a:
  br label %b
b:
  %i = phi i32 [ 0, %entry ], [ 5, %a ], [ %next, %b ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %b, label %out
out:
  br i1 %side, label %a, label %end
end:
  ret i32 %next
}
