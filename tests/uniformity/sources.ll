; ARGS: -passes=print<uniformity> -disable-output -mtriple=amdgcn-amd-amdhsa
; ARGS: -passes=print<uniformity> -disable-output -mtriple=nvptx64-nvidia-cuda
; ARGS: -passes=print<uniformity> -disable-output -mtriple=spirv64-unknown-unknown
; UNORDERED

; CASE: arguments
define void @function(i32 %x, i32 inreg %y) {
  ret void
}
define ptx_kernel void @ptx(i32 %x) {
  ret void
}

; CASE: memory and calls
declare i32 @opaque()
define spir_kernel void @memory(ptr %flat, ptr addrspace(1) %global) {
  %a = load i32, ptr %flat, !first !{i32 1}
  %b = load i32, ptr addrspace(1) null
  %c = atomicrmw add ptr addrspace(1) null, i32 1 monotonic
  %d = call i32 @opaque()
  %e = call i32 @llvm.smax.i32(i32 %b, i32 0)
  ret void
}
define spir_kernel void @numbers_its_own_metadata(ptr %flat) {
  %a = load i32, ptr %flat, !second !{i32 2}
  ret void
}
