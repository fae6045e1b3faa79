; ARGS: -passes=adce
; ARGS: -passes=adce -adce-remove-loops
; ARGS: -passes=adce -adce-remove-control-flow=false
define void @idle(i1 %c, i1 %d) {
  br i1 %c, label %side, label %spin
side:
  br label %spin
spin:
  br i1 %d, label %spin, label %out
out:
  ret void
}

define void @profiled(i64 %x, ptr %data) {
  call void @__llvm_profile_instrument_target(i64 7, ptr %data, i32 0)
  call void @__llvm_profile_instrument_target(i64 %x, ptr %data, i32 0)
  ret void
}

declare void @__llvm_profile_instrument_target(i64, ptr, i32)
