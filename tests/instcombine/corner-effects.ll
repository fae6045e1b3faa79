; Ordering, volatility, provenance and convergence tokens outlast the rules.
; ARGS: -passes=instcombine -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
define float @across_acquire(ptr %data, ptr %flag) {
  %a = load float, ptr %data, !tbaa !4
  %seen = load atomic i32, ptr %flag acquire, align 4, !tbaa !3
  %b = load float, ptr %data, !tbaa !4
  %r = fsub float %a, %b
  ret float %r
}
define float @across_release(ptr %data, ptr %flag) {
  %a = load float, ptr %data, !tbaa !4
  store atomic i32 1, ptr %flag release, align 4, !tbaa !3
  %b = load float, ptr %data, !tbaa !4
  %r = fsub float %a, %b
  ret float %r
}
define float @across_ordered_update(ptr %data, ptr %flag) {
  %a = load float, ptr %data, !tbaa !4
  %old = atomicrmw add ptr %flag, i32 1 seq_cst, !tbaa !3
  %b = load float, ptr %data, !tbaa !4
  %r = fsub float %a, %b
  ret float %r
}
define float @across_relaxed_update(ptr %data, ptr %flag) {
  %a = load float, ptr %data, !tbaa !4
  %old = atomicrmw add ptr %flag, i32 1 monotonic, !tbaa !3
  %b = load float, ptr %data, !tbaa !4
  %r = fsub float %a, %b
  ret float %r
}
define float @across_volatile_load(ptr %data, ptr %flag) {
  %a = load float, ptr %data
  %seen = load volatile i32, ptr %flag
  %b = load float, ptr %data
  %r = fsub float %a, %b
  ret float %r
}
define float @constant_across_fence(ptr addrspace(4) %data) {
  %a = load float, ptr addrspace(4) %data
  fence acquire
  %b = load float, ptr addrspace(4) %data
  %r = fsub float %a, %b
  ret float %r
}
define void @volatile_transfers(ptr nonnull %p, ptr %q) {
  call void @llvm.memcpy(ptr align 4 %p, ptr align 4 %q, i64 4, i1 true)
  call void @llvm.memset(ptr align 4 %p, i8 1, i64 4, i1 true)
  call void @llvm.memset(ptr align 4 %p, i8 1, i64 0, i1 true)
  ret void
}
define ptr @equal_pointers(ptr %p, ptr %q) {
  %same = icmp eq ptr %p, %q
  %r = select i1 %same, ptr %p, ptr %q
  ret ptr %r
}
define i32 @read_moves_with_token(i32 %x) convergent {
  %token = call token @llvm.experimental.convergence.entry()
  %sum = add i32 %x, 1
  %r = call i32 @llvm.amdgcn.readfirstlane(i32 %sum) [ "convergencectrl"(token %token) ]
  ret i32 %r
}
define i32 @read_narrows_with_token(<4 x i32> %v) convergent {
  %token = call token @llvm.experimental.convergence.entry()
  %all = call <4 x i32> @llvm.amdgcn.readfirstlane(<4 x i32> %v) [ "convergencectrl"(token %token) ]
  %r = extractelement <4 x i32> %all, i64 1
  ret i32 %r
}
define i32 @callee(i32 %x) convergent {
  ret i32 %x
}
define float @retyped_call_with_token(float %x) convergent {
  %token = call token @llvm.experimental.convergence.entry()
  %r = call float @callee(float %x) convergent [ "convergencectrl"(token %token) ]
  ret float %r
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
