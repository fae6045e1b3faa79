; Digits of 2/pi, a copy of a constant, and matrix operands that are wider than their format.
; ARGS: -passes=instcombine<no-verify-fixpoint> -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950
define double @digits() {
  %first = call double @llvm.amdgcn.trig.preop.f64(double 3.0e+20, i32 0)
  ret double %first
}

define double @digits_of_a_huge_angle() {
  %third = call double @llvm.amdgcn.trig.preop.f64(double 1.0e+300, i32 2)
  ret double %third
}

define i32 @copy_or_loaded(ptr addrspace(4) align 8 dereferenceable(8) %in, ptr %slot, i1 %p) {
  %copy = alloca i64, align 8, addrspace(5)
  call void @llvm.memcpy(ptr addrspace(5) %copy, ptr addrspace(4) %in, i64 8, i1 false)
  %flat = addrspacecast ptr addrspace(5) %copy to ptr
  %loaded = load ptr, ptr %slot
  %either = select i1 %p, ptr %flat, ptr %loaded
  %read = load i32, ptr %either
  ret i32 %read
}

define <4 x float> @narrow_formats(<8 x i32> %a, <8 x i32> %b, <4 x float> %sum, i32 %scale) {
  %product = call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4(<8 x i32> %a, <8 x i32> %b, <4 x float> %sum, i32 4, i32 2, i32 0, i32 %scale, i32 0, i32 %scale)
  ret <4 x float> %product
}
