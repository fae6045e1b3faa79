; Calls in a circle are inlined only so far, and a callee that is no longer needed goes.
; ARGS: -passes=inline -inline-remark-attribute
; ARGS: -passes=inline<only-mandatory>
; ARGS: -passes=inliner-wrapper -pass-remarks=inline
$shared = comdat any
declare void @sink(i32)

define internal void @even(i32 %n) {
  call void @sink(i32 %n)
  call void @odd(i32 %n)
  ret void
}
define internal void @odd(i32 %n) {
  %less = add i32 %n, -1
  call void @even(i32 %less)
  ret void
}
define linkonce_odr i32 @forced() alwaysinline comdat($shared) { ret i32 4 }
define weak i32 @replaceable() { ret i32 5 }

define void @caller() {
  %n = call i32 @forced()
  %m = call i32 @replaceable()
  call void @even(i32 %n)
  ret void
}
