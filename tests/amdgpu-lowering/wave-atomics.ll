; One lane does the atomic. Operands that differ between lanes are first combined.
; ARGS: -passes=amdgpu-atomic-optimizer,verify<domtree> -mcpu=gfx1100
; ARGS: -passes=amdgpu-atomic-optimizer<strategy=dpp> -mcpu=gfx900
; ARGS: -passes=amdgpu-atomic-optimizer<strategy=dpp> -mcpu=gfx1030 -mattr=+wavefrontsize64
target triple = "amdgcn-amd-amdhsa"

define amdgpu_ps i32 @same(ptr addrspace(1) inreg %p, i32 inreg %x) {
  %old = atomicrmw sub ptr addrspace(1) %p, i32 %x monotonic
  ret i32 %old
}

define amdgpu_cs float @different(ptr addrspace(3) inreg %p, float %x) {
  %old = atomicrmw fadd ptr addrspace(3) %p, float %x monotonic
  ret float %old
}

define amdgpu_cs void @unused(ptr addrspace(8) inreg %buffer, ptr addrspace(1) %own, i32 %x) {
  %a = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.umax(i32 %x, ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  %b = atomicrmw add ptr addrspace(1) %own, i32 1 monotonic
  ret void
}
