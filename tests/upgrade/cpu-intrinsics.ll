; A CPU intrinsic that LLVM 22 does not have gets a warning, since LLVM might have upgraded it.
; ARGS:
; EXPECT: LLVM may upgrade `@llvm.x86.unheard.of`
declare i32 @llvm.x86.unheard.of(i32)
