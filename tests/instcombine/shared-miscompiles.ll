; LLVM 22 gets each of these wrong. The output is LLVM's, with a warning.
; ARGS: -passes=instcombine
; CASE: poison-lane
; EXPECT: a poison lane of the arm that is not chosen
define <2 x i8> @f(<2 x i8> %x, <2 x i8> %y) {
  %less = icmp slt <2 x i8> %x, %y
  %before = add nsw <2 x i8> %y, <i8 poison, i8 -1>
  %r = select <2 x i1> %less, <2 x i8> %x, <2 x i8> %before
  ret <2 x i8> %r
}
; CASE: narrowed-ninf
; EXPECT: `ninf` moves to the narrow type
define half @f(half %x, half %y) {
  %a = fpext half %x to float
  %b = fpext half %y to float
  %sum = fadd ninf float %a, %b
  %r = fptrunc float %sum to half
  ret half %r
}
; CASE: negated-ninf
; EXPECT: `ninf` moves from the result to the operands
define float @f(float %x, float %y) {
  %quotient = fdiv float %x, %y
  %r = fneg ninf float %quotient
  ret float %r
}
; CASE: subtracted-ninf
; EXPECT: `ninf` moves from the result to the operands
define float @f(float %x, float %y, float %z) {
  %negation = fneg float %x
  %quotient = fdiv float %negation, %y
  %r = fsub ninf float %z, %quotient
  ret float %r
}
; CASE: reversed-ninf
; EXPECT: `ninf` moves from the result to the operands
define float @f(float %x, float %y) {
  %difference = fsub float %x, %y
  %r = fneg ninf nsz float %difference
  ret float %r
}
; CASE: spread-ninf
; EXPECT: `ninf` spreads to lanes
define <2 x half> @f(<2 x half> nofpclass(nan) %x) {
  %scaled = fmul nnan ninf <2 x half> %x, <half 2.0, half 3.0>
  %r = shufflevector <2 x half> %scaled, <2 x half> %x, <2 x i32> <i32 0, i32 3>
  ret <2 x half> %r
}
; CASE: funnel-by-nothing
; EXPECT: shifted by the whole width
define <2 x i8> @f(<2 x i8> %x) {
  %r = call <2 x i8> @llvm.fshl(<2 x i8> zeroinitializer, <2 x i8> %x, <2 x i8> <i8 3, i8 0>)
  ret <2 x i8> %r
}
; CASE: flushed-bound
; EXPECT: the subnormal bound is not read as zero
define i1 @f(i8 %x) "denormal-fp-math"="preserve-sign" {
  %converted = sitofp i8 %x to half
  %r = fcmp olt half %converted, 0xH0001
  ret i1 %r
}
; CASE: median-with-minus-infinity
; EXPECT: a NaN operand would have chosen another
target triple = "amdgcn-amd-amdhsa"
define float @f(float %x, float %y) {
  %r = call float @llvm.amdgcn.fmed3(float %x, float %y, float 0xFFF0000000000000)
  ret float %r
}
