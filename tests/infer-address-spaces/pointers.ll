; ARGS: -passes=infer-address-spaces -mtriple=amdgcn-amd-amdhsa
; ARGS: -passes=infer-address-spaces -mtriple=nvptx64-nvidia-cuda
; ARGS: -passes=infer-address-spaces -assume-default-is-flat-addrspace

; CASE: through a loop, a select and a comparison
declare void @escape(ptr)
define void @walk(ptr addrspace(3) %shared, ptr addrspace(1) %global, i1 %c) {
entry:
  %start = addrspacecast ptr addrspace(3) %shared to ptr
  %far = addrspacecast ptr addrspace(1) %global to ptr
  br label %head
head:
  %p = phi ptr [ %start, %entry ], [ %next, %head ]
  %next = getelementptr inbounds nuw i32, ptr %p, i64 1
  %maybe = select i1 %c, ptr %p, ptr null
  %mixed = select i1 %c, ptr %p, ptr %far
  store i32 0, ptr %maybe
  store i32 1, ptr %mixed
  store volatile i32 2, ptr %p
  call void @escape(ptr %next)
  %more = icmp ne ptr %next, %start
  br i1 %more, label %head, label %end
end:
  ret void
}

; CASE: constants
@table = addrspace(3) global [8 x i32] poison
define i32 @constants(i64 %i) {
  %a = load i32, ptr getelementptr (i32, ptr addrspacecast (ptr addrspace(3) @table to ptr), i64 2)
  %p = getelementptr i32, ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(3) @table to ptr), i64 4), i64 %i
  %b = atomicrmw add ptr %p, i32 %a monotonic
  ret i32 %b
}

; CASE: intrinsics of every target
define i64 @intrinsics(ptr addrspace(1) %global, ptr %other) {
  %p = addrspacecast ptr addrspace(1) %global to ptr
  tail call void @llvm.memcpy.p0.p0.i64(ptr noundef align 8 %p, ptr align 4 %other, i64 16, i1 false), !noalias !{}
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  %v = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %p, <2 x i1> splat (i1 true), <2 x i32> poison)
  %bits = ptrtoint ptr addrspace(1) %global to i64
  %again = inttoptr i64 %bits to ptr
  %size = call i64 @llvm.objectsize.i64.p0(ptr %again, i1 false, i1 false, i1 false)
  ret i64 %size
}
