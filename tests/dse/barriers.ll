; Other threads may read a store after a barrier, a fence or a release.
; ARGS: -passes=dse
target triple = "amdgcn-amd-amdhsa"

define void @barrier(ptr addrspace(3) %p) {
  store i32 1, ptr addrspace(3) %p
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 2, ptr addrspace(3) %p
  ret void
}

define void @released(ptr addrspace(1) %p, ptr addrspace(3) %flag) {
  store i32 1, ptr addrspace(1) %p
  store atomic i32 1, ptr addrspace(3) %flag release, align 4
  store i32 2, ptr addrspace(1) %p
  ret void
}

define i32 @read_in_another_space(ptr addrspace(1) %p, ptr addrspace(3) %q, ptr %flat) {
  store i32 1, ptr addrspace(1) %p
  %a = load i32, ptr addrspace(3) %q
  store i32 2, ptr addrspace(1) %p
  %b = load i32, ptr %flat
  store i32 3, ptr addrspace(1) %p
  %r = add i32 %a, %b
  ret i32 %r
}

define void @private_slot() {
  %slot = alloca i32, addrspace(5)
  store i32 1, ptr addrspace(5) %slot
  call void @llvm.amdgcn.s.barrier()
  ret void
}
