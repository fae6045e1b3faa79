; LLVM 22 has no equal of these, and the error says why.
; ARGS:

; CASE: the byte type
; EXPECT: the byte type `b32` is newer than LLVM 22
declare void @f(b32)

; CASE: an attribute
; EXPECT: the attribute `noipa` is newer than LLVM 22
attributes #0 = { noipa }

; CASE: an atomic operation
; EXPECT: the atomic operation `fmaximumnum` is newer than LLVM 22
define void @f(ptr %p) {
  atomicrmw fmaximumnum ptr %p, float 1.0 monotonic
  ret void
}

; CASE: an atomic access by elements
; EXPECT: `elementwise` is newer than LLVM 22
define void @f(ptr %p, <2 x float> %v) {
  atomicrmw elementwise fadd ptr %p, <2 x float> %v monotonic
  ret void
}

; CASE: an instruction
; EXPECT: the instruction `bitextract` is newer than LLVM 22
define void @f(i32 %x) {
  %part = bitextract i8, i32 %x, i32 0
  ret void
}

; CASE: a null of all ones
; EXPECT: the layout's `po3:32:32` is newer than LLVM 22
target datalayout = "e-po3:32:32"
