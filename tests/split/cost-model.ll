; Cost is target code size, not instruction count: wide, divide, branch and free instructions, some depending on -mcpu.
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 3 -amdgpu-module-splitting-print-partition-summaries=-
; ARGS: split -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -j 3
; ARGS: split -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -j 3
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @wide_mul(ptr addrspace(1) %p, i64 %x, i64 %y) {
  %r = mul i64 %x, %y
  store i64 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @divide(ptr addrspace(1) %p, float %x, float %y) {
  %r = fdiv float %x, %y
  store float %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @packed_half(ptr addrspace(1) %p, <8 x half> %x, <8 x half> %y) {
  %r = fadd <8 x half> %x, %y
  store <8 x half> %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @packed_float(ptr addrspace(1) %p, <8 x float> %x, <8 x float> %y) {
  %r = fadd <8 x float> %x, %y
  store <8 x float> %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @free_casts(ptr addrspace(1) %p, i64 %x, i64 %y) {
  %t = trunc i64 %x to i32
  %f = bitcast i32 %t to float
  %q = getelementptr i8, ptr addrspace(1) %p, i64 4
  store float %f, ptr addrspace(1) %q
  ret void
}

define amdgpu_kernel void @branchy(ptr addrspace(1) %p, i1 %c) {
entry:
  br i1 %c, label %yes, label %done
yes:
  br label %done
done:
  %v = phi i32 [ 0, %entry ], [ 1, %yes ]
  store i32 %v, ptr addrspace(1) %p
  ret void
}
