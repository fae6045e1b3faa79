; What a function needs depends on the processor and on the version of the code object.
; ARGS: -passes=amdgpu-attributor -mcpu=gfx803
; ARGS: -passes=amdgpu-attributor -mcpu=gfx803 -amdhsa-code-object-version=4
; ARGS: -passes=amdgpu-attributor -mcpu=gfx1100
target triple = "amdgcn-amd-amdhsa"

; CASE: calls
define void @even(i32 %n) {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  call void @odd(i32 %y)
  ret void
}
define void @odd(i32 %n) {
  call void @llvm.debugtrap()
  call void @even(i32 %n)
  ret void
}
declare void @elsewhere() "amdgpu-no-heap-ptr"
define amdgpu_kernel void @outward() {
  call void @elsewhere()
  ret void
}
define void @sanitised() sanitize_address "amdgpu-no-hostcall-ptr" {
  ret void
}

; CASE: reads
define internal i64 @field(ptr addrspace(4) %base, i64 %offset) {
  %at = getelementptr i8, ptr addrspace(4) %base, i64 %offset
  %value = load i64, ptr addrspace(4) %at
  ret i64 %value
}
define amdgpu_kernel void @heap_or_hostcall(i1 %c) {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %offset = select i1 %c, i64 80, i64 96
  %value = call i64 @field(ptr addrspace(4) %base, i64 %offset)
  ret void
}
define amdgpu_kernel void @by_way_of_the_stack() {
  %slot = alloca ptr addrspace(4), addrspace(5)
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  store ptr addrspace(4) %base, ptr addrspace(5) %slot
  %again = load ptr addrspace(4), ptr addrspace(5) %slot
  %at = getelementptr i8, ptr addrspace(4) %again, i64 104
  %value = load i32, ptr addrspace(4) %at
  ret void
}
define amdgpu_kernel void @escapes(ptr addrspace(1) %out) {
  %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  store ptr addrspace(4) %base, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @casts(ptr addrspace(5) %own) {
  %flat = addrspacecast ptr addrspace(5) %own to ptr
  ret void
}
