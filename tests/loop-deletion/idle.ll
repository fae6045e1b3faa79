; ARGS: -passes=loop-deletion -pass-remarks=loop-delete
target triple = "amdgcn-amd-amdhsa"

; CASE: a counted loop that does nothing
define i32 @f(i32 %n, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %twice = shl i32 %x, 1
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %twice
}

; CASE: a barrier is an effect
define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.amdgcn.s.barrier()
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CASE: a wait goes only if it must end
define void @may_spin(ptr addrspace(3) %p) {
entry:
  br label %loop
loop:
  %busy = load i1, ptr addrspace(3) %p
  br i1 %busy, label %loop, label %exit
exit:
  ret void
}

define void @must_end(ptr addrspace(3) %p) mustprogress {
entry:
  br label %loop
loop:
  %busy = load i1, ptr addrspace(3) %p
  br i1 %busy, label %loop, label %exit
exit:
  ret void
}

; CASE: the first trip is the last
define void @f(ptr addrspace(1) %p, i32 %x) {
entry:
  br label %loop
loop:
  %flag = phi i32 [ 0, %entry ], [ %x, %loop ]
  store i32 %flag, ptr addrspace(1) %p
  %more = icmp ne i32 %flag, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
