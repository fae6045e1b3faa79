; ARGS: -passes=amdgpu-attributor
; ARGS: -passes=amdgpu-attributor<closed-world>
; ARGS: -passes=amdgpu-attributor<closed-world> -amdgpu-indirect-call-specialization-threshold=1
target triple = "amdgcn-amd-amdhsa"

define i32 @row() {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  ret i32 %y
}
define float @half() {
  ret float 0.5
}
define i32 @either(i1 %c) {
  %callee = select i1 %c, ptr @row, ptr @half
  %r = call i32 %callee()
  ret i32 %r
}
define i32 @maybe(i1 %c, ptr %other) {
  %callee = select i1 %c, ptr @row, ptr %other
  %r = call i32 %callee()
  ret i32 %r
}
define i32 @listed(ptr %callee) {
  %r = call i32 %callee(), !callees !{ptr @row}
  ret i32 %r
}
