; TITLE: Ask why a kernel needs an implicit argument
; VIEW: CFG
; ARGS: -passes=amdgpu-attributor -mcpu=gfx1100
; The kernel gets no "amdgpu-no-hostcall-ptr", so the runtime must set up a
; buffer for it. Select "entry:" to see the calls that are to blame.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @scale(ptr addrspace(1) %data) {
entry:
  %row = call i32 @llvm.amdgcn.workitem.id.y()
  call void @validate(i32 %row)
  store i32 %row, ptr addrspace(1) %data, align 4
  ret void
}

define internal void @validate(i32 %row) {
entry:
  call void @report(i32 %row)
  ret void
}

define internal void @report(i32 %code) {
entry:
  %arguments = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr inbounds i8, ptr addrspace(4) %arguments, i64 80
  %hostcall = load ptr addrspace(1), ptr addrspace(4) %field, align 8
  store i32 %code, ptr addrspace(1) %hostcall, align 4
  ret void
}
