; TITLE: Ask why an atomic became a loop
; VIEW: CFG
; ARGS: -passes=atomic-expand -mcpu=gfx90a
; gfx90a can add floats atomically, yet only the third atomic stays one instruction.
; Select a cmpxchg to see what stood in the way, then try -mcpu=gfx1200.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @tally(ptr addrspace(1) %total, ptr addrspace(1) %peak, ptr addrspace(1) %vetted, float %x) {
entry:
  %sum = atomicrmw fadd ptr addrspace(1) %total, float %x syncscope("agent") monotonic, align 4
  %most = atomicrmw fmax ptr addrspace(1) %peak, float %x syncscope("agent") monotonic, align 4
  %fast = atomicrmw fadd ptr addrspace(1) %vetted, float %x syncscope("agent") monotonic, align 4, !amdgpu.no.fine.grained.memory !0, !amdgpu.ignore.denormal.mode !0
  ret void
}

!0 = !{}
