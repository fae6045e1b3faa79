; ARGS: -passes=amdgpu-printf-runtime-binding
target triple = "amdgcn-amd-amdhsa"
declare i32 @printf(ptr addrspace(4), ...)

; CASE: arguments
@format = addrspace(4) constant [22 x i8] c"%%d %hhu: %f %s %v2d\0A\00"
@word = addrspace(4) constant [6 x i8] c"seven\00"
define i32 @f(i8 %byte, float %x, <2 x i8> %pair) {
entry:
  %wide = fpext float %x to double
  %r = call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) @format, i8 %byte, double %wide, ptr addrspace(4) @word, <2 x i8> %pair, i32 9)
  ret i32 %r
}

; CASE: an unknown format
; EXPECT: printf format string must be
define void @g(ptr addrspace(4) %format) {
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format)
  ret void
}
