; TITLE: Clean up unoptimised code
; VIEW: Pipeline
; ARGS: -passes=sroa,early-cse,simplifycfg,dce -mcpu=gfx90a
; Unoptimised code keeps each variable on the stack. Step through the passes
; to see sroa remove the slot, early-cse a product, and simplifycfg the branch.

target triple = "amdgcn-amd-amdhsa"

define float @ramp(float %0, float %1) {
  %3 = alloca float, align 4, addrspace(5)
  store float 0.0, ptr addrspace(5) %3, align 4
  %4 = fmul float %0, %1
  %5 = fcmp ogt float %4, 0.0
  br i1 %5, label %6, label %8

6:
  %7 = fmul float %0, %1
  store float %7, ptr addrspace(5) %3, align 4
  br label %8

8:
  %9 = load float, ptr addrspace(5) %3, align 4
  %10 = fadd float %9, %1
  %11 = fmul float %10, %10
  ret float %11
}
