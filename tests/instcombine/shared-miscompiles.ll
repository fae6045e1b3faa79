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
