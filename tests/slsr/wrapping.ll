; If the sum wraps, %q is not %j elements after %p.
; ARGS: -passes=slsr
; EXPECT: it subtracts two indices before extending them
@table = global [512 x i32] zeroinitializer
define void @f(i8 %i, i8 %j) {
  %middle = getelementptr i32, ptr @table, i64 256
  %first = sext i8 %i to i64
  %p = getelementptr i32, ptr %middle, i64 %first
  store i32 1, ptr %p
  %sum = add i8 %i, %j
  %second = sext i8 %sum to i64
  %q = getelementptr i32, ptr %middle, i64 %second
  store i32 2, ptr %q
  ret void
}
