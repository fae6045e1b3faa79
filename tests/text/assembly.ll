; ARGS:

; CASE: the only output is dropped
define void @f(i32 %x) {
  call void asm sideeffect "s_not_b32 $0, $1", "=s,s"(i32 %x)
  ret void
}

; CASE: two outputs are dropped
define void @f() {
  call void asm "", "=s,=s"()
  ret void
}

; CASE: a struct for one output
define void @f() {
  call { i32 } asm "", "=s"()
  ret void
}
