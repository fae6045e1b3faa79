; ARGS: -passes=require<loops>,adce
define i32 @both_edges(i32 %x) {
entry:
  %small = icmp slt i32 %x, 4
  br i1 %small, label %next, label %next
next:
  %p = phi i32 [ 7, %entry ], [ 7, %entry ]
  ret i32 %p
}
