; ARGS: -passes=gvn
; ARGS: -passes=gvn -basic-aa-separate-storage=false
define i8 @f(ptr %p, ptr %q) {
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr %p, ptr %q) ]
  store i8 0, ptr %p
  store i8 1, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
