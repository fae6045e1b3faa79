; Addresses, forwarding, merged stores, and an alloca that only copies a constant.
; ARGS: -passes=instcombine<no-verify-fixpoint>
; EXPECT: dropped !amdgpu.last.use from load %weight
target triple = "amdgcn-amd-amdhsa"

@weights = private addrspace(4) constant [4 x float] [float 1.0, float 2.0, float 3.0, float 4.0], align 4

define float @addresses(ptr addrspace(1) %rows, i32 %i) {
  %cell = getelementptr inbounds [4 x float], ptr addrspace(1) %rows, i64 2, i32 %i
  %value = load float, ptr addrspace(1) %cell
  ret float %value
}

define i32 @forwarded(ptr addrspace(1) %global, ptr addrspace(3) %local, i32 %x) {
  store i32 %x, ptr addrspace(1) %global
  store i32 0, ptr addrspace(3) %local
  %again = load i32, ptr addrspace(1) %global
  ret i32 %again
}

define i32 @maybe_overwritten(ptr addrspace(1) %global, ptr %flat, i32 %x) {
  store i32 %x, ptr addrspace(1) %global
  store i32 0, ptr %flat
  %again = load i32, ptr addrspace(1) %global
  ret i32 %again
}

define void @merged(i1 %p, ptr addrspace(1) %out) {
entry:
  br i1 %p, label %yes, label %no
yes:
  store i32 1, ptr addrspace(1) %out
  br label %done
no:
  store i32 2, ptr addrspace(1) %out
  br label %done
done:
  ret void
}

define float @copied(i32 %i) {
  %copy = alloca [4 x float], align 4, addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) align 4 %copy, ptr addrspace(4) align 4 @weights, i64 16, i1 false)
  %slot = getelementptr inbounds float, ptr addrspace(5) %copy, i32 %i
  %weight = load float, ptr addrspace(5) %slot, !amdgpu.last.use !{}, !nontemporal !{i32 1}
  ret float %weight
}
