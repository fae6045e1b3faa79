; A table that is only read through checked loads keeps just the slots that they name.
; ARGS: -passes=globaldce
; ARGS: -passes=globaldce -enable-vfe=false
; ARGS: -passes=globaldce<vfe-linkage-unit-visibility>
@local = internal constant [2 x ptr] [ptr @called, ptr @uncalled], !type !{i64 0, !"A"}, !vcall_visibility !{i64 2}
@linked = internal constant { i32 } {
  i32 trunc (i64 sub (i64 ptrtoint (ptr @distant to i64), i64 ptrtoint (ptr @linked to i64)) to i32)
}, !type !{i64 0, !"B"}, !vcall_visibility !{i64 1}

define internal void @called() {
  ret void
}

define internal void @uncalled() {
  ret void
}

define internal void @distant() {
  ret void
}

define ptr @main() {
  %slot = call { ptr, i1 } @llvm.type.checked.load(ptr @local, i32 0, metadata !"A")
  ret ptr @linked
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"Virtual Function Elim", i32 1}
