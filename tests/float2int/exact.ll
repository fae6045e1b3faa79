; ARGS: -passes=float2int
; ARGS: -passes=float2int -data-layout=n16:64
define i32 @exact(i8 %x, i8 %y) {
  %a = uitofp i8 %x to float
  %b = sitofp i8 %y to float
  %product = fmul float %a, %b
  %negated = fneg float %product
  %sum = fadd float %negated, 3.0
  %result = fptosi float %sum to i32
  ret i32 %result
}

define i1 @compared(i8 %x) {
  %a = uitofp i8 %x to half
  %small = fcmp olt half %a, 10.0
  ret i1 %small
}

define i32 @rounds(i32 %x, i8 %y) {
  %a = sitofp i32 %x to float
  %first = fptosi float %a to i32
  %b = sitofp i8 %y to float
  %half = fmul float %b, 0.5
  %second = fptosi float %half to i32
  %sum = add i32 %first, %second
  ret i32 %sum
}
