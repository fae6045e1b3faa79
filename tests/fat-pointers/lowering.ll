; ARGS: -passes=amdgpu-lower-buffer-fat-pointers -mcpu=gfx942
target triple = "amdgcn-amd-amdhsa"

; CASE: a loop over one buffer only chooses the offset
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %start = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %out, i16 0, i64 64, i32 0)
  %end = getelementptr inbounds i32, ptr addrspace(7) %start, i32 4
  br label %loop
loop:
  %p = phi ptr addrspace(7) [ %start, %entry ], [ %next, %loop ]
  %old = atomicrmw usub_sat ptr addrspace(7) %p, i32 3 syncscope("agent") acq_rel
  %swap = cmpxchg ptr addrspace(7) %end, i32 %old, i32 1 monotonic acquire
  %next = getelementptr inbounds nuw i32, ptr addrspace(7) %p, i32 1
  %done = icmp eq ptr addrspace(7) %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CASE: contents that no intrinsic takes
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %p = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %out, i16 0, i64 128, i32 0)
  %v = load { [2 x float], i7, <3 x i64> }, ptr addrspace(7) %p, align 4
  %q = getelementptr i8, ptr addrspace(7) %p, i32 64
  store { [2 x float], i7, <3 x i64> } %v, ptr addrspace(7) %q, align 4
  call void @llvm.memcpy(ptr addrspace(7) %p, ptr addrspace(7) %q, i32 6, i1 false)
  ret void
}

; CASE: in memory, in calls and in constants
%holder = type { ptr addrspace(7), i32 }
@resource = external addrspace(8) global i32
declare void @take(ptr addrspace(7) noalias inreg)
define ptr addrspace(7) @f(ptr %memory, i1 %c) {
  %field = getelementptr %holder, ptr %memory, i32 1, i32 0
  %loaded = load ptr addrspace(7), ptr %field
  %p = select i1 %c, ptr addrspace(7) %loaded, ptr addrspace(7) addrspacecast (ptr addrspace(8) @resource to ptr addrspace(7))
  store ptr addrspace(7) %p, ptr %memory
  call void @take(ptr addrspace(7) inreg %p)
  ret ptr addrspace(7) null
}

; CASE: a use that comes before its definition, and a copy of unknown length
define void @f(ptr addrspace(7) %base, ptr %from, i32 %n) {
entry:
  br label %first
second:
  call void @llvm.memcpy(ptr addrspace(7) %p, ptr %from, i32 %n, i1 false)
  ret void
first:
  %p = getelementptr i16, ptr addrspace(7) %base, i32 %n
  br label %second
}

; CASE: a global variable cannot hold one
; EXPECT: a global variable can neither lie in address space 7
@held = global ptr addrspace(7) null
