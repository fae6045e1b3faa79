; TITLE: A ballot on wave32 and on wave64
; VIEW: Lanes
; ARGS: -passes=instcombine -mcpu=gfx1100 -mattr=+wavefrontsize32
; Each lane counts the odd lanes below it in its wave, and keeps 32 bits of
; the ballot. Choose waves of 64: the upper 32 lanes now all get 16.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @rank(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  %ballot = call i64 @llvm.amdgcn.ballot.i64(i1 %odd)
  %low = trunc i64 %ballot to i32
  %rank = call i32 @llvm.amdgcn.mbcnt.lo(i32 %low, i32 0)
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %rank, ptr addrspace(1) %own, align 4
  ret void
}
