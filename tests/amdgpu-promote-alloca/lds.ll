; Without HSA there is no dispatch packet to give the group's sizes.
; ARGS: -passes=amdgpu-promote-alloca -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; ARGS: -passes=amdgpu-promote-alloca -mtriple=amdgcn -mcpu=gfx900
define amdgpu_kernel void @fits(ptr addrspace(1) %out, i32 %i, i1 %c) "amdgpu-flat-work-group-size"="1,64" {
  %pair = alloca { i32, [3 x i16] }, addrspace(5)
  %huge = alloca { i32, [999 x i16] }, addrspace(5)
  call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) align 4 %pair, ptr addrspace(1) %out, i32 12, i1 false)
  %cell = getelementptr inbounds i16, ptr addrspace(5) %pair, i32 %i
  %chosen = select i1 %c, ptr addrspace(5) %cell, ptr addrspace(5) null
  %value = load i16, ptr addrspace(5) %chosen
  store i16 %value, ptr addrspace(5) %huge
  ret void
}
