; AMDGPU intrinsics.
; ARGS: -passes=instcombine<no-verify-fixpoint> -mcpu=gfx900
; ARGS: -passes=instcombine<no-verify-fixpoint> -mcpu=gfx1100
target triple = "amdgcn-amd-amdhsa"

define i32 @broadcast_twice(i32 %x) {
  %once = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  %twice = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %once)
  ret i32 %twice
}

define i64 @ballots(i1 %p) {
  %none = call i64 @llvm.amdgcn.ballot.i64(i1 false)
  %some = call i64 @llvm.amdgcn.ballot.i64(i1 %p)
  %both = or i64 %none, %some
  ret i64 %both
}

define float @constants(float %x, float %y) {
  %quarter = call float @llvm.amdgcn.rcp.f32(float 4.0)
  %median = call float @llvm.amdgcn.fmed3.f32(float %quarter, float %x, float %y)
  %scaled = call float @llvm.amdgcn.fmul.legacy(float %median, float 3.0)
  ret float %scaled
}

define i1 @class(float %x) {
  %is.subnormal = call i1 @llvm.amdgcn.class.f32(float %x, i32 144)
  ret i1 %is.subnormal
}
