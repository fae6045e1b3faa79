; Loads of samples of one pixel are joined, in LLVM even if they ask for different channels.
; ARGS: -passes=amdgpu-image-intrinsic-opt -mcpu=gfx1150
; EXPECT: it gets the channels that an earlier load asks for
target triple = "amdgcn-amd-amdhsa"

define amdgpu_ps float @f(<8 x i32> inreg %image, i32 %s, i32 %t) {
  %red = call float @llvm.amdgcn.image.load.2dmsaa(i32 1, i32 %s, i32 %t, i32 4, <8 x i32> %image, i32 0, i32 0)
  %green = call float @llvm.amdgcn.image.load.2dmsaa(i32 2, i32 %s, i32 %t, i32 5, <8 x i32> %image, i32 0, i32 0)
  %other = call float @llvm.amdgcn.image.load.2dmsaa(i32 1, i32 %s, i32 %t, i32 0, <8 x i32> %image, i32 0, i32 0)
  %sum = fadd float %red, %green
  %r = fadd float %sum, %other
  ret float %r
}
