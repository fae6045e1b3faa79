; ARGS: -passes=called-value-propagation
; ARGS: -passes=called-value-propagation -cvp-max-functions-per-value=2
@chosen = internal global ptr null
declare void @add()
declare void @mul()
declare void @div()
define internal ptr @choose(i1 %c) {
  %f = select i1 %c, ptr @mul, ptr @add
  ret ptr %f
}
define internal void @apply(ptr %f) { call void %f()  ret void }
define void @caller(i1 %c, ptr %unknown) {
  %f = call ptr @choose(i1 %c)
  call void %f()
  store ptr %f, ptr @chosen
  %again = load ptr, ptr @chosen
  call void @apply(ptr %again)
  call void @apply(ptr @div)
  call void %unknown()
  ret void
}
