; For 127 both indices are -128, and become 128.
; ARGS: -passes=separate-const-offset-from-gep -mtriple=nvptx64-nvidia-cuda
; EXPECT: an extended index that may wrap
@table = global [512 x i8] zeroinitializer

; CASE: a sum without nsw
define void @f(i8 %i) {
  %next = add i8 %i, 1
  %index = sext i8 %next to i64
  %p = getelementptr inbounds [256 x i8], ptr @table, i64 1, i64 %index
  store i8 1, ptr %p
  ret void
}

; CASE: a truncated sum
define void @f(i16 %i) {
  %next = add nsw i16 %i, 1
  %short = trunc i16 %next to i8
  %index = sext i8 %short to i64
  %p = getelementptr [256 x i8], ptr @table, i64 1, i64 %index
  store i8 1, ptr %p
  ret void
}
