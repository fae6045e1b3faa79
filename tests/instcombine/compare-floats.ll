; Comparisons of floats.
; ARGS: -passes=instcombine<no-verify-fixpoint>
define i1 @itself(float %f) {
  %test = fcmp une float %f, %f
  ret i1 %test
}

define i1 @negations(float %f, float %g) {
  %fneg = fneg float %f
  %fneg.2 = fneg float %g
  %test = fcmp olt float %fneg, %fneg.2
  ret i1 %test
}

define i1 @own_negation(float %f) {
  %fneg = fneg float %f
  %test = fcmp olt float %f, %fneg
  ret i1 %test
}

define i1 @bits_of_zero(i32 %x) {
  %cast = bitcast i32 %x to float
  %test = fcmp oeq float %cast, 0.0
  ret i1 %test
}

define i1 @reciprocal(float %f) {
  %fdiv = fdiv ninf float 3.0, %f
  %test = fcmp ninf olt float %fdiv, 0.0
  ret i1 %test
}

define i1 @truncated(double %d) {
  %fptrunc = fptrunc double %d to float
  %test = fcmp olt float %fptrunc, 1.5
  ret i1 %test
}

define i1 @root(float %f) {
  %sqrt = call float @llvm.sqrt(float %f)
  %test = fcmp ogt float %sqrt, 0.0
  ret i1 %test
}

define i1 @floor(float %f) {
  %floor = call float @llvm.floor(float %f)
  %test = fcmp ole float %floor, %f
  ret i1 %test
}

define i1 @plus_zero(float %f, float %g) {
  %fadd = fadd float %f, 0.0
  %test = fcmp olt float %fadd, %g
  ret i1 %test
}

define i1 @sign(float %f) {
  %copysign = call float @llvm.copysign(float 2.0, float %f)
  %test = fcmp olt float %copysign, 0.0
  ret i1 %test
}

define i1 @negated(float %f) {
  %fneg = fneg float %f
  %test = fcmp olt float %fneg, 4.0
  ret i1 %test
}

define i1 @negative_zero(float %f) {
  %test = fcmp olt float %f, -0.0
  ret i1 %test
}

define i1 @infinity(float %f) {
  %test = fcmp olt float %f, 0x7FF0000000000000
  ret i1 %test
}

define i1 @converted(i8 %a) {
  %sitofp = sitofp i8 %a to float
  %test = fcmp olt float %sitofp, 2.5
  ret i1 %test
}

define i1 @difference(float %f, float %g) {
  %fsub = fsub float %f, %g
  %test = fcmp olt float %fsub, 0.0
  ret i1 %test
}

define i1 @magnitude(float %f) {
  %fabs = call float @llvm.fabs(float %f)
  %test = fcmp ogt float %fabs, 0.0
  ret i1 %test
}

define i1 @extensions(float %f, float %g) {
  %fpext = fpext float %f to double
  %fpext.2 = fpext float %g to double
  %test = fcmp olt double %fpext, %fpext.2
  ret i1 %test
}

define i1 @class(float %f, float %g) {
  %fmul = fmul ninf float %f, %g
  %fabs = call float @llvm.fabs(float %fmul)
  %test = fcmp oeq float %fabs, 0x7FF0000000000000
  ret i1 %test
}
