; Only the kernel and the variable in use stay visible.
; ARGS: -O1 -mtriple=amdgcn-amd-amdhsa -amdgpu-internalize-symbols
; ARGS: -O0 -mtriple=amdgcn-amd-amdhsa -amdgpu-internalize-symbols
@used = addrspace(1) global i32 0
@unused = addrspace(1) global i32 0
define void @helper() noinline {
  store i32 1, ptr addrspace(1) @used
  ret void
}
define void @never_called() {
  ret void
}
define amdgpu_kernel void @k() {
  call void @helper()
  ret void
}
