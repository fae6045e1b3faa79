; Phis are split or packed to fit registers, and narrow constant loads take a whole word.
; ARGS: -passes=amdgpu-codegenprepare -mcpu=gfx900
; ARGS: -passes=amdgpu-late-codegenprepare -mcpu=gfx900
target triple = "amdgcn-amd-amdhsa"

define void @bytes(ptr %p, i8 %x, i1 %c) {
entry:
  %loaded = load <6 x i8>, ptr %p
  br i1 %c, label %change, label %join

change:
  %changed = insertelement <6 x i8> zeroinitializer, i8 %x, i32 1
  br label %join

join:
  %either = phi <6 x i8> [ %loaded, %entry ], [ %changed, %change ]
  store <6 x i8> %either, ptr %p
  ret void
}

define amdgpu_kernel void @constants(ptr addrspace(4) align 4 %table, ptr addrspace(1) %out) {
  %slot = alloca i8, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  %at = getelementptr i8, ptr addrspace(4) %table, i64 6
  %byte = load i8, ptr addrspace(4) %at, align 1
  store volatile i8 %byte, ptr %flat
  ret void
}
