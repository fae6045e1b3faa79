; TITLE: Ask why a kernel takes so much LDS
; VIEW: Kernels
; ARGS: -passes=amdgpu-lower-module-lds -mcpu=gfx1100
; @blur names only 256 bytes of LDS, but it calls @count, so it has room for
; @histogram too. Select a figure under "LDS bytes" to see the layout.

target triple = "amdgcn-amd-amdhsa"

@histogram = internal addrspace(3) global [1024 x i32] poison, align 4
@flags = internal addrspace(3) global [3 x i8] poison, align 1
@tile = internal addrspace(3) global [64 x float] poison, align 4

define internal void @count(i32 %bin) {
entry:
  %recent = alloca [8 x i32], align 4, addrspace(5)
  store volatile i32 %bin, ptr addrspace(5) %recent, align 4
  %cell = getelementptr inbounds i32, ptr addrspace(3) @histogram, i32 %bin
  %old = atomicrmw add ptr addrspace(3) %cell, i32 1 monotonic, align 4
  store i8 1, ptr addrspace(3) @flags, align 1
  ret void
}

define amdgpu_kernel void @blur(float %x, i32 %bin) {
entry:
  %sum = alloca double, align 8, addrspace(5)
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds float, ptr addrspace(3) @tile, i32 %lane
  store float %x, ptr addrspace(3) %own, align 4
  call void @count(i32 %bin)
  ret void
}

define amdgpu_kernel void @tally(i32 %bin) {
entry:
  call void @count(i32 %bin)
  ret void
}
