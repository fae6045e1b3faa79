; A bound that is not a number stops the run.
; ARGS: -passes=kernel-info -pass-remarks=kernel-info -disable-output -mtriple=amdgcn-amd-amdhsa

; CASE: one-of-two
; EXPECT: "amdgpu-flat-work-group-size" needs two integers, but has "64"
define void @f() "amdgpu-flat-work-group-size"="64" {
  ret void
}

; CASE: two-of-three
; EXPECT: needs three integers
define void @f() "amdgpu-max-num-workgroups"="1,2" {
  ret void
}

; CASE: word
; EXPECT: needs an integer
define void @f() "omp_target_thread_limit"="many" {
  ret void
}
