; ARGS: -passes=sroa -sroa-skip-mem2reg
define i32 @f(i32 %x) {
  %pair = alloca [2 x i32]
  %second = getelementptr i32, ptr %pair, i64 1
  store i32 0, ptr %pair
  store i32 %x, ptr %second
  %r = load i32, ptr %second
  ret i32 %r
}
