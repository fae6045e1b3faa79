; The constant alone leads past the end of the table.
; ARGS: -passes=separate-const-offset-from-gep<lower-gep> -mtriple=nvptx64-nvidia-cuda
; EXPECT: it marks an address outside the object as `inbounds`
@table = global [4 x i32] zeroinitializer
define void @f() {
entry:
  br label %loop
loop:
  %i = phi i64 [ -100, %entry ], [ %next, %loop ]
  %index = add i64 %i, 100
  %p = getelementptr i32, ptr @table, i64 %index
  store i32 1, ptr %p
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, -96
  br i1 %more, label %loop, label %done
done:
  ret void
}
