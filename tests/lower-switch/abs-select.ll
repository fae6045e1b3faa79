; The flags of the negation say nothing of the arm that is selected instead.
; ARGS: -passes=lower-switch
define i32 @f(i8 %x) {
entry:
  %n = sub nuw i8 0, %x
  %c = icmp sgt i8 %x, -1
  %s = select i1 %c, i8 %x, i8 %n
  switch i8 %s, label %other [ i8 0, label %zero ]
zero:
  ret i32 0
other:
  ret i32 1
}
