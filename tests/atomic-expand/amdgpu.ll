; Which atomics stay, which become loops, and which must first find out what memory they are in.
; ARGS: -passes=atomic-expand -mcpu=gfx90a -pass-remarks=atomic-expand|si-lower
; ARGS: -passes=atomic-expand -mcpu=gfx1200
target triple = "amdgcn-amd-amdhsa"

define float @floats(ptr addrspace(1) %p, ptr %flat, float %x) {
  %a = atomicrmw fadd ptr addrspace(1) %p, float %x seq_cst
  %b = atomicrmw fadd ptr %flat, float %a syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0, !amdgpu.ignore.denormal.mode !0
  ret float %b
}

define i8 @bytes(ptr addrspace(3) %p, i8 %x) {
  %a = atomicrmw add ptr addrspace(3) %p, i8 %x monotonic
  %b = atomicrmw and ptr addrspace(3) %p, i8 %a monotonic, align 4
  %c = cmpxchg ptr addrspace(3) %p, i8 %b, i8 %x acq_rel acquire
  %d = extractvalue { i8, i1 } %c, 0
  ret i8 %d
}

define i64 @may_be_scratch(ptr %p, ptr addrspace(5) %own, i64 %x) {
  %a = atomicrmw add ptr %p, i64 %x monotonic
  %b = atomicrmw umax ptr addrspace(5) %own, i64 %a seq_cst
  ret i64 %b
}

define i32 @idle(ptr addrspace(1) %p) {
  %a = atomicrmw or ptr addrspace(1) %p, i32 0 acquire
  %b = atomicrmw or ptr addrspace(1) %p, i32 0 seq_cst
  %c = add i32 %a, %b
  ret i32 %c
}

!0 = !{}
