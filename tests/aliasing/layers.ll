; ARGS: -passes=aa-eval -print-all-alias-modref-info -evaluate-aa-metadata -disable-output -mtriple=amdgcn-amd-amdhsa
; ARGS: -passes=aa-eval -print-no-aliases -evaluate-aa-metadata -disable-output -mtriple=nvptx64-nvidia-cuda
; ARGS: -passes=aa-eval -aa-pipeline=tbaa,scoped-noalias-aa -print-no-aliases -evaluate-aa-metadata -disable-output
; ARGS: -passes=aa-eval -aa-pipeline=unheard-of

; CASE: offsets
define void @f(ptr %p, i64 %i, i32 %narrow) {
  %wide = zext i32 %narrow to i64
  %next = add nsw i64 %i, 1
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  %b = getelementptr inbounds i32, ptr %p, i64 %next
  %field = getelementptr inbounds { i32, i32 }, ptr %p, i64 %wide, i32 1
  %inside = getelementptr i8, ptr %p, i64 2
  store i32 0, ptr %a
  store i32 0, ptr %b
  store i32 0, ptr %field
  store i32 0, ptr %p
  store i8 0, ptr %inside
  ret void
}

; CASE: phis and selects
define void @f(ptr noalias %p, ptr %q, i1 %c) {
entry:
  %either = select i1 %c, ptr %p, ptr %q
  br label %loop
loop:
  %walk = phi ptr [ %p, %entry ], [ %step, %loop ]
  %step = getelementptr i32, ptr %walk, i64 1
  store i32 0, ptr %walk
  store i32 0, ptr %step
  store i32 0, ptr %q
  store i32 0, ptr %either
  br label %loop
}

; CASE: address spaces
define void @f(ptr %flat, ptr addrspace(1) %global, ptr addrspace(3) %shared, ptr addrspace(4) %constant) {
  store i32 0, ptr %flat
  store i32 0, ptr addrspace(1) %global
  store i32 0, ptr addrspace(3) %shared
  %v = load i32, ptr addrspace(4) %constant
  call void @anything()
  ret void
}
declare void @anything()

; CASE: calls
declare void @reads(ptr captures(none)) memory(argmem: read)
declare void @anything()
define void @f(ptr noalias %kept, ptr %other) {
  store i32 0, ptr %kept
  store i32 0, ptr %other
  call void @reads(ptr %kept)
  call void @anything()
  call void @llvm.memset.p0.i64(ptr %other, i8 0, i64 4, i1 false)
  ret void
}

; CASE: metadata
define void @f(ptr %p, ptr %q) {
  %v = load i32, ptr %p, !tbaa !3, !alias.scope !6
  store float 0.0, ptr %q, !tbaa !4
  store i32 0, ptr %q, !tbaa !3, !noalias !6
  store i32 0, ptr %q, !tbaa !3
  ret void
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = distinct !{!5}
!6 = !{!7}
!7 = distinct !{!7, !5}
