; Arithmetic intrinsics fold on special operands, and become generic where that means the same.
; ARGS: -passes=instcombine<no-verify-fixpoint> -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; ARGS: -passes=instcombine<no-verify-fixpoint> -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200
declare void @use(...)

define void @roots(float %x, half %h) {
  %root = call contract float @llvm.amdgcn.sqrt(float %x)
  %fused = call contract float @llvm.amdgcn.rcp(float %root)
  %exact = call contract float @llvm.sqrt(float %x)
  %kept = call contract float @llvm.amdgcn.rcp(float %exact)
  %half = call half @llvm.amdgcn.sqrt(half %h)
  %nan = call float @llvm.amdgcn.rsq(float undef)
  call void (...) @use(float %fused, float %kept, half %half, float %nan)
  ret void
}

define void @constants() {
  %log = call float @llvm.amdgcn.log(float 0.0)
  %negative = call float @llvm.amdgcn.log(float -2.0)
  %rounded = call float @llvm.amdgcn.log(float 3.0)
  %power = call float @llvm.amdgcn.exp2(float 0xFFF0000000000000)
  %fraction = call double @llvm.amdgcn.frexp.mant(double 6.0)
  %exponent = call i32 @llvm.amdgcn.frexp.exp(double 6.0)
  %packed = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float 70000.0, float 2051.0)
  %nothing = call <2 x i16> @llvm.amdgcn.cvt.pk.i16(i32 undef, i32 poison)
  %offset = call float @llvm.amdgcn.cvt.off.f32.i4(i32 11)
  %shared = call i1 @llvm.amdgcn.is.shared(ptr null)
  call void (...) @use(float %log, float %negative, float %rounded, float %power, double %fraction, i32 %exponent, <2 x half> %packed, <2 x i16> %nothing, float %offset, i1 %shared)
  ret void
}

define void @fields(i32 %x, i32 %n) {
  %inner = call i32 @llvm.amdgcn.ubfe(i32 %x, i32 4, i32 8)
  %top = call i32 @llvm.amdgcn.sbfe(i32 %x, i32 28, i32 8)
  %wrapped = call i32 @llvm.amdgcn.ubfe(i32 %x, i32 %n, i32 37)
  %empty = call i32 @llvm.amdgcn.sbfe(i32 %x, i32 %n, i32 32)
  call void (...) @use(i32 %inner, i32 %top, i32 %wrapped, i32 %empty)
  ret void
}

define void @medians(float %x, float %y, half %a, half %b) {
  %most = call float @llvm.amdgcn.fmed3(float %x, float 0x7FF0000000000000, float %y)
  %wide = fpext half %a to float
  %other = fpext half %b to float
  %narrow = call float @llvm.amdgcn.fmed3(float 0.5, float %wide, float %other)
  call void (...) @use(float %most, float %narrow)
  ret void
}

define amdgpu_ps float @median_in_a_shader(float %x, float %y) {
  %least = call float @llvm.amdgcn.fmed3(float 0x7FF8000000000000, float %x, float %y)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 5, float %x, float %y, float 1.0, float 2.0, i1 true, i1 false)
  ret float %least
}

define void @legacy(float %x, float %y) {
  %sum = call float @llvm.amdgcn.fma.legacy(float %x, float -0.0, float %y)
  %plain = call float @llvm.amdgcn.fma.legacy(float %x, float 3.0, float %y)
  %infinite = call i1 @llvm.amdgcn.class(float %x, i32 516)
  call void (...) @use(float %sum, float %plain, i1 %infinite)
  ret void
}
