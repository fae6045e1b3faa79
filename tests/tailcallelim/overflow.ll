; The terms are added outermost first, and that keeps `nsw`.
; ARGS: -passes=tailcallelim
; EXPECT: tailcallelim may miscompile this, as LLVM 22 does
define i8 @sum(ptr %p, i32 %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %first = load i8, ptr %p
  %next = getelementptr i8, ptr %p, i32 1
  %left = sub i32 %n, 1
  %rest = call i8 @sum(ptr %next, i32 %left)
  %all = add nsw i8 %first, %rest
  ret i8 %all
end:
  ret i8 0
}
