; ARGS: -passes=print<uniformity> -disable-output
target triple = "amdgcn-amd-amdhsa"

; CASE: a join
define amdgpu_kernel void @join(i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %lane, %n
  br i1 %low, label %then, label %end
then:
  br label %end
end:
  %differs = phi i32 [ 0, %entry ], [ 1, %then ]
  %same = phi i32 [ %n, %entry ], [ poison, %then ]
  ret void
}

; CASE: lanes leave a loop on different trips
define amdgpu_kernel void @temporal() {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %lane
  br i1 %more, label %head, label %end
end:
  %after = add i32 %i, 1
  ret void
}

; CASE: lanes enter a cycle at different blocks
define amdgpu_kernel void @irreducible(i32 %n, i1 %more) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %lane, 4
  br i1 %low, label %a, label %b
a:
  %x = add i32 %n, 1
  br label %b
b:
  br i1 %more, label %a, label %end
end:
  ret void
}
