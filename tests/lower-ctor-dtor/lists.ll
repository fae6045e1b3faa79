; ARGS: -passes=amdgpu-lower-ctor-dtor -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a
; ARGS: -passes=nvptx-lower-ctor-dtor -mtriple=nvptx64-nvidia-cuda
; ARGS: -nvptx-lower-ctor-dtor -mtriple=nvptx64-nvidia-cuda -nvptx-emit-init-fini-kernel=false -nvptx-lower-global-ctor-dtor-id=own
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @set.up, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @tear.down, ptr null }]

define void @set.up() {
  ret void
}
define void @tear.down() {
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 7, !"frame-pointer", i32 2}
