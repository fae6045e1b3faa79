; What an access to a private array or to LDS adds to the threshold.
; ARGS: -passes=loop-unroll -unroll-allow-partial=false -pass-remarks=loop-unroll -disable-output -unroll-max-iteration-count-to-analyze=0
target triple = "amdgcn-amd-amdhsa"

; CASE: a private array
define void @f(ptr addrspace(1) %p, i32 %n) {
entry:
  %array = alloca [200 x i32], addrspace(5)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(5) %array, i32 %i
  store i32 %i, ptr addrspace(5) %at
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, 200
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CASE: one too large for the registers
define void @f(ptr addrspace(1) %p, i32 %n) {
entry:
  %array = alloca [241 x i32], addrspace(5)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(5) %array, i32 %i
  store i32 %i, ptr addrspace(5) %at
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, 200
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CASE: LDS
define void @f(ptr addrspace(3) %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(3) %p, i32 %i
  store i32 %i, ptr addrspace(3) %at
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, 200
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CASE: LDS asks for a remainder loop
define void @f(ptr addrspace(3) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(3) %p, i32 %i
  store i32 %i, ptr addrspace(3) %at
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CASE: global memory
define void @f(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %i
  store i32 %i, ptr addrspace(1) %at
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, 200
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
