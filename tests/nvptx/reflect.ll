; The branch for other processors goes with the question. Only a default pipeline knows the processor.
; ARGS: -passes=nvvm-reflect
; ARGS: -passes=nvvm-reflect -nvvm-reflect-add=__CUDA_ARCH=800
; ARGS: -passes=default<O1> -mcpu=sm_90
; ARGS: -passes=default<O1>
target triple = "nvptx64-nvidia-cuda"
@arch = private constant [12 x i8] c"__CUDA_ARCH\00"
@ftz = private constant [11 x i8] c"__CUDA_FTZ\00"
declare i32 @__nvvm_reflect(ptr)
define i32 @choose(i32 %x) {
entry:
  %arch = call i32 @__nvvm_reflect(ptr @arch)
  %is_new = icmp uge i32 %arch, 800
  br i1 %is_new, label %new, label %old
new:
  %ftz = call i32 @llvm.nvvm.reflect(ptr @ftz)
  ret i32 %ftz
old:
  ret i32 %x
}
!llvm.module.flags = !{!0}
!0 = !{i32 4, !"nvvm-reflect-ftz", i32 1}
