; Without optimisation, an inlined alloca gets no lifetime markers.
; ARGS: -O0
declare void @use(ptr)
define internal void @helper() alwaysinline {
  %slot = alloca i32
  call void @use(ptr %slot)
  ret void
}
define void @caller() {
  call void @helper()
  ret void
}
