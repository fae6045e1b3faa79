; TITLE: Triton: do each thread's accesses become vectors?
; VIEW: Diff
; ARGS: -passes=instcombine,load-store-vectorizer -mcpu=gfx942
; In the style of Triton: numbered values, and four elements for each thread.
; The loads from %0 are neighbours, and become one. The stores to %1 are 256 elements apart, as a
; transposed layout leaves them, and stay four.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @relu_kernel(ptr addrspace(1) inreg %0, ptr addrspace(1) inreg %1) "amdgpu-flat-work-group-size"="1,256" {
  %3 = call i32 @llvm.amdgcn.workitem.id.x()
  %4 = zext i32 %3 to i64
  %5 = shl nuw nsw i64 %4, 2
  %6 = getelementptr float, ptr addrspace(1) %0, i64 %5
  %7 = getelementptr float, ptr addrspace(1) %6, i64 1
  %8 = getelementptr float, ptr addrspace(1) %6, i64 2
  %9 = getelementptr float, ptr addrspace(1) %6, i64 3
  %10 = load float, ptr addrspace(1) %6, align 16
  %11 = load float, ptr addrspace(1) %7, align 4
  %12 = load float, ptr addrspace(1) %8, align 8
  %13 = load float, ptr addrspace(1) %9, align 4
  %14 = call float @llvm.maxnum.f32(float %10, float 0.0)
  %15 = call float @llvm.maxnum.f32(float %11, float 0.0)
  %16 = call float @llvm.maxnum.f32(float %12, float 0.0)
  %17 = call float @llvm.maxnum.f32(float %13, float 0.0)
  %18 = getelementptr float, ptr addrspace(1) %1, i64 %4
  %19 = getelementptr float, ptr addrspace(1) %18, i64 256
  %20 = getelementptr float, ptr addrspace(1) %18, i64 512
  %21 = getelementptr float, ptr addrspace(1) %18, i64 768
  store float %14, ptr addrspace(1) %18, align 4
  store float %15, ptr addrspace(1) %19, align 4
  store float %16, ptr addrspace(1) %20, align 4
  store float %17, ptr addrspace(1) %21, align 4
  ret void
}
