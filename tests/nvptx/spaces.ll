; ARGS: -nvptx-lower-alloca
; ARGS: -passes=generic-to-nvvm
; ARGS: -passes=nvptx-tag-invariant-loads
target triple = "nvptx64-nvidia-cuda"
@counts = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@last = global ptr getelementptr inbounds (i8, ptr @counts, i64 12)
define ptx_kernel void @k(ptr addrspace(1) noalias readonly %in, ptr addrspace(1) %out) {
  %slot = alloca i32
  %a = load i32, ptr addrspace(1) %in
  %b = load i32, ptr addrspace(1) %out
  store i32 %a, ptr %slot
  store volatile i32 %b, ptr %slot
  %c = load i32, ptr getelementptr inbounds nuw (i8, ptr @counts, i64 4)
  store i32 %c, ptr addrspace(1) %out
  ret void
}
