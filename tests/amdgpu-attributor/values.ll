; ARGS: -passes=amdgpu-attributor -mcpu=gfx90a
target triple = "amdgcn-amd-amdhsa"

; CASE: spaces
@tile = internal addrspace(3) global [8 x i32] poison
define internal ptr @cell(ptr %base, i64 %index) {
  %at = getelementptr i32, ptr %base, i64 %index
  ret ptr %at
}
define amdgpu_kernel void @k(ptr addrspace(1) %global, i1 %c) {
  %shared = call ptr @cell(ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 2)
  store i32 1, ptr %shared
  %flat = addrspacecast ptr addrspace(1) %global to ptr
  %either = select i1 %c, ptr %flat, ptr %shared
  %old = atomicrmw add ptr %either, i32 1 monotonic
  store volatile i32 %old, ptr %flat
  ret void
}

; CASE: a stored pointer
; EXPECT: for the pointer that it stores
define void @leak(ptr %out) {
  %own = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %own to ptr
  store i32 0, ptr %flat
  store ptr %flat, ptr %out
  ret void
}

; CASE: buffers
define void @aligned(ptr addrspace(1) align 16 %base, ptr addrspace(1) %other) {
  %buffer = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %base, i16 0, i64 64, i32 0)
  store i32 0, ptr addrspace(7) %buffer, align 4
  %word = load i32, ptr addrspace(1) %other, align 8
  %second = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %other, i16 0, i64 64, i32 0)
  store i32 %word, ptr addrspace(7) %second, align 4
  ret void
}
