; Syntax errors name LLVM's line, and syntax that LLVM has removed gets a hint.
; ARGS:

; CASE: removed type
; EXPECT: write `<1 x i64>`
declare void @f(x86_mmx)

; CASE: removed scope
; EXPECT: syncscope("singlethread")
define void @f() {
  fence singlethread acquire
  ret void
}

; CASE: removed constant expression
; EXPECT: with a `zext` instruction
@g = global i64 zext (i32 1 to i64)

; CASE: tile on the stack
; EXPECT: a type that memory can hold
define void @f() {
  %tile = alloca x86_amx
  ret void
}

; CASE: node defined twice
; EXPECT: `!0` is defined a second time
!0 = !{}
!0 = !{i32 1}
!1 = !{}
