; ARGS: -passes=slsr
; ARGS: -passes=slsr -mtriple=amdgcn-amd-amdhsa
declare void @use(...)
define void @sums(i32 %b, i32 %s) {
  %two = shl i32 %s, 1
  %x = add i32 %b, %two
  %three = mul i32 %s, 3
  %y = add i32 %b, %three
  call void (...) @use(i32 %x, i32 %y)
  ret void
}
define void @products(i32 %b, i32 %s) {
  %x = mul i32 %b, %s
  %b4 = add i32 %b, 4
  %y = mul i32 %b4, %s
  call void (...) @use(i32 %x, i32 %y)
  ret void
}
@table = global [64 x i32] zeroinitializer
define void @addresses(i64 %i) {
  %start = getelementptr inbounds [64 x i32], ptr @table, i64 0, i64 0
  %p = getelementptr inbounds i32, ptr %start, i64 %i
  %j = add i64 %i, 3
  %q = getelementptr inbounds i32, ptr %start, i64 %j
  call void (...) @use(ptr %p, ptr %q)
  ret void
}
