; NVVM intrinsics of constants. `-march` may name either width of the back end.
; ARGS: -passes=instcombine<no-verify-fixpoint> -mtriple=nvptx-nvidia-cuda -march=nvptx64
declare void @use(...)

define void @conversions() {
  %nearest = call i32 @llvm.nvvm.f2i.rn(float 2.5)
  %down = call i32 @llvm.nvvm.f2i.rm(float -2.5)
  %flushed = call i32 @llvm.nvvm.f2i.rp.ftz(float 0x36A0000000000000)
  %up = call i64 @llvm.nvvm.d2ull.rp(double 7.25)
  call void (...) @use(i32 %nearest, i32 %down, i32 %flushed, i64 %up)
  ret void
}

define void @arithmetic() {
  %sum = call float @llvm.nvvm.add.rp.f(float 1.0, float 0x3E10000000000000)
  %third = call float @llvm.nvvm.div.rz.f(float 1.0, float 3.0)
  %inverse = call double @llvm.nvvm.rcp.rm.d(double 10.0)
  %fused = call float @llvm.nvvm.fma.rm.f(float 3.0, float 0.5, float 1.0)
  %least = call float @llvm.nvvm.fmin.xorsign.abs.f(float -3.0, float 2.0)
  %clamped = call float @llvm.nvvm.saturate.f(float 1.5)
  call void (...) @use(float %sum, float %third, double %inverse, float %fused, float %least, float %clamped)
  ret void
}
