; ARGS: -passes=nary-reassociate -mtriple=nvptx64-nvidia-cuda
declare void @use(...)
define void @sum(i32 %a, i32 %b, i32 %c) {
  %ac = add nsw i32 %a, %c
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  call void (...) @use(i32 %ac, i32 %abc)
  ret void
}
define void @minimum(i32 %a, i32 %b, i32 %c) {
  %ac = call i32 @llvm.smin(i32 %a, i32 %c)
  %ab = call i32 @llvm.smin(i32 %a, i32 %b)
  %abc = call i32 @llvm.smin(i32 %ab, i32 %c)
  call void (...) @use(i32 %ac, i32 %abc)
  ret void
}
define void @index_assumed_not_to_wrap(ptr %base, i32 %i, i32 %wide) {
  %j = and i32 %wide, 255
  %sum = add i32 %i, %j
  %is_positive = icmp sgt i32 %sum, -1
  call void @llvm.assume(i1 %is_positive)
  %first = sext i32 %i to i64
  %p = getelementptr float, ptr %base, i64 %first
  %second = sext i32 %sum to i64
  %q = getelementptr float, ptr %base, i64 %second
  call void (...) @use(ptr %p, ptr %q)
  ret void
}
