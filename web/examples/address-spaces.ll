; TITLE: Infer address spaces
; VIEW: CFG
; ARGS: -passes=infer-address-spaces -mcpu=gfx1100
; The load moves from a flat pointer to LDS, but the store cannot move.
; Select %either to see why it is still flat.

target triple = "amdgcn-amd-amdhsa"

@tile = addrspace(3) global [64 x float] poison, align 4

define amdgpu_kernel void @spill(ptr addrspace(1) %out, i32 %index, i1 %keep) {
entry:
  %shared = addrspacecast ptr addrspace(3) @tile to ptr
  %global = addrspacecast ptr addrspace(1) %out to ptr
  %cell = getelementptr float, ptr %shared, i32 %index
  %value = load float, ptr %cell, align 4
  %either = select i1 %keep, ptr %shared, ptr %global
  store float %value, ptr %either, align 4
  ret void
}
