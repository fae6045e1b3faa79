; ARGS: -passes=amdgpu-lower-module-lds
; ARGS: -passes=amdgpu-lower-module-lds,amdgpu-lower-module-lds -amdgpu-lower-module-lds-strategy=table
; ARGS: -amdgpu-lower-module-lds -amdgpu-lower-module-lds-strategy=module -amdgpu-super-align-lds-globals=false
; ARGS: -passes=amdgpu-lower-module-lds -amdgpu-lower-module-lds-strategy=kernel
target triple = "amdgcn-amd-amdhsa"

@all = addrspace(3) global [5 x i32] poison
@some = addrspace(3) global [3 x i8] poison
@one = addrspace(3) global i64 poison
@own = addrspace(3) global i16 poison
@rest = external addrspace(3) global [0 x i64]
@llvm.used = appending global [1 x ptr] [ptr addrspacecast (ptr addrspace(3) @own to ptr)], section "llvm.metadata"

define void @for_all() {
  store i32 0, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @all, i32 8), align 4
  ret void
}
define void @for_some() "amdgpu-no-lds-kernel-id" {
  store i8 0, ptr addrspace(3) @some
  store i64 0, ptr addrspace(3) @rest
  ret void
}
define void @for_one() {
  store i64 0, ptr addrspace(3) @one, align 1
  ret void
}
define amdgpu_kernel void @c() {
  call void @for_all()
  call void @for_some()
  call void @for_one()
  call void @llvm.memcpy.p3.p3.i32(ptr addrspace(3) @own, ptr addrspace(3) @one, i32 2, i1 false)
  ret void
}
define amdgpu_kernel void @b() {
  call void @for_all()
  call void @for_some()
  ret void
}
define amdgpu_kernel void @a() {
  call void @for_all()
  ret void
}
