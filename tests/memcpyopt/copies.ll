; Fills and copies that are made, shortened or removed. A GPU gets no new ones for stores.
; ARGS: -passes=memcpyopt -preserve-ll-uselistorder
; ARGS: -passes=memcpyopt -mtriple=nvptx64-nvidia-cuda
@zeros = constant [8 x i32] zeroinitializer
declare void @produce(ptr captures(none)) nounwind
declare void @consume(ptr byval([4 x i32]) align 4)
declare void @look(ptr noalias readonly captures(none)) memory(argmem: read)

define void @stores(ptr %p) {
  store i32 0, ptr %p
  %p8 = getelementptr i8, ptr %p, i64 8
  store i64 0, ptr %p8
  %p4 = getelementptr i8, ptr %p, i64 4
  store float 0.0, ptr %p4
  ret void
}

define void @after_undef(ptr %p) {
  store i64 undef, ptr %p
  %p8 = getelementptr i8, ptr %p, i64 8
  store i64 0, ptr %p8
  ret void
}

define void @aggregate(ptr noalias %p, ptr noalias %q, i64 %i) {
  %v = load [2 x i32], ptr %p
  store i32 0, ptr %p
  %r = getelementptr i32, ptr %q, i64 %i
  store [2 x i32] %v, ptr %r
  ret void
}

define void @through_a_copy(ptr noalias %p, ptr noalias %q, ptr noalias %between) {
  call void @llvm.memcpy.p0.p0.i64(ptr %between, ptr align 8 %p, i64 16, i1 false)
  %half = getelementptr i8, ptr %between, i64 4
  call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %half, i64 8, i1 false)
  ret void
}

define void @of_a_fill(ptr %p, ptr noalias %q, i8 %byte) {
  %slot = alloca [16 x i8]
  call void @llvm.memset.p0.i64(ptr %slot, i8 %byte, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %slot, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr @zeros, i64 32, i1 false)
  ret void
}

define void @around_a_fill(ptr %p, i8 %byte) {
  %slot = alloca [16 x i8]
  %middle = getelementptr i8, ptr %slot, i64 4
  call void @llvm.memset.p0.i64(ptr %middle, i8 %byte, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %p, ptr %slot, i64 16, i1 false)
  ret void
}

define void @over_a_fill(ptr noalias %p, ptr noalias %q, i32 %size) {
  call void @llvm.memset.p0.i32(ptr align 8 %p, i8 1, i32 %size, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 12, i1 false)
  ret void
}

define void @written_directly(ptr noalias writable dereferenceable(16) %p) {
  %slot = alloca [4 x i32], align 4
  call void @produce(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr %slot, i64 16, i1 false)
  ret void
}

define void @one_slot() {
  %first = alloca [4 x i32], align 4
  %second = alloca [4 x i32], align 16
  call void @produce(ptr %first)
  call void @produce(ptr %first)
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %first, i64 16, i1 false)
  call void @produce(ptr %second)
  ret void
}

define void @arguments(ptr noalias %p) {
  %slot = alloca [4 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr align 4 %p, i64 16, i1 false)
  call void @look(ptr %slot)
  call void @consume(ptr byval([4 x i32]) align 4 %slot)
  ret void
}

; Another thread may change the original at the barrier.
define void @barrier(ptr addrspace(3) %p, ptr %q) {
  %slot = alloca [4 x i32]
  call void @llvm.memcpy.p0.p3.i64(ptr %slot, ptr addrspace(3) %p, i64 16, i1 false)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %slot, i64 16, i1 false)
  ret void
}
