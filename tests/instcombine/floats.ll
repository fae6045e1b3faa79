; Tests of class, selects that are intrinsics, and the intrinsics themselves.
; ARGS: -passes=instcombine<no-verify-fixpoint>
declare void @use(...)

define void @classes(float %x, float %y) {
  %finite = call i1 @llvm.is.fpclass(float %x, i32 504)
  %negated = fneg float %y
  %below = call i1 @llvm.is.fpclass(float %negated, i32 896)
  %zero = fcmp oeq float %y, 0.0
  %infinite = fcmp oge float %y, 0x7FF0000000000000
  %either = or i1 %zero, %infinite
  call void (...) @use(i1 %finite, i1 %below, i1 %either)
  ret void
}

define void @choices(float %x, float %y) {
  %more = fcmp fast ogt float %x, %y
  %most = select fast i1 %more, float %x, float %y
  %less = fcmp olt float %x, %y
  %strict = select i1 %less, float %x, float %y
  %negative = fcmp olt float %y, 0.0
  %negated = fneg float %y
  %magnitude = select nnan nsz i1 %negative, float %negated, float %y
  call void (...) @use(float %most, float %strict, float %magnitude)
  ret void
}

define void @calls(float %x, half %h, i32 %bits) {
  %scaled = call float @llvm.ldexp(float %x, i32 -2)
  %wide = fpext half %h to float
  %floor = call float @llvm.floor(float %wide)
  %signed = call float @llvm.copysign(float %x, float -1.0)
  %raw = bitcast float %x to i32
  %flipped = xor i32 %raw, -2147483648
  %part = bitcast i32 %bits to float
  %vector = insertelement <2 x float> poison, float %part, i64 0
  call void (...) @use(float %scaled, float %floor, float %signed, i32 %flipped, <2 x float> %vector)
  ret void
}
