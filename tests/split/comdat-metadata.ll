; What a body-less copy keeps of linkage, comdat, attributes and metadata; llvm.used and named metadata across files.
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 2
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

$inline_me = comdat any

@llvm.used = appending addrspace(1) global [1 x ptr] [ptr @kept], section "llvm.metadata"

define linkonce_odr hidden void @inline_me(ptr addrspace(1) %p) #0 comdat !note !0 {
  store volatile i32 1, ptr addrspace(1) %p
  ret void
}

define internal void @kept(ptr addrspace(1) %p) {
  ret void
}

define internal void @local(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @one(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  call void @inline_me(ptr addrspace(1) %p)
  ret void
}

define amdgpu_kernel void @two(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store volatile i32 3, ptr addrspace(1) %p
  call void @local(ptr addrspace(1) %p)
  ret void
}

attributes #0 = { noinline nounwind }

!build.tag = !{!1}
!0 = !{!"per-function"}
!1 = !{!"per-module"}
