; ARGS: -passes=amdgpu-always-inline
; ARGS: -passes=amdgpu-always-inline -amdgpu-enable-lower-module-lds=false
; ARGS: -passes=amdgpu-always-inline -amdgpu-stress-function-calls
; ARGS: -passes=amdgpu-always-inline -amdgpu-function-calls=false
target triple = "amdgcn-amd-amdhsa"

@region = addrspace(2) global i32 poison
@local = addrspace(3) global i32 poison
@other_name = internal alias void (), ptr @in_local

define void @in_region() noinline {
  store i32 0, ptr addrspace(2) @region
  ret void
}
define void @in_local() {
  store i32 0, ptr addrspace(3) @local
  ret void
}
define void @between() {
  call void @in_region()
  ret void
}
define amdgpu_kernel void @k() {
  call void @between()
  call void @other_name()
  ret void
}
