; A local function learns the bounds of all its callers, and what it needs goes up to them.
; ARGS: -passes=amdgpu-attributor -mcpu=gfx942
; ARGS: -passes=amdgpu-attributor -mcpu=gfx1250
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @small() #0 {
  call void @shared()
  call void @own()
  ret void
}
define amdgpu_kernel void @large() #1 {
  call void @shared()
  ret void
}
define internal void @shared() {
  call void asm "", "a,~{a4}"(i64 0)
  ret void
}
define internal void @own() {
  call void @own()
  ret void
}
define internal void @uncalled() {
  call void @shared()
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="32,64" "amdgpu-waves-per-eu"="2" "amdgpu-max-num-workgroups"="9,2,1" "amdgpu-cluster-dims"="2,1,1" "uniform-work-group-size"="true" }
attributes #1 = { "amdgpu-flat-work-group-size"="128,256" "amdgpu-waves-per-eu"="3,4" "amdgpu-max-num-workgroups"="4,5,1" "amdgpu-cluster-dims"="2,2,1" }
