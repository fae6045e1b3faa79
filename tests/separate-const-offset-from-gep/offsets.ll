; ARGS: -passes=separate-const-offset-from-gep -mtriple=nvptx64-nvidia-cuda
; ARGS: -passes=separate-const-offset-from-gep -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; ARGS: -passes=separate-const-offset-from-gep<lower-gep> -mtriple=nvptx64-nvidia-cuda

; CASE: constants under extensions
define ptr addrspace(3) @f(ptr addrspace(3) %tile, i16 %x, i32 %y) {
  %right = add nsw i16 %x, 1
  %column = sext i16 %right to i32
  %row = or disjoint i32 %y, 2
  %p = getelementptr inbounds [32 x float], ptr addrspace(3) %tile, i32 %row, i32 %column
  ret ptr addrspace(3) %p
}

; CASE: the base has an offset, which AMDGPU cannot add here
define ptr addrspace(3) @f(ptr addrspace(3) %tile, i32 %x) {
  %before = getelementptr inbounds i8, ptr addrspace(3) %tile, i32 -8
  %p = getelementptr inbounds float, ptr addrspace(3) %before, i32 %x
  ret ptr addrspace(3) %p
}
