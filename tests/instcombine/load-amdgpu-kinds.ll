; Retyping a load drops the three AMDGPU kinds (and the amdpu misspelling) but keeps !nontemporal.
; ARGS: -passes=instcombine
; EXPECT: dropped !amdgpu.last.use from load %v
target triple = "amdgcn-amd-amdhsa"

define float @last_use(ptr addrspace(1) %p) {
  %v = load i32, ptr addrspace(1) %p, align 4, !nontemporal !1, !amdgpu.last.use !0
  %r = bitcast i32 %v to float
  ret float %r
}

define float @misspelt(ptr addrspace(1) %p) {
  %v = load i32, ptr addrspace(1) %p, align 4, !amdpu.last.use !0
  %r = bitcast i32 %v to float
  ret float %r
}

define float @atomic_hints(ptr addrspace(1) %p) {
  %v = load atomic i32, ptr addrspace(1) %p unordered, align 4, !amdgpu.no.remote.memory !0, !amdgpu.no.fine.grained.memory !0
  %r = bitcast i32 %v to float
  ret float %r
}

!0 = !{}
!1 = !{i32 1}
