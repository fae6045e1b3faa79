; Buffer and image accesses lose the channels and the operands that do not matter.
; ARGS: -passes=instcombine<no-verify-fixpoint> -mtriple=amdgcn-amd-amdpal -mcpu=gfx700
; ARGS: -passes=instcombine<no-verify-fixpoint> -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030
; ARGS: -passes=instcombine<no-verify-fixpoint> -mtriple=amdgcn-amd-amdpal -mcpu=gfx1200
define <2 x float> @middle(ptr addrspace(8) %buffer, i32 %offset) {
  %all = call <4 x float> @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0)
  %two = shufflevector <4 x float> %all, <4 x float> poison, <2 x i32> <i32 1, i32 2>
  ret <2 x float> %two
}

define float @formatted(<4 x i32> %buffer, i32 %index) {
  %all = call <4 x float> @llvm.amdgcn.struct.buffer.load.format(<4 x i32> %buffer, i32 %index, i32 0, i32 0, i32 0)
  %second = extractelement <4 x float> %all, i64 1
  ret float %second
}

define float @blue_at_level_zero(<8 x i32> %image, <4 x i32> %sampler, float %s, float %t) {
  %texel = call <4 x float> @llvm.amdgcn.image.sample.l.o.2d(i32 15, i32 0, float %s, float %t, float 0.0, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %blue = extractelement <4 x float> %texel, i64 2
  ret float %blue
}

define <4 x half> @halves(<8 x i32> %image, i16 %x) {
  %wide = zext i16 %x to i32
  %texel = call <4 x float> @llvm.amdgcn.image.load.mip.2d(i32 15, i32 %wide, i32 7, i32 0, <8 x i32> %image, i32 0, i32 0)
  %narrow = fptrunc <4 x float> %texel to <4 x half>
  ret <4 x half> %narrow
}

define half @gradients(<8 x i32> %image, <4 x i32> %sampler, half %slope, float %s) {
  %wide = fpext half %slope to float
  %texel = call <4 x float> @llvm.amdgcn.image.sample.d.1d(i32 15, float %wide, float 0.5, float %s, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %green = extractelement <4 x float> %texel, i64 1
  %narrow = fptrunc float %green to half
  ret half %narrow
}

define void @default_channels(<8 x i32> %image, <4 x i32> %buffer, float %x, i32 %at) {
  %red = insertelement <4 x float> zeroinitializer, float %x, i64 0
  call void @llvm.amdgcn.image.store.1d(<4 x float> %red, i32 15, i32 %at, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.format(<4 x float> <float 1.0, float 2.0, float 1.0, float 1.0>, <4 x i32> %buffer, i32 %at, i32 0, i32 0)
  ret void
}
