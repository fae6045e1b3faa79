; Assumptions, masked accesses, fences and what a call says of itself.
; ARGS: -passes=instcombine<no-verify-fixpoint>
declare void @take(ptr)
declare ptr @same(ptr returned)
declare ptr @reserve(i64) allocsize(0)
declare i32 @bits(i32)

define i32 @both_assumed(i32 %x, i1 %p) {
  %small = icmp ult i32 %x, 16
  %both = and i1 %small, %p
  call void @llvm.assume(i1 %both)
  %high = lshr i32 %x, 4
  %choice = select i1 %p, i32 %high, i32 9
  ret i32 %choice
}

define ptr @assumed_non_null(ptr %slot) {
  %found = load ptr, ptr %slot
  %exists = icmp ne ptr %found, null
  call void @llvm.assume(i1 %exists)
  ret ptr %found
}

define <2 x i32> @masked(ptr align 8 dereferenceable(8) %in, ptr %out, <2 x i1> %mask) {
  %read = call <2 x i32> @llvm.masked.load(ptr align 8 %in, <2 x i1> %mask, <2 x i32> zeroinitializer)
  call void @llvm.masked.store(<2 x i32> %read, ptr align 8 %out, <2 x i1> splat (i1 true))
  ret <2 x i32> %read
}

define void @idle_scope(ptr %base) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i8 1, ptr %base, !alias.scope !0
  ret void
}

define i64 @bytes_left() {
  %room = call ptr @reserve(i64 48)
  %inside = getelementptr i8, ptr %room, i64 10
  %left = call i64 @llvm.objectsize(ptr %inside, i1 false, i1 false, i1 false)
  ret i64 %left
}

define void @atomic_elements(ptr %to, ptr %from) {
  call void @llvm.memcpy.element.unordered.atomic(ptr align 8 %to, ptr align 8 %from, i32 8, i32 4)
  call void @llvm.memset.element.unordered.atomic(ptr align 4 %from, i8 7, i32 8, i32 4)
  ret void
}

define void @fences() {
  fence acquire
  fence seq_cst
  ret void
}

define ptr @masked_twice(ptr %base, i64 %mask) {
  %first = call ptr @llvm.ptrmask(ptr %base, i64 %mask)
  %second = call ptr @llvm.ptrmask(ptr %first, i64 -16)
  ret ptr %second
}

define ptr @attributes(i1 %p, ptr %base) nounwind {
  %slot = alloca i32
  call void @take(ptr %slot)
  %maybe = select i1 %p, ptr %base, ptr null
  call void @take(ptr nonnull %maybe) convergent
  %room = call ptr @reserve(i64 48)
  %again = call ptr @same(ptr %room)
  ret ptr %again
}

define float @other_signature(float %f) {
  %result = call float @bits(float %f)
  ret float %result
}

define nonnull ptr @never_null(i1 %p, ptr %base) {
  %maybe = select i1 %p, ptr null, ptr %base
  ret ptr %maybe
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
