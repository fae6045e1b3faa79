; After linking, variable arguments go in a buffer without any flag.
; ARGS: -passes=lto<O2>
target triple = "amdgcn-amd-amdhsa"

define internal i32 @first(i32 %count, ...) noinline {
  %list = alloca ptr, addrspace(5)
  call void @llvm.va_start.p5(ptr addrspace(5) %list)
  %start = load ptr, ptr addrspace(5) %list
  %value = load i32, ptr %start
  call void @llvm.va_end.p5(ptr addrspace(5) %list)
  ret i32 %value
}

define i32 @caller(i32 %x) {
  %value = call i32 (i32, ...) @first(i32 1, i32 %x)
  ret i32 %value
}
