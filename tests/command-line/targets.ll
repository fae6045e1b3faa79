; -mcpu goes on functions that name no processor, and -mattr after their own features.
; ARGS: -mtriple=amdgcn--amdhsa -mcpu=gfx1100 -mattr=+wavefrontsize64 -mattr=XNACK
; ARGS: -mtriple nvptx64 --mcpu sm_80
; ARGS: -mcpu=gfx1100
; ARGS: -data-layout=i64:128
; ARGS: -mtriple=nonesuch
declare i32 @llvm.ctpop.i32(i32)

define i64 @own(ptr %p) "target-cpu"="gfx900" "target-features"="+cumode" {
  %v = load i64, ptr %p
  ret i64 %v
}
