; ARGS: -passes=amdgpu-promote-alloca-to-vector -mcpu=gfx1100
; ARGS: -passes=amdgpu-promote-alloca-to-vector -amdgpu-promote-alloca-to-vector-limit=128
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @in_a_loop(ptr addrspace(1) %out, i32 %n) {
entry:
  %rare = alloca [4 x ptr addrspace(3)], addrspace(5)
  %sums = alloca [2 x <4 x float>], addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %sums)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %sums, i8 0, i32 32, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr float, ptr addrspace(5) %sums, i32 %i
  store i32 %i, ptr addrspace(5) %cell
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %upper = getelementptr i8, ptr addrspace(5) %sums, i32 16
  call void @llvm.memcpy.p5.p5.i32(ptr addrspace(5) %sums, ptr addrspace(5) %upper, i32 8, i1 false)
  %row = getelementptr <4 x float>, ptr addrspace(5) %sums, i32 %n
  %four = load <4 x float>, ptr addrspace(5) %row, align 16
  store <4 x float> %four, ptr addrspace(5) %rare
  %pair = load <2 x i32>, ptr addrspace(5) %rare
  store <2 x i32> %pair, ptr addrspace(1) %out
  ret void
}
