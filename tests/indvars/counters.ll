; ARGS: -passes=indvars
; ARGS: -passes=indvars -indvars-widen-indvars=false -replexitval=never

; CASE: a counter is widened where 64 bits cost no more
target datalayout = "n32:64"
define void @f(ptr %p, i32 %n, i32 %offset) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = add nsw i32 %i, %offset
  %wide = sext i32 %index to i64
  %at = getelementptr i32, ptr %p, i64 %wide
  store i32 %i, ptr %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CASE: but not on AMDGPU
target triple = "amdgcn-amd-amdhsa"
define void @f(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  %at = getelementptr i32, ptr addrspace(1) %p, i64 %wide
  %rest = srem i32 %i, 3
  store i32 %rest, ptr addrspace(1) %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CASE: a sum is computed after the loop, and a twin counter goes
define i32 @f(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %twin = phi i32 [ 0, %entry ], [ %twin.next, %loop ]
  %sum = phi i32 [ 5, %entry ], [ %sum.next, %loop ]
  store volatile i32 %twin, ptr %p
  %sum.next = add i32 %sum, 4
  %twin.next = add i32 %twin, 1
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %sum.next
}

; CASE: an exit that cannot come first
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %inside = icmp ult i32 %i, 64
  br i1 %inside, label %latch, label %fault
latch:
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 16
  br i1 %more, label %loop, label %exit
fault:
  unreachable
exit:
  ret void
}

; CASE: a float that counts
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %x = phi float [ -2.0, %entry ], [ %next, %loop ]
  store volatile float %x, ptr %p
  %next = fadd float %x, 1.0
  %more = fcmp ole float %next, 2.0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
