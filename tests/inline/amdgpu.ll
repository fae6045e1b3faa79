; ARGS: -passes=inline -pass-remarks=inline -pass-remarks-missed=inline
target triple = "amdgcn-amd-amdhsa"

; CASE: the callee may have no feature that the caller lacks, and must agree on float modes
define i32 @narrow() "target-cpu"="gfx900" { ret i32 1 }
define i32 @dots() "target-cpu"="gfx900" "target-features"="+dot1-insts" { ret i32 2 }
define i32 @tuned() "target-cpu"="gfx900" "target-features"="+xnack" { ret i32 3 }
define i32 @loose() "target-cpu"="gfx900" "amdgpu-ieee"="false" { ret i32 4 }
define i32 @flushing() "target-cpu"="gfx900" "denormal-fp-math-f32"="preserve-sign" { ret i32 5 }
define i32 @either() "target-cpu"="gfx900" "denormal-fp-math"="dynamic,dynamic" { ret i32 6 }
define amdgpu_kernel void @kernel() "target-cpu"="gfx900" {
  call i32 @narrow()
  call i32 @dots()
  call i32 @tuned()
  call i32 @loose()
  call i32 @flushing()
  call i32 @either()
  ret void
}

; CASE: a private array raises the threshold, which a large one forfeits unless it would split
define float @pick(ptr addrspace(5) %array, i32 %index) {
  %place = getelementptr inbounds float, ptr addrspace(5) %array, i32 %index
  %value = load float, ptr addrspace(5) %place
  ret float %value
}
define amdgpu_kernel void @kernel(i32 %index) {
  %small = alloca [8 x float], addrspace(5)
  %large = alloca [128 x float], addrspace(5)
  call float @pick(ptr addrspace(5) %small, i32 %index)
  call float @pick(ptr addrspace(5) %large, i32 %index)
  call float @pick(ptr addrspace(5) %large, i32 3)
  ret void
}

; CASE: arguments that spill to the stack raise it too
define void @wide(<32 x i32> %a, <8 x i64> %b, <8 x half> %c) { ret void }
define amdgpu_kernel void @kernel() {
  call void @wide(<32 x i32> poison, <8 x i64> poison, <8 x half> poison)
  ret void
}

; CASE: a barrier is inlined as it is, and noduplicate code only at its last call
define void @wait() convergent {
  call void @llvm.amdgcn.s.barrier()
  ret void
}
declare void @unique() noduplicate
define internal void @twice() { call void @unique()  ret void }
define internal void @once() { call void @unique()  ret void }
define amdgpu_kernel void @kernel() {
  call void @wait()
  call void @twice()
  call void @twice()
  call void @once()
  ret void
}

; CASE: a callee with a convergence token needs one from its call
define i64 @vote(i1 %c) convergent {
  %entry = call token @llvm.experimental.convergence.entry()
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %c) [ "convergencectrl"(token %entry) ]
  ret i64 %mask
}
define i64 @controlled(i1 %c) convergent {
  %anchor = call token @llvm.experimental.convergence.anchor()
  %mask = call i64 @vote(i1 %c) [ "convergencectrl"(token %anchor) ]
  ret i64 %mask
}
define i64 @uncontrolled(i1 %c) convergent {
  %mask = call i64 @vote(i1 %c)
  ret i64 %mask
}

; CASE: a copy that is made outside private memory cannot become an alloca
define i32 @by_value(ptr byval(i32) %p) {
  %x = load i32, ptr %p
  ret i32 %x
}
define i32 @caller(ptr %p) {
  %x = call i32 @by_value(ptr byval(i32) %p)
  ret i32 %x
}
