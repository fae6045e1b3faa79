; TITLE: Before and after: keeping load metadata
; VIEW: Diff
; ARGS: -passes=instcombine
; OWN: -wavepass-keep-amdgpu-load-metadata
; The new load keeps !amdgpu.last.use, as llvm-project PR 110720 intends.
; Turn "Keep AMDGPU load metadata" off to see LLVM 22 drop it.

target triple = "amdgcn-amd-amdhsa"

define float @fetch(ptr addrspace(1) %p) {
  %bits = load i32, ptr addrspace(1) %p, align 4, !nontemporal !0, !amdgpu.last.use !1
  %value = bitcast i32 %bits to float
  ret float %value
}

!0 = !{i32 1}
!1 = !{}
