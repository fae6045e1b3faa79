; TITLE: Retarget clang's output
; VIEW: Output
; ARGS: -passes=instcombine -mcpu=gfx900
; clang stamps its target on every function, and a stamp beats -mcpu. So this
; kernel stays on gfx1100, and stores 32, until you press Retarget above.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @lanes(ptr addrspace(1) %out) #0 {
entry:
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  store i32 %size, ptr addrspace(1) %out, align 4
  ret void
}

attributes #0 = { "target-cpu"="gfx1100" "target-features"="+wavefrontsize32" }
