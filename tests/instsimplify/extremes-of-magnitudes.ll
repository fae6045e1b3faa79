; The minimum or maximum of two magnitudes is taken to be one, even if it is a NaN.
; ARGS: -passes=instsimplify
define float @f(float %a, float %b) {
  %x = call float @llvm.fabs.f32(float %a)
  %y = call float @llvm.fabs.f32(float %b)
  %m = call float @llvm.maxnum.f32(float %x, float %y)
  %r = call float @llvm.fabs.f32(float %m)
  ret float %r
}
define float @g(float %a, float %b) {
  %x = call float @llvm.fabs.f32(float %a)
  %y = call float @llvm.fabs.f32(float %b)
  %m = call float @llvm.minimum.f32(float %x, float %y)
  %r = call float @llvm.fabs.f32(float %m)
  ret float %r
}
define float @h(float %a, float %b) {
  %x = call float @llvm.fabs.f32(float %a)
  %y = call float @llvm.fabs.f32(float %b)
  %m = call float @llvm.minimumnum.f32(float %x, float %y)
  %r = call float @llvm.fabs.f32(float %m)
  ret float %r
}
define float @i(float %a, float %b) "denormal-fp-math"="preserve-sign" {
  %x = call float @llvm.fabs.f32(float %a)
  %y = call float @llvm.fabs.f32(float %b)
  %m = call float @llvm.minnum.f32(float %x, float %y)
  %r = call float @llvm.fabs.f32(float %m)
  ret float %r
}
define float @j(float %a, float %b) {
  %x = call float @llvm.fabs.f32(float %a)
  %m = call float @llvm.minnum.f32(float %x, float 1.0)
  %r = call float @llvm.fabs.f32(float %m)
  ret float %r
}
