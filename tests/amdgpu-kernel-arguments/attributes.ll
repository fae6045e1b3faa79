; ARGS: -passes=amdgpu-lower-kernel-attributes
; ARGS: -passes=amdgpu-lower-kernel-attributes -amdhsa-code-object-version=4
target triple = "amdgcn-amd-amdhsa"

declare void @use(...)
define amdgpu_kernel void @k() "uniform-work-group-size"="true" "amdgpu-max-num-workgroups"="7,1,1" !reqd_work_group_size !{i32 8, i32 4, i32 1} {
  %implicit = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %implicit
  %id = call i32 @llvm.amdgcn.workgroup.id.x()
  %is_whole = icmp ult i32 %id, %count
  %at_height = getelementptr i8, ptr addrspace(4) %implicit, i64 14
  %height = load i16, ptr addrspace(4) %at_height
  %at_rest = getelementptr i8, ptr addrspace(4) %implicit, i64 18
  %rest = load i16, ptr addrspace(4) %at_rest
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %at_width = getelementptr i8, ptr addrspace(4) %packet, i64 4
  %width = load i16, ptr addrspace(4) %at_width
  call void (...) @use(i1 %is_whole, i16 %height, i16 %rest, i16 %width)
  ret void
}
