; Where lanes do not diverge, the mask is tested as an integer. NVPTX has loads with a constant mask.
; ARGS: -passes=scalarize-masked-mem-intrin
; ARGS: -passes=scalarize-masked-mem-intrin -mtriple=nvptx64-nvidia-cuda
define <2 x i32> @known(ptr %p, <2 x i32> %other) {
  %v = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 8 %p, <2 x i1> <i1 false, i1 true>, <2 x i32> %other)
  ret <2 x i32> %v
}
define void @unknown(<2 x ptr> %from, ptr %to, <2 x i1> %mask) {
  %v = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> align 4 %from, <2 x i1> %mask, <2 x i32> poison)
  call void @llvm.masked.compressstore.v2i32(<2 x i32> %v, ptr %to, <2 x i1> %mask)
  ret void
}
