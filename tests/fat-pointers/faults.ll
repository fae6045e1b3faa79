; LLVM's output is wrong for these.
; ARGS: -passes=amdgpu-lower-buffer-fat-pointers
target triple = "amdgcn-amd-amdhsa"

; CASE: weak
; EXPECT: gives poison for whether it succeeded
define i1 @f(ptr addrspace(7) %p) {
  %result = cmpxchg weak ptr addrspace(7) %p, i32 0, i32 1 monotonic monotonic
  %succeeded = extractvalue { i32, i1 } %result, 1
  ret i1 %succeeded
}

; CASE: the second element lies at 16, and is read at 12
; EXPECT: it leaves out the padding
define [2 x <3 x i32>] @f(ptr addrspace(7) %p) {
  %v = load [2 x <3 x i32>], ptr addrspace(7) %p
  ret [2 x <3 x i32>] %v
}

; CASE: the store through %b2 goes to the buffer %a
; EXPECT: the resource of another buffer
define void @f(ptr addrspace(7) %a, ptr addrspace(7) %b, i1 %c) {
entry:
  br label %loop
loop:
  %a1 = phi ptr addrspace(7) [ %a, %entry ], [ %a2, %loop ]
  %b1 = phi ptr addrspace(7) [ %b, %entry ], [ %b2, %loop ]
  %a4 = getelementptr i8, ptr addrspace(7) %a1, i32 4
  %b4 = getelementptr i8, ptr addrspace(7) %b1, i32 4
  %a2 = select i1 %c, ptr addrspace(7) %a1, ptr addrspace(7) %a4
  %b2 = select i1 %c, ptr addrspace(7) %b1, ptr addrspace(7) %b4
  store i32 1, ptr addrspace(7) %b2
  br i1 %c, label %exit, label %loop
exit:
  ret void
}
