; Loops that fill or copy memory become one call, but not on a GPU that has no C library.
; ARGS: -passes=loop-mssa(loop-idiom) -pass-remarks=loop-idiom -pass-remarks-missed=loop-idiom
; ARGS: -passes=loop-idiom -mtriple=amdgcn-amd-amdhsa
; ARGS: -passes=loop-idiom -mtriple=nvptx64-nvidia-cuda

define void @pairs(ptr addrspace(1) %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %a = getelementptr inbounds { i32, i32 }, ptr addrspace(1) %p, i64 %i, i32 0
  %b = getelementptr inbounds { i32, i32 }, ptr addrspace(1) %p, i64 %i, i32 1
  store i32 -1, ptr addrspace(1) %b
  store i32 -1, ptr addrspace(1) %a
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @downwards(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %at = sub nsw i64 %n, %i
  %a = getelementptr inbounds i16, ptr %from, i64 %at
  %b = getelementptr inbounds i16, ptr %to, i64 %at
  %v = load i16, ptr %a
  store i16 %v, ptr %b
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @reads_ahead(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %a = getelementptr inbounds i8, ptr %p, i64 %next
  %b = getelementptr inbounds i8, ptr %p, i64 %i
  %v = load i8, ptr %a
  store i8 %v, ptr %b
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @reads_behind(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %a = getelementptr inbounds i8, ptr %p, i64 %i
  %b = getelementptr inbounds i8, ptr %p, i64 %next
  %v = load i8, ptr %a
  store i8 %v, ptr %b
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @rows(ptr noalias %to, ptr noalias %from, ptr noalias %blank, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %a = getelementptr inbounds [12 x i8], ptr %from, i64 %i
  %b = getelementptr inbounds [12 x i8], ptr %to, i64 %i
  %c = getelementptr inbounds [12 x i8], ptr %blank, i64 %i
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %b, ptr %a, i64 8, i1 false)
  call void @llvm.memset.p0.i64(ptr align 2 %c, i8 7, i64 12, i1 false)
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @fenced(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %a
  fence release
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
