; ARGS: -passes=inferattrs,rpo-function-attrs
; ARGS: -passes=norecurse-lto-inference

; CASE: a kernel at the top, and a convergent declaration, which may synchronise
declare void @pure() memory(none) willreturn
declare void @vote() memory(none) convergent
define internal void @leaf() { call void @pure()  ret void }
define internal void @middle() { call void @leaf()  ret void }
define internal void @looping() { call void @looping()  ret void }
define amdgpu_kernel void @kernel() norecurse {
  call void @middle()
  call void @looping()
  ret void
}

; CASE: a declaration may call back a function that it can name
declare void @unknown()
define internal void @quiet() { ret void }
define internal void @calls_out() { call void @unknown()  ret void }
define void @visible(ptr %f) {
  call void @quiet()
  call void @calls_out()
  ret void
}

; CASE: an indirect call
define internal void @indirect(ptr %f) { call void %f()  ret void }
define void @top(ptr %f) norecurse { call void @indirect(ptr %f)  ret void }
