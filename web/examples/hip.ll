; TITLE: HIP: which pass moved this load out of the loop?
; VIEW: Pipeline
; ARGS: -O3 -mcpu=gfx1100
; In the style of hipcc, before any pass:
;   __global__ void scale(float *__restrict__ y, const float *factor, int n) {
;     for (int i = threadIdx.x; i < n; i += 256) y[i] *= *factor;
;   }
; Select the steps named licm. Then take the two `noalias` away, and select the load of %factor.

target triple = "amdgcn-amd-amdhsa"

define protected amdgpu_kernel void @_Z5scalePfPKfi(ptr addrspace(1) noalias %y.coerce, ptr addrspace(1) noalias %factor.coerce, i32 %n) {
entry:
  %i = alloca i32, align 4, addrspace(5)
  %i.ascast = addrspacecast ptr addrspace(5) %i to ptr
  %y = addrspacecast ptr addrspace(1) %y.coerce to ptr
  %factor = addrspacecast ptr addrspace(1) %factor.coerce to ptr
  %call = call i32 @_ZN9threadIdx1xEv()
  store i32 %call, ptr %i.ascast, align 4
  br label %for.cond

for.cond:
  %0 = load i32, ptr %i.ascast, align 4
  %cmp = icmp slt i32 %0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %1 = load float, ptr %factor, align 4
  %idxprom = sext i32 %0 to i64
  %arrayidx = getelementptr inbounds float, ptr %y, i64 %idxprom
  %2 = load float, ptr %arrayidx, align 4
  %mul = fmul contract float %2, %1
  store float %mul, ptr %arrayidx, align 4
  %add = add nsw i32 %0, 256
  store i32 %add, ptr %i.ascast, align 4
  br label %for.cond

for.end:
  ret void
}

define internal i32 @_ZN9threadIdx1xEv() alwaysinline {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %id
}
