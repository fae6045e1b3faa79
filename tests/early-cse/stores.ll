; ARGS: -passes=early-cse
define i32 @repeated_after_a_load(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 1, ptr %p
  ret i32 %v
}

define i32 @repeated_replaces_the_first(ptr %p, i32 %x) {
  store i32 1, ptr %p
  %y = add i32 %x, 1
  store i32 1, ptr %p
  ret i32 %y
}

define void @what_was_loaded(ptr %p) {
  %v = load i32, ptr %p
  store i32 %v, ptr %p
  ret void
}

define void @volatile_fills(ptr %p) {
  call void @llvm.memset(ptr %p, i8 0, i64 4, i1 true)
  call void @llvm.memset(ptr %p, i8 0, i64 4, i1 true)
  ret void
}

define i32 @ranges_unite(i32 %x) {
  %a = call range(i32 0, 5) i32 @pure(i32 %x)
  %b = call range(i32 3, 9) i32 @pure(i32 %x)
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @relaxation_is_lost(ptr %p) {
  %a = load i32, ptr %p, !mmra !{!"amdgpu-synchronize-as", !"local"}
  %b = load i32, ptr %p
  %r = add i32 %a, %b
  ret i32 %r
}

declare i32 @pure(i32) memory(none) nounwind willreturn
