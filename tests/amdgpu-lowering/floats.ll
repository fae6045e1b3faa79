; What !fpmath and flags allow, with and without denormals.
; ARGS: -passes=amdgpu-codegenprepare -mcpu=gfx900
; ARGS: -passes=amdgpu-codegenprepare -mcpu=gfx601 -denormal-fp-math-f32=preserve-sign
target triple = "amdgcn-amd-amdhsa"

define float @quotients(float %x, float %y) {
  %exact = fdiv float %x, %y
  %near = fdiv float %exact, %y, !fpmath !0
  %inverse = fdiv float -1.0, %near, !fpmath !0
  ret float %inverse
}

define float @roots(float %x) {
  %first = call float @llvm.sqrt.f32(float %x), !fpmath !0
  %second = call contract float @llvm.sqrt.f32(float %first)
  %inverse = fdiv contract float 1.0, %second, !fpmath !0
  ret float %inverse
}

define double @wide_root(double %x) {
  %root = call contract double @llvm.sqrt.f64(double %x)
  %inverse = fdiv contract double 1.0, %root
  ret double %inverse
}

define float @fraction(float %x) {
  %whole = call float @llvm.floor.f32(float %x)
  %rest = fsub float %x, %whole
  %below = call float @llvm.minnum.f32(float %rest, float 0x3FEFFFFFE0000000)
  %is.nan = fcmp uno float %x, 0.0
  %r = select i1 %is.nan, float %x, float %below
  ret float %r
}

!0 = !{float 2.5}
