; Sizes that overflow, odd callees, and intrinsics that are not counted as memory accesses.
; ARGS: -passes=kernel-info -pass-remarks=kernel-info -disable-output -mtriple=nvptx64
; ARGS: -passes=kernel-info -pass-remarks=kernel-info -disable-output -mtriple=spirv64
; ARGS: -passes=kernel-info -pass-remarks=kernel-info -disable-output -mtriple=spirv-unknown-vulkan
define void @f(ptr %p, ptr addrspace(4) %q) "omp_target_num_teams"="010" "nvvm.maxntid"="0x10, 2" {
  %overflows = alloca i64, i64 4611686018427387904
  %huge = alloca i8, i64 -1
  call void @llvm.memset.inline.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  call void @llvm.experimental.memset.pattern.p0.i32.i64(ptr %p, i32 0, i64 4, i1 false)
  call void @llvm.pseudoprobe(i64 1, i64 1, i32 0, i64 -1)
  call void undef()
  call void @"two words"()
  store i8 0, ptr addrspace(4) %q
  ret void
}

declare void @"two words"()
