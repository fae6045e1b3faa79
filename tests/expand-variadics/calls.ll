; ARGS: -passes=expand-variadics -mtriple=nvptx64
; ARGS: -passes=expand-variadics -mtriple=nvptx64 -expand-variadics-override=lowering
; ARGS: -passes=expand-variadics -mtriple=amdgcn-amd-amdhsa -expand-variadics-override=optimize
declare void @log(ptr, ...)
define i32 @first(ptr %list, ...) {
  call void @llvm.va_start(ptr %list)
  %arguments = load ptr, ptr %list
  %first = load i32, ptr %arguments
  call void @llvm.va_copy(ptr %list, ptr %list)
  call void @llvm.va_end(ptr %list)
  ret i32 %first
}
define i32 @caller(ptr %p, ptr %indirect) {
  %n = tail call i32 (ptr, ...) @first(ptr noundef %p, i32 1, i8 2, double 3.0, ptr byval({ i32, i64 }) %p)
  %none = call i32 (ptr, ...) @first(ptr %p)
  call void (ptr, ...) @log(ptr %p, i32 %n)
  call void (...) %indirect(i16 4)
  ret i32 %n
}
