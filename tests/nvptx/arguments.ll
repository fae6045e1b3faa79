; From sm_70 and PTX 7.7 on, a generic pointer can point at a parameter.
; ARGS: -passes=nvptx-lower-args -mcpu=sm_60
; ARGS: -passes=nvptx-lower-args -mcpu=sm_90
; ARGS: -passes=nvptx-copy-byval-args
; ARGS: -O0 -nvptx-early-byval-copy
target triple = "nvptx64-nvidia-cuda"
%pair = type { i32, ptr }

; CASE: only read
define ptx_kernel void @k(ptr byval(%pair) align 4 %in) {
  %n = load i32, ptr %in
  %field = getelementptr inbounds %pair, ptr %in, i32 0, i32 1
  %out = load ptr, ptr %field, align 4
  store i32 %n, ptr %out
  ret void
}

; CASE: chosen by a select
define ptx_kernel void @k(ptr byval(i32) align 4 %a, ptr byval(i32) align 4 %b, i1 %c, ptr %out) {
  %p = select i1 %c, ptr %a, ptr %b
  %n = load i32, ptr %p
  store i32 %n, ptr %out
  ret void
}

; CASE: passed on
define ptx_kernel void @k(ptr byval(i32) align 4 %own, ptr byval(i32) align 4 "nvvm.grid_constant" %shared, ptr %out) {
  call void @copy(ptr %own, ptr %shared)
  call void @copy(ptr %out, ptr %own)
  ret void
}
define void @copy(ptr %to, ptr %from) {
  %n = load i32, ptr %from
  store i32 %n, ptr %to
  ret void
}
