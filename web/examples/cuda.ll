; TITLE: CUDA: which accesses reach shared and global memory directly?
; VIEW: Diff
; ARGS: -passes=nvptx-lower-args,infer-address-spaces -mcpu=sm_90
; In the style of clang's CUDA, where every pointer starts out generic:
;   __global__ void reverse(int *data, bool staged) {
;     __shared__ int tile[64];
;     tile[threadIdx.x] = data[threadIdx.x];
;     __syncthreads();
;     data[threadIdx.x] = (staged ? tile : data + 64)[63 - threadIdx.x];
;   }
; One load stays generic. Select `%mirrored = load` to see why.

target triple = "nvptx64-nvidia-cuda"

@_ZZ7reversePibE4tile = internal addrspace(3) global [64 x i32] undef, align 4

define ptx_kernel void @_Z7reversePib(ptr %data, i1 zeroext %staged) {
entry:
  %tile = addrspacecast ptr addrspace(3) @_ZZ7reversePibE4tile to ptr
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %idxprom = zext i32 %tid to i64
  %own = getelementptr inbounds i32, ptr %data, i64 %idxprom
  %value = load i32, ptr %own, align 4
  %slot = getelementptr inbounds i32, ptr %tile, i64 %idxprom
  store i32 %value, ptr %slot, align 4
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %upper = getelementptr inbounds i32, ptr %data, i64 64
  %cond = select i1 %staged, ptr %tile, ptr %upper
  %sub = sub i64 63, %idxprom
  %arrayidx = getelementptr inbounds i32, ptr %cond, i64 %sub
  %mirrored = load i32, ptr %arrayidx, align 4
  store i32 %mirrored, ptr %own, align 4
  ret void
}
