; TITLE: Structurise control flow
; VIEW: CFG
; ARGS: -passes=structurizecfg -mcpu=gfx1100
; A wave runs both sides of a divergent branch, one after the other. Switch
; between Before and After to see the Flow block that puts them in a row.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @stripe(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %is.low = icmp ult i32 %lane, 16
  br i1 %is.low, label %low, label %high

low:
  store i32 1, ptr addrspace(1) %out, align 4
  br label %done

high:
  store i32 2, ptr addrspace(1) %out, align 4
  br label %done

done:
  ret void
}
