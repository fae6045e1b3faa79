; ARGS: -passes=strip
; ARGS: -passes=instnamer
; ARGS: -passes=strip,instnamer
%pair = type { i32, i32 }

@llvm.compiler.used = appending global [1 x ptr] [ptr @pinned]
@pinned = internal global i8 0
@hidden = internal global %pair zeroinitializer

define internal i32 @helper(i32 %i, i32) {
  %2 = add i32 %i, %0
  br label %bb
bb:
  store i32 %2, ptr @hidden
  ret i32 %2
}

define i32 @public(i32 %x) {
  %1 = call i32 @helper(i32 %x, i32 1)
  ret i32 %1
}
