; ARGS: -passes=reg2mem -mtriple=amdgcn-amd-amdhsa -preserve-ll-uselistorder
define i32 @f(i32 %n, i1 %c) {
entry:
  %limit = shl i32 %n, 1
  br i1 %c, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %limit
  br i1 %more, label %loop, label %end
end:
  %result = phi i32 [ %limit, %entry ], [ %next, %loop ]
  ret i32 %result
}
