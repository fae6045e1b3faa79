; ARGS: -passes=print<uniformity> -disable-output -mcpu=gfx900
; ARGS: -passes=print<uniformity> -disable-output -mcpu=gfx1250
target triple = "amdgcn-amd-amdhsa"

; CASE: registers
define amdgpu_kernel void @registers(ptr addrspace(5) %private) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %lane)
  %scalar = call i32 asm "", "=s,v"(i32 %lane)
  %both = call { i32, i32 } asm "", "=v,={s4}"()
  %v = extractvalue { i32, i32 } %both, 0
  %s = extractvalue { i32, i32 } %both, 1
  %vcc = call i64 @llvm.read_register.i64(metadata !{!"vcc"})
  %v0 = call i32 @llvm.read_register.i32(metadata !{!"v0"})
  %flat = addrspacecast ptr addrspace(5) %private to ptr
  ret void
}

; CASE: a known work-group size
define amdgpu_kernel void @rows() !reqd_work_group_size !{i32 32, i32 4, i32 1} {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %by32 = lshr i32 %x, 5
  %by64 = and i32 %x, -64
  ret void
}
define amdgpu_kernel void @one_lane() "amdgpu-flat-work-group-size"="1,1" {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  ret void
}
