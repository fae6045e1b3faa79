; Metadata on instructions.
; ARGS:

; CASE: ranges that touch
; EXPECT: neither overlap nor touch
define void @f(ptr %p) {
  %v = load i32, ptr %p, !range !{i32 0, i32 2, i32 2, i32 4}
  ret void
}

; CASE: range that wraps onto the first
; EXPECT: neither overlap nor touch
define void @f(ptr %p) {
  %v = load i32, ptr %p, !range !{i32 0, i32 2, i32 5, i32 1}
  ret void
}

; CASE: ranges apart
define void @f(ptr %p) {
  %v = load i32, ptr %p, !range !{i32 0, i32 2, i32 5, i32 -1}
  ret void
}

; CASE: range of another type
; EXPECT: pairs of integers
define void @f(ptr %p) {
  %v = load i32, ptr %p, !range !{i8 0, i8 2}
  ret void
}

; CASE: nonnull integer
; EXPECT: a load of a pointer
define void @f(ptr %p) {
  %v = load i32, ptr %p, !nonnull !{}
  ret void
}

; CASE: odd alignment
; EXPECT: power of two
define void @f(ptr %p) {
  %v = load ptr, ptr %p, !align !{i64 3}
  ret void
}

; CASE: fpmath as a double
; EXPECT: one positive float
define void @f(ptr %p) {
  %v = load float, ptr %p, !fpmath !{double 2.5}
  ret void
}

; CASE: empty address spaces
; EXPECT: cannot be empty
define void @f(ptr %p) {
  %v = load i32, ptr %p, !noalias.addrspace !{i32 5, i32 5}
  ret void
}

; CASE: scope without a domain
; EXPECT: its domain
define void @f(ptr %p) {
  %v = load i32, ptr %p, !noalias !{!{!"scope"}}
  ret void
}

; CASE: mmra of one string
; EXPECT: pair of strings
define void @f(ptr %p) {
  %v = load i32, ptr %p, !mmra !{!"amdgpu-synchronize-as"}
  ret void
}

; CASE: one weight for two targets
; EXPECT: needs 2 branch weights, not 1
define void @f(i1 %c) {
  br i1 %c, label %a, label %a, !prof !{!"branch_weights", i32 1}
a:
  ret void
}

; CASE: field of a struct
define void @f(ptr %p) {
  %v = load i32, ptr %p, !tbaa !{!3, !2, i64 4}
  ret void
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!"pair", !1, i64 0, !2, i64 4}

; CASE: field of another type
; EXPECT: does not have its access type
define void @f(ptr %p) {
  %v = load i32, ptr %p, !tbaa !{!3, !1, i64 4}
  ret void
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!"pair", !1, i64 0, !2, i64 4}

; CASE: offset inside a scalar
; EXPECT: inside a scalar
define void @f(ptr %p) {
  %v = load i32, ptr %p, !tbaa !{!3, !1, i64 2}
  ret void
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!"pair", !1, i64 0, !2, i64 4}

; CASE: struct as the access type
; EXPECT: must be a scalar type
define void @f(ptr %p) {
  %v = load i32, ptr %p, !tbaa !{!3, !3, i64 0}
  ret void
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!"pair", !1, i64 0, !2, i64 4}
