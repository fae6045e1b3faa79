; Uniform branches around a divergent one.
; ARGS: -passes=structurizecfg<skip-uniform-regions>
; ARGS: -passes=structurizecfg<skip-uniform-regions> -structurizecfg-relaxed-uniform-regions=false
; ARGS: -passes=structurizecfg<skip-uniform-regions> -structurizecfg-skip-uniform-regions=false
; ARGS: -passes=structurizecfg<skip-everything>
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(i1 %mode, ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %lane, 0
  br i1 %mode, label %outer, label %other
outer:
  br i1 %first, label %join, label %inner
inner:
  store i32 1, ptr addrspace(1) %out
  br label %join
other:
  store i32 2, ptr addrspace(1) %out
  br label %join
join:
  br i1 %mode, label %end, label %last
last:
  br label %end
end:
  ret void
}
