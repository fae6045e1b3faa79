; What crosses lanes depends on the size of the wave, and on which values are uniform.
; ARGS: -passes=instcombine<no-verify-fixpoint> -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; ARGS: -passes=instcombine<no-verify-fixpoint> -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
declare void @use(...)

define void @lanes(i32 %x, i32 inreg %uniform, float %f, i32 %n, <4 x i32> %v) {
  %same = call i32 @llvm.amdgcn.readfirstlane(i32 %uniform)
  %sum = add nsw i32 %x, %uniform
  %early = call i32 @llvm.amdgcn.readfirstlane(i32 %sum)
  %bits = bitcast float %f to i32
  %wrapped = call i32 @llvm.amdgcn.readlane(i32 %bits, i32 97)
  %lane = and i32 %n, 31
  %written = call i32 @llvm.amdgcn.writelane(i32 %uniform, i32 %lane, i32 %x)
  %read = call i32 @llvm.amdgcn.ds.bpermute(i32 12, i32 %x)
  %count = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %x)
  %whole = call <4 x i32> @llvm.amdgcn.readfirstlane(<4 x i32> %v)
  %part = extractelement <4 x i32> %whole, i64 2
  call void (...) @use(i32 %same, i32 %early, i32 %wrapped, i32 %written, i32 %read, i32 %count, i32 %part)
  ret void
}

define void @votes(i8 %a, i8 %b, float %x) {
  %less = icmp slt i8 %a, %b
  %wide = zext i1 %less to i32
  %direct = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %wide, i32 1, i32 32)
  %positive = fcmp ogt float %x, 0.0
  %mask = sext i1 %positive to i32
  %inverse = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %mask, i32 0, i32 32)
  %all = call i64 @llvm.amdgcn.icmp.i64.i32(i32 1, i32 2, i32 33)
  %none = call i64 @llvm.amdgcn.fcmp.i64.f32(float 1.0, float 2.0, i32 1)
  %quad = call i1 @llvm.amdgcn.wqm.vote(i1 true)
  call void (...) @use(i64 %direct, i64 %inverse, i64 %all, i64 %none, i1 %quad)
  ret void
}

define void @fallbacks(i32 %old, i32 %x) {
  %unread = call i32 @llvm.amdgcn.update.dpp(i32 %old, i32 %x, i32 1, i32 15, i32 15, i1 true)
  %read = call i32 @llvm.amdgcn.update.dpp(i32 %old, i32 %x, i32 1, i32 3, i32 15, i1 true)
  %fetched = call i32 @llvm.amdgcn.permlane16(i32 %old, i32 %x, i32 1, i32 2, i1 true, i1 false)
  call void (...) @use(i32 %unread, i32 %read, i32 %fetched)
  ret void
}
