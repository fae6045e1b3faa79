; ARGS: -passes=drop-unnecessary-assumes
; ARGS: -passes=drop-unnecessary-assumes<drop-deref>
define i32 @conditions(i32 %idle, i32 %used, i32 %summed, i32 %masked) {
  %next = add i32 %idle, 1
  %a = icmp ult i32 %next, 10
  call void @llvm.assume(i1 %a)
  %b = icmp ult i32 %used, 10
  call void @llvm.assume(i1 %b)
  %sum = add i32 %summed, %used
  %c = icmp slt i32 %sum, 10
  call void @llvm.assume(i1 %c)
  %low = and i32 %masked, 3
  %d = icmp eq i32 %low, 0
  call void @llvm.assume(i1 %d)
  %result = xor i32 %used, %masked
  ret i32 %result
}

define ptr @bundles(ptr %idle, ptr %used) {
  call void @llvm.assume(i1 true) ["align"(ptr %idle, i64 8), "nonnull"(ptr %used), "dereferenceable"(ptr %used, i64 4)]
  call void @llvm.assume(i1 true) ["nonnull"(ptr %idle)]
  ret ptr %used
}
