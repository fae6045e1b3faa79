; TITLE: A rewritten load loses metadata
; VIEW: Diff
; ARGS: -passes=instcombine
; instcombine loads the float directly, and copies only the metadata it knows.
; !nontemporal survives, and !amdgpu.last.use does not.

target triple = "amdgcn-amd-amdhsa"

define float @fetch(ptr addrspace(1) %p) {
  %bits = load i32, ptr addrspace(1) %p, align 4, !nontemporal !0, !amdgpu.last.use !1
  %value = bitcast i32 %bits to float
  ret float %value
}

!0 = !{i32 1}
!1 = !{}
