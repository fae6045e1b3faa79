; TITLE: IREE: does the private tile end up in registers?
; VIEW: Kernels
; ARGS: -passes=loop-unroll<O3>,sroa -mcpu=gfx1100
; In the style of an IREE dispatch: a tile of four elements is staged in private memory.
; Once the loop is unrolled every index is a constant, and the private bytes go to 0.
; Switch loop-unroll off, on its chip above, and they stay.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @main_dispatch_0_reduction_64x4_f32(ptr addrspace(1) inreg noalias readonly align 16 %0, ptr addrspace(1) inreg noalias align 16 %1) "amdgpu-flat-work-group-size"="64,64" {
  %3 = alloca [4 x float], align 16, addrspace(5)
  %4 = call i32 @llvm.amdgcn.workitem.id.x()
  %5 = mul nuw nsw i32 %4, 4
  br label %6

6:
  %7 = phi i32 [ 0, %2 ], [ %12, %6 ]
  %8 = add nuw nsw i32 %5, %7
  %9 = getelementptr float, ptr addrspace(1) %0, i32 %8
  %10 = load float, ptr addrspace(1) %9, align 4
  %11 = getelementptr inbounds float, ptr addrspace(5) %3, i32 %7
  store float %10, ptr addrspace(5) %11, align 4
  %12 = add nuw nsw i32 %7, 1
  %13 = icmp ult i32 %12, 4
  br i1 %13, label %6, label %14

14:
  %15 = load <4 x float>, ptr addrspace(5) %3, align 16
  %16 = call float @llvm.vector.reduce.fadd.v4f32(float 0.0, <4 x float> %15)
  %17 = getelementptr float, ptr addrspace(1) %1, i32 %4
  store float %16, ptr addrspace(1) %17, align 4
  ret void
}
