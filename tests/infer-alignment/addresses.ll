; ARGS: -passes=infer-alignment -mtriple=amdgcn-amd-amdhsa
@tile = internal addrspace(3) global [64 x float] poison, align 4
@shared = external addrspace(3) global [0 x float], align 4

define void @objects(<4 x float> %v) {
  %slot = alloca [4 x i16], align 2, addrspace(5)
  store i32 0, ptr addrspace(5) %slot, align 2
  store <4 x float> %v, ptr addrspace(3) @tile, align 4
  store <4 x float> %v, ptr addrspace(3) @shared, align 4
  ret void
}

define void @neighbours(ptr addrspace(1) %p, <4 x i1> %mask, <4 x i32> %v) {
entry:
  store i32 0, ptr addrspace(1) %p, align 16
  %at8 = getelementptr i8, ptr addrspace(1) %p, i64 8
  store i32 0, ptr addrspace(1) %at8, align 4
  %at32 = getelementptr i8, ptr addrspace(1) %p, i64 32
  call void @llvm.masked.store.v4i32.p1(<4 x i32> %v, ptr addrspace(1) align 4 %at32, <4 x i1> %mask)
  br label %next
next:
  store i32 1, ptr addrspace(1) %at8, align 4
  ret void
}

define i64 @assumed(ptr %p, ptr align 8 %q) {
  %address = ptrtoint ptr %p to i64
  %low = and i64 %address, 31
  %aligned = icmp eq i64 %low, 0
  call void @llvm.assume(i1 %aligned)
  store i32 0, ptr %p, align 4
  %other = ptrtoint ptr %q to i64
  %none = and i64 %other, 7
  %all = and i64 %other, -8
  %bits = trunc i64 %other to i2
  store i2 %bits, ptr %q
  %sum = add i64 %none, %all
  ret i64 %sum
}
