; Arm's branch protection used to be stated for the whole module.
; ARGS:
target triple = "aarch64-unknown-linux-gnu"

declare void @elsewhere()

define void @plain() {
  ret void
}

define void @opted_out() "branch-target-enforcement"="false" "sign-return-address"="none" {
  ret void
}

!llvm.module.flags = !{!0, !1, !2, !3}
!0 = !{i32 1, !"branch-target-enforcement", i32 1}
!1 = !{i32 8, !"sign-return-address", i32 1}
!2 = !{i32 8, !"sign-return-address-all", i32 0}
!3 = !{i32 8, !"sign-return-address-with-bkey", i32 1}
