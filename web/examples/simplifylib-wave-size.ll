; TITLE: Before and after: who folds the wave size
; VIEW: Diff
; ARGS: -passes=amdgpu-simplifylib -mcpu=gfx1100
; OWN: -wavepass-simplifylib-folds-wavefrontsize
; LLVM 16 folded the wave size in amdgpu-simplifylib, as shown here. Turn the
; toggle off to see LLVM 22 leave the call for instcombine.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @lanes(ptr addrspace(1) %out) {
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  store i32 %size, ptr addrspace(1) %out, align 4
  ret void
}
