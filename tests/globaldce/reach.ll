; Dead cycles go, a comdat lives or dies whole, and constructors that do nothing are dropped.
; ARGS: -passes=globaldce
$pair = comdat any

@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 1, ptr @idle, ptr null }, { i32, ptr, ptr } { i32 2, ptr @busy, ptr null }]
@table = internal constant [1 x ptr] [ptr getelementptr (i8, ptr @ping, i32 1)]
@tag = linkonce_odr global i8 0, comdat($pair)
@count = internal global i32 0
@unused_alias = internal alias i32, ptr @count

declare void @never_called()

define internal void @idle() {
  ret void
}

define internal void @busy() {
  store i32 1, ptr @count
  call void @member()
  ret void
}

define linkonce_odr void @member() comdat($pair) {
  ret void
}

define internal ptr @ping() {
  call void @never_called()
  ret ptr @table
}

!names = !{!0}
!0 = !{ptr @ping}
