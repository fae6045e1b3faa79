; AMDGPU intrinsics that became generic ones, or atomicrmw.
; ARGS:
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.alignbit(i32, i32, i32)
declare float @llvm.amdgcn.ldexp.f32(float, i32)
declare i32 @llvm.amdgcn.atomic.inc.i32.p1i32(i32 addrspace(1)*, i32, i32, i32, i1)
declare i64 @llvm.amdgcn.atomic.dec.i64.p0(ptr, i64, i32, i32, i1)
declare float @llvm.amdgcn.ds.fadd.f32(ptr addrspace(3), float, i32, i32, i1)
declare <2 x i16> @llvm.amdgcn.ds.fadd.v2bf16(ptr addrspace(3), <2 x i16>)
declare float @llvm.amdgcn.global.atomic.fadd.f32.p1.f32(ptr addrspace(1), float)
declare double @llvm.amdgcn.flat.atomic.fmin.f64.p0.f64(ptr, double)
declare float @llvm.amdgcn.global.atomic.fmax.num.f32.p1.f32(ptr addrspace(1), float)
declare i32 @llvm.amdgcn.global.atomic.csub.p1(ptr addrspace(1), i32)
declare i32 @llvm.amdgcn.atomic.cond.sub.u32.p3(ptr addrspace(3), i32)
declare i32 @llvm.amdgcn.readfirstlane(i32)
declare <8 x i32> @llvm.amdgcn.wmma.i32.16x16x64.iu8.v8i32.v8i32(i1, <8 x i32>, i1, <8 x i32>, <8 x i32>, i1, i1)

define void @arithmetic(i32 %i, float %f, <8 x i32> %v) {
  %align = tail call i32 @llvm.amdgcn.alignbit(i32 %i, i32 1, i32 2)
  %ldexp = call nnan float @llvm.amdgcn.ldexp.f32(float %f, i32 %i)
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %i)
  %wmma = tail call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x64.iu8.v8i32.v8i32(i1 false, <8 x i32> %v, i1 false, <8 x i32> %v, <8 x i32> %v, i1 false, i1 true) convergent, !note !{}
  ret void
}

define void @atomics(ptr %flat, ptr addrspace(1) %global, ptr addrspace(3) %lds, <2 x i16> %pair) {
  %inc = call i32 @llvm.amdgcn.atomic.inc.i32.p1i32(ptr addrspace(1) %global, i32 42, i32 0, i32 0, i1 false)
  %dec = call i64 @llvm.amdgcn.atomic.dec.i64.p0(ptr %flat, i64 1, i32 2, i32 0, i1 true)
  %ds = call float @llvm.amdgcn.ds.fadd.f32(ptr addrspace(3) %lds, float 1.0, i32 4, i32 0, i1 false)
  %bf = call <2 x i16> @llvm.amdgcn.ds.fadd.v2bf16(ptr addrspace(3) %lds, <2 x i16> %pair)
  %add = call fast float @llvm.amdgcn.global.atomic.fadd.f32.p1.f32(ptr addrspace(1) %global, float %ds)
  %min = call double @llvm.amdgcn.flat.atomic.fmin.f64.p0.f64(ptr %flat, double 2.0)
  %max = call float @llvm.amdgcn.global.atomic.fmax.num.f32.p1.f32(ptr addrspace(1) %global, float %add)
  %csub = call i32 @llvm.amdgcn.global.atomic.csub.p1(ptr addrspace(1) %global, i32 %inc)
  %cond = call i32 @llvm.amdgcn.atomic.cond.sub.u32.p3(ptr addrspace(3) %lds, i32 %inc)
  ret void
}
