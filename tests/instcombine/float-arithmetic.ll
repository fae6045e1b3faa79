; Floating-point arithmetic.
; ARGS: -passes=instcombine<no-verify-fixpoint>
target datalayout = "n8:16:32:64"

declare void @use(...)

define float @sum_1(float %f, float %g, float %h) {
  %fneg = fneg float %f
  %fmul = fmul float %fneg, %g
  %fadd = fadd float %fmul, %h
  ret float %fadd
}

define float @sum_2(float %f, double %d) {
  %fneg = fneg double %d
  %fptrunc = fptrunc double %fneg to float
  %fsub = fsub float %f, %fptrunc
  ret float %fsub
}

define float @sum_3(i32 %x, i32 %y) {
  %and = and i32 %x, 255
  %sitofp = sitofp i32 %and to float
  %and1 = and i32 %y, 255
  %sitofp1 = sitofp i32 %and1 to float
  %fadd = fadd float %sitofp, %sitofp1
  ret float %fadd
}

define float @sum_4(i32 %x) {
  %and = and i32 %x, 255
  %uitofp = uitofp i32 %and to float
  %fmul = fmul float %uitofp, 3.0
  ret float %fmul
}

define float @sum_5(float %f, float %g) {
  %maximum = call float @llvm.maximum(float %f, float %g)
  %minimum = call float @llvm.minimum(float %f, float %g)
  %fadd = fadd float %maximum, %minimum
  ret float %fadd
}

define float @regrouped_sum_1(float %g, float %h, float %f) {
  %fsub = fsub float 1.0, %h
  %fmul = fmul float %g, %fsub
  %fmul1 = fmul float %f, %h
  %fadd = fadd fast float %fmul, %fmul1
  ret float %fadd
}

define float @regrouped_sum_2(float %f, float %h, float %g) {
  %fdiv = fdiv float %f, %h
  %fdiv1 = fdiv float %g, %h
  %fsub = fsub fast float %fdiv, %fdiv1
  ret float %fsub
}

define float @regrouped_sum_3(float %f, float %g) {
  %fmul = fmul float %f, %f
  %fmul1 = fmul float %f, 2.0
  %fadd = fadd float %fmul1, %g
  %fmul2 = fmul float %fadd, %g
  %fadd1 = fadd fast float %fmul, %fmul2
  ret float %fadd1
}

define float @regrouped_sum_4(<2 x float> %fv, float %f) {
  %reducefadd = call float @llvm.vector.reduce.fadd(float 0.0, <2 x float> %fv)
  %fadd = fadd fast float %reducefadd, %f
  ret float %fadd
}

define float @regrouped_sum_5(float %f) {
  %fmul = fmul float %f, 3.0
  %fadd = fadd fast float %fmul, %f
  ret float %fadd
}

define float @regrouped_sum_6(float %f, float %g, float %h) {
  %fneg = fneg float %f
  %fsub = fsub float %fneg, %g
  %fadd = fadd float %f, %h
  %fadd1 = fadd fast float %fsub, %fadd
  ret float %fadd1
}

define float @regrouped_sum_7(float %f, float %g) {
  %fadd = fadd float %f, %g
  %fsub = fsub float %f, %g
  %fadd1 = fadd fast float %fadd, %fsub
  ret float %fadd1
}

define float @regrouped_sum_8(float %f) {
  %fmul = fmul float %f, 5.0
  %fadd = fadd float %f, %f
  %fsub = fsub fast float %fmul, %fadd
  ret float %fsub
}

define float @regrouped_sum_9(float %f, float %g, float %h) {
  %fsub = fsub float %f, %g
  %fadd = fadd float %fsub, %h
  %fsub1 = fsub fast float %fadd, 1.5
  ret float %fsub1
}

define float @regrouped_sum_10(float %f, float %g, float %h) {
  %fsub = fsub float %f, %g
  %fsub1 = fsub fast float %fsub, %h
  ret float %fsub1
}

define float @product_1(i1 %p, float %f) {
  %select = select i1 %p, float 1.0, float -1.0
  %fmul = fmul float %select, %f
  ret float %fmul
}

define float @product_2(float %f) {
  %fmul = fmul nnan float %f, -0.0
  ret float %fmul
}

define float @product_3(float %f, float %g) {
  %fabs = call float @llvm.fabs(float %f)
  %fabs1 = call float @llvm.fabs(float %g)
  %fmul = fmul float %fabs, %fabs1
  ret float %fmul
}

define float @product_4(i1 %p, float %f) {
  %uitofp = uitofp i1 %p to float
  %fmul = fmul fast float %uitofp, %f
  ret float %fmul
}

define float @product_5(float %f) {
  %fdiv = fdiv fast float %f, 4.0
  %fmul = fmul fast float %fdiv, 6.0
  ret float %fmul
}

define float @product_6(float %f) {
  %fdiv = fdiv fast float 3.0, %f
  %fmul = fmul fast float %fdiv, 2.0
  ret float %fmul
}

define float @product_7(float %f) {
  %fadd = fadd fast float %f, 1.0
  %fmul = fmul fast float %fadd, 2.0
  ret float %fmul
}

define float @product_8(float %f) {
  %fmul = fmul reassoc float %f, 3.0
  %fmul1 = fmul reassoc float %fmul, 2.0
  ret float %fmul1
}

define float @product_9(float %f, float %g, float %h) {
  %fdiv = fdiv fast float %f, %g
  %fmul = fmul fast float %fdiv, %h
  ret float %fmul
}

define float @product_10(float %f) {
  %tan = call float @llvm.tan(float %f)
  %cos = call float @llvm.cos(float %f)
  %fmul = fmul contract float %tan, %cos
  ret float %fmul
}

define float @power_1(float %f, float %g) {
  %sqrt = call float @llvm.sqrt(float %f)
  %sqrt1 = call float @llvm.sqrt(float %g)
  %fmul = fmul fast float %sqrt, %sqrt1
  ret float %fmul
}

define float @power_2(float %f) {
  %sqrt = call float @llvm.sqrt(float %f)
  %fdiv = fdiv float 1.0, %sqrt
  call void (...) @use(float %fdiv)
  %fmul = fmul fast float %fdiv, %f
  ret float %fmul
}

define float @power_3(float %f, float %g) {
  %sqrt = call float @llvm.sqrt(float %g)
  %fdiv = fdiv float %f, %sqrt
  %fmul = fmul fast float %fdiv, %fdiv
  ret float %fmul
}

define float @power_4(float %f, float %g) {
  %pow = call float @llvm.pow(float %f, float %g)
  %fmul = fmul fast float %pow, %f
  ret float %fmul
}

define float @power_5(float %f, float %g, float %h) {
  %pow = call float @llvm.pow(float %f, float %g)
  %pow1 = call float @llvm.pow(float %h, float %g)
  %fmul = fmul fast float %pow, %pow1
  ret float %fmul
}

define float @power_6(float %f, float %g) {
  %exp = call float @llvm.exp(float %f)
  %exp1 = call float @llvm.exp(float %g)
  %fmul = fmul fast float %exp, %exp1
  ret float %fmul
}

define float @power_7(float %f) {
  %powi = call fast float @llvm.powi(float %f, i32 3)
  %fmul = fmul fast float %powi, %f
  ret float %fmul
}

define float @power_8(float %f, float %g) {
  %fmul = fmul float %f, 0.5
  %log2 = call float @llvm.log2(float %fmul)
  %fmul1 = fmul fast float %log2, %g
  ret float %fmul1
}

define float @power_9(float %h, float %f, float %g) {
  %pow = call float @llvm.pow(float %f, float %g)
  %fdiv = fdiv fast float %h, %pow
  ret float %fdiv
}

define float @power_10(float %h, float %f) {
  %exp2 = call float @llvm.exp2(float %f)
  %fdiv = fdiv fast float %h, %exp2
  ret float %fdiv
}

define float @power_11(float %h, float %f, float %g) {
  %fdiv = fdiv fast float %f, %g
  %sqrt = call fast float @llvm.sqrt(float %fdiv)
  %fdiv1 = fdiv fast float %h, %sqrt
  ret float %fdiv1
}

define float @power_12(float %f, float %g) {
  %pow = call float @llvm.pow(float %f, float %g)
  %fdiv = fdiv fast float %pow, %f
  ret float %fdiv
}

define float @power_13(float %f) {
  %powi = call fast float @llvm.powi(float %f, i32 5)
  %fdiv = fdiv fast float %powi, %f
  ret float %fdiv
}

define float @quotient_1(float %f) {
  %fdiv = fdiv nnan float %f, 0.0
  ret float %fdiv
}

define float @quotient_2(float %f) {
  %fmul = fmul float %f, 2.0
  %fdiv = fdiv fast float 6.0, %fmul
  ret float %fdiv
}

define float @quotient_3(float %f, float %g, float %h) {
  %fdiv = fdiv float %f, %g
  %fdiv1 = fdiv fast float %fdiv, %h
  ret float %fdiv1
}

define float @quotient_4(float %h, float %g) {
  %fdiv = fdiv float 1.0, %g
  call void (...) @use(float %fdiv)
  %fdiv1 = fdiv fast float %h, %fdiv
  ret float %fdiv1
}

define float @quotient_5(float %f, float %g) {
  %fmul = fmul float %f, %g
  %fdiv = fdiv fast float %f, %fmul
  ret float %fdiv
}

define float @quotient_6(float %f) {
  %fabs = call float @llvm.fabs(float %f)
  %fdiv = fdiv fast float %f, %fabs
  ret float %fdiv
}

define float @quotient_7(float %f) {
  %sqrt = call fast float @llvm.sqrt(float %f)
  %fdiv = fdiv fast float 1.0, %sqrt
  %fmul = fmul fast float %fdiv, %fdiv
  call void (...) @use(float %fmul)
  %fdiv1 = fdiv fast float %f, %sqrt
  call void (...) @use(float %fdiv1)
  call void (...) @use(float %fdiv)
  %fadd = fadd float %fdiv1, %fdiv
  %fadd1 = fadd float %fmul, %fadd
  ret float %fadd1
}

define float @negation_1(float %f, i32 %n) {
  %ldexp = call float @llvm.ldexp(float %f, i32 %n)
  %fneg = fneg float %ldexp
  ret float %fneg
}

define float @negation_2(i1 %p, float %f, float %g) {
  %fneg = fneg float %f
  %select = select i1 %p, float %fneg, float %g
  %fneg1 = fneg nsz float %select
  ret float %fneg1
}

define float @negation_3(i1 %p, float %g) {
  %select = select i1 %p, float 2.0, float %g
  %fneg = fneg float %select
  ret float %fneg
}

define float @negation_4(float %f, float %g) {
  %copysign = call float @llvm.copysign(float %f, float %g)
  %fneg = fneg float %copysign
  ret float %fneg
}

define float @unnoticed_zero(float %x) {
  %sum = fadd float %x, 0.0
  %r = fmul nsz float %sum, 3.0
  ret float %r
}

define float @regrouped_with_signed_zeros(float %x) {
  %triple = fmul reassoc float %x, 3.0
  %r = fmul reassoc float %triple, 5.0
  ret float %r
}
