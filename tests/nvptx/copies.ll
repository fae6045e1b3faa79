; ARGS: -nvptx-lower-aggr-copies
target triple = "nvptx64-nvidia-cuda"

; CASE: loops
define void @f(ptr %to, ptr %from, i8 %n) {
  %bytes = zext i8 %n to i32
  call void @llvm.memcpy(ptr %to, ptr %from, i32 8, i1 false)
  call void @llvm.memmove(ptr align 4 %to, ptr %from, i32 200, i1 false)
  call void @llvm.memmove(ptr %to, ptr %from, i32 %bytes, i1 true)
  call void @llvm.memset(ptr %from, i8 1, i32 %bytes, i1 false)
  %all = load [32 x i32], ptr %from
  store [32 x i32] %all, ptr %to
  ret void
}

; CASE: a move between address spaces is lost
; EXPECT: it drops a memmove
define void @f(ptr %to, ptr addrspace(1) %from) {
  call void @llvm.memmove(ptr %to, ptr addrspace(1) %from, i32 128, i1 false)
  ret void
}

; CASE: the load moves past a store
; EXPECT: it reads the memory only at the store
define void @f(ptr %to, ptr %from) {
  %all = load [32 x i32], ptr %from
  store i32 7, ptr %from
  store [32 x i32] %all, ptr %to
  ret void
}
