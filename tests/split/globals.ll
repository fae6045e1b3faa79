; Local variables become hidden externals defined in the first file, or are copied where used; unnamed ones get a name.
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 3 -amdgpu-module-splitting-print-partition-summaries=-
; ARGS: split -mtriple=amdgcn-amd-amdhsa -j 3 -amdgpu-module-splitting-no-externalize-globals
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@counter = internal addrspace(1) global i32 5
@weights = private unnamed_addr addrspace(4) constant [2 x i32] [i32 3, i32 4]
@0 = internal addrspace(1) global i32 1
@1 = internal addrspace(1) global i32 2
@unused = internal addrspace(1) global i32 9
@public = addrspace(1) global i32 7
@imported = external addrspace(1) global i32
@tile = internal addrspace(3) global [8 x i32] poison

define amdgpu_kernel void @count(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  store i32 1, ptr addrspace(1) @counter
  store i32 1, ptr addrspace(1) @0
  ret void
}

define amdgpu_kernel void @weigh(ptr addrspace(1) %p) {
  %v = load i32, ptr addrspace(4) @weights
  store i32 %v, ptr addrspace(1) @public
  store i32 %v, ptr addrspace(1) @counter
  ret void
}

define amdgpu_kernel void @stage(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(3) @tile
  store i32 2, ptr addrspace(1) @1
  ret void
}
