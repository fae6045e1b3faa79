; TITLE: Follow indirect calls
; VIEW: Call graph
; ARGS: -passes=verify
; @adjust calls through a pointer, and its !callees lists two targets. Delete
; ", !callees !0" and the call may reach any function whose address is known.

target triple = "amdgcn-amd-amdhsa"

define internal float @halve(float %x) {
  %half = fmul float %x, 0.5
  ret float %half
}

define internal float @negate(float %x) {
  %negated = fneg float %x
  ret float %negated
}

define internal float @invert(float %x) {
  %inverse = fdiv float 1.0, %x
  ret float %inverse
}

define amdgpu_kernel void @adjust(ptr addrspace(1) %out, i1 %flip, float %x) {
  %op = select i1 %flip, ptr @negate, ptr @halve
  %y = call float %op(float %x), !callees !0
  store float %y, ptr addrspace(1) %out, align 4
  ret void
}

define amdgpu_kernel void @publish(ptr addrspace(1) %slot, float %x) {
  store ptr @invert, ptr addrspace(1) %slot, align 8
  %y = call float @invert(float %x)
  ret void
}

!0 = !{ptr @negate, ptr @halve}
