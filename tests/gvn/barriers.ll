; No load is carried over a barrier or a fence, unless no other thread can write to it.
; ARGS: -passes=gvn
; ARGS: -passes=early-cse<memssa>
; CASE: amdgpu
target triple = "amdgcn-amd-amdhsa"
@shared = internal addrspace(3) global i32 poison

define i32 @barrier(ptr addrspace(3) %p) {
  store i32 1, ptr addrspace(3) %p
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %v = load i32, ptr addrspace(3) %p
  ret i32 %v
}

define i32 @bare_barrier() {
  store i32 1, ptr addrspace(3) @shared
  call void @llvm.amdgcn.s.barrier()
  %v = load i32, ptr addrspace(3) @shared
  ret i32 %v
}

define i32 @release_alone(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  fence release
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}

define i32 @acquiring_load(ptr addrspace(1) %p, ptr addrspace(3) %flag) {
  %a = load i32, ptr addrspace(1) %p
  %ready = load atomic i32, ptr addrspace(3) %flag acquire, align 4
  %b = load i32, ptr addrspace(1) %p
  %ab = add i32 %a, %b
  %r = add i32 %ab, %ready
  ret i32 %r
}

define i32 @constant_memory(ptr addrspace(4) %p) {
  %a = load i32, ptr addrspace(4) %p
  fence seq_cst
  %b = load i32, ptr addrspace(4) %p
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @other_space(ptr addrspace(1) %p, ptr addrspace(3) %q, ptr %flat) {
  %a = load i32, ptr addrspace(1) %p
  store i32 0, ptr addrspace(3) %q
  %b = load i32, ptr addrspace(1) %p
  store i32 0, ptr %flat
  %c = load i32, ptr addrspace(1) %p
  %ab = add i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}

define i32 @fence_on_one_path(ptr addrspace(3) %p, i1 %c) {
entry:
  %a = load i32, ptr addrspace(3) %p
  br i1 %c, label %wait, label %end
wait:
  fence syncscope("workgroup") acquire
  br label %end
end:
  %b = load i32, ptr addrspace(3) %p
  %r = add i32 %a, %b
  ret i32 %r
}

; Fewer lanes vote below the branch.
define i64 @ballots(i1 %c, i1 %vote) {
entry:
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 %vote)
  br i1 %c, label %then, label %end
then:
  %some = call i64 @llvm.amdgcn.ballot.i64(i1 %vote)
  br label %end
end:
  %first = phi i64 [ %some, %then ], [ %all, %entry ]
  %again = call i64 @llvm.amdgcn.ballot.i64(i1 %vote)
  %r = add i64 %first, %again
  ret i64 %r
}

; CASE: nvptx
target triple = "nvptx64-nvidia-cuda"

define i32 @syncthreads(ptr addrspace(3) %p) {
  store i32 1, ptr addrspace(3) %p
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %v = load i32, ptr addrspace(3) %p
  ret i32 %v
}

define i32 @private_slot() {
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %v = load i32, ptr %slot
  ret i32 %v
}
