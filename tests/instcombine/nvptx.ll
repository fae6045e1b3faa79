; An NVVM intrinsic becomes the generic one if the function treats subnormal numbers as it does.
; ARGS: -passes=instcombine<no-verify-fixpoint> -mtriple=nvptx64-nvidia-cuda
declare void @use(...)

define void @keeps_subnormals(float %x, double %d, i32 %n) {
  %floor = call float @llvm.nvvm.floor.f(float %x)
  %kept = call float @llvm.nvvm.floor.ftz.f(float %x)
  %most = call float @llvm.nvvm.fmax.nan.f(float %x, float 1.0)
  %root = call float @llvm.nvvm.sqrt.rn.f(float %x)
  %inverse = call double @llvm.nvvm.rcp.rn.d(double %d)
  %converted = call float @llvm.nvvm.ui2f.rn(i32 %n)
  call void (...) @use(float %floor, float %kept, float %most, float %root, double %inverse, float %converted)
  ret void
}

define void @flushes(float %x) "denormal-fp-math-f32"="preserve-sign" {
  %kept = call float @llvm.nvvm.ceil.f(float %x)
  %fused = call float @llvm.nvvm.fma.rn.ftz.f(float %x, float %x, float 2.0)
  call void (...) @use(float %kept, float %fused)
  ret void
}

define void @others(ptr addrspace(3) %shared, i32 %a, i32 %b) {
  %flat = addrspacecast ptr addrspace(3) %shared to ptr
  %yes = call i1 @llvm.nvvm.isspacep.shared(ptr %flat)
  %no = call i1 @llvm.nvvm.isspacep.global(ptr %flat)
  %funnel = call i32 @llvm.nvvm.fshl.clamp.i32(i32 %a, i32 %b, i32 3)
  %clamped = call i32 @llvm.nvvm.fshr.clamp.i32(i32 %a, i32 %b, i32 40)
  call void (...) @use(i1 %yes, i1 %no, i32 %funnel, i32 %clamped)
  ret void
}
