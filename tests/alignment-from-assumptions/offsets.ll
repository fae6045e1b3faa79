; ARGS: -passes=alignment-from-assumptions
define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q, i64 %n) {
entry:
  call void @llvm.assume(i1 true) ["align"(ptr addrspace(1) %p, i64 64), "align"(ptr addrspace(1) %q, i32 32, i32 8)]
  store i32 0, ptr addrspace(1) %p, align 4
  %at8 = getelementptr i8, ptr addrspace(1) %p, i64 8
  %at24 = getelementptr i8, ptr addrspace(1) %q, i64 24
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) align 1 %at8, ptr addrspace(1) align 1 %at24, i64 %n, i1 false)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds float, ptr addrspace(1) %p, i64 %i
  store float 0.0, ptr addrspace(1) %at, align 4
  %next = add nuw i64 %i, 4
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}
