; Whole default pipelines. The passes that wavepass lacks keep their banners and their numbers.
; ARGS: -O3
; ARGS: -Oz
; ARGS: -O2 -disable-loop-unrolling
; ARGS: -passes=lto-pre-link<O3>
; ARGS: -passes=lto<O3>
; ARGS: -O0 -print-changed -opt-disable=always-inline -disable-output
; ARGS: -O3 -opt-bisect-limit=-1 -disable-output
; ARGS: -O2 -opt-disable=inliner-ml-advisor-release
; ARGS: -passes=lto<O2> -print-changed -filter-passes=none -disable-output
target triple = "amdgcn-amd-amdhsa"

define internal float @square(float %x) {
  %product = fmul float %x, %x
  ret float %product
}

define amdgpu_kernel void @squares(ptr %out, float %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = phi float [ %x, %entry ], [ %squared, %loop ]
  %squared = call float @square(float %value)
  store volatile float %squared, ptr %out
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 3
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
