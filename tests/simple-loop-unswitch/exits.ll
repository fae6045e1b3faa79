; A branch that leaves before the loop has done anything moves out, on any target.
; ARGS: -passes=loop-mssa(simple-loop-unswitch) -preserve-ll-uselistorder
; ARGS: -passes=simple-loop-unswitch<nontrivial> -mtriple=amdgcn-amd-amdhsa
declare void @llvm.amdgcn.s.barrier()
declare token @llvm.experimental.convergence.entry()
declare token @llvm.experimental.convergence.loop()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)

define i32 @shared_exit(ptr addrspace(1) %p, i1 %stop, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  br i1 %stop, label %exit, label %body
body:
  %kept = select i1 %stop, i32 1, i32 %i
  store i32 %kept, ptr addrspace(1) %p
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %result = phi i32 [ %n, %loop ], [ %next, %body ]
  ret i32 %result
}

define void @some_terms(ptr %p, i1 %a, i1 noundef %b) {
entry:
  br label %loop
loop:
  %flag = load i1, ptr %p
  %first = select i1 %flag, i1 true, i1 %a
  %any = or i1 %first, %b
  br i1 %any, label %exit, label %body, !prof !{!"branch_weights", i32 1, i32 9}
body:
  store i8 0, ptr %p
  br label %loop
exit:
  ret void
}

define void @cases(ptr %p, i32 %mode) {
entry:
  br label %loop
loop:
  switch i32 %mode, label %exit [ i32 0, label %zero
                                  i32 1, label %other
                                  i32 2, label %loop
                                  i32 3, label %never ], !prof !{!"branch_weights", i32 1, i32 2, i32 3, i32 4, i32 5}
zero:
  store i8 0, ptr %p
  br label %loop
never:
  unreachable
other:
  ret void
exit:
  ret void
}

; The inner loop no longer leads back to the outer one.
define void @leaves_its_parent(ptr %p, i1 %skip) {
entry:
  br label %outer
outer:
  %v = load i32, ptr %p
  br label %inner
inner:
  br i1 %skip, label %outer, label %body
body:
  store i32 %v, ptr %p
  %more = load volatile i1, ptr %p
  br i1 %more, label %inner, label %exit
exit:
  ret void
}

define void @barrier_and_fence_come_first(i1 %stop) convergent {
entry:
  br label %synced
synced:
  call void @llvm.amdgcn.s.barrier()
  br i1 %stop, label %fenced, label %synced
fenced:
  fence syncscope("workgroup") acquire
  br i1 %stop, label %exit, label %fenced
exit:
  ret void
}

define void @token_comes_first(ptr %p, i1 %stop, i32 %x) convergent {
entry:
  %all = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %trip = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %all) ]
  br i1 %stop, label %exit, label %body
body:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x) [ "convergencectrl"(token %trip) ]
  store i32 %first, ptr %p
  br label %loop
exit:
  ret void
}
