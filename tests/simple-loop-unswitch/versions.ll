; A loop is copied for each outcome of a branch, unless lanes can diverge or it is convergent.
; ARGS: -passes=loop-mssa(simple-loop-unswitch<nontrivial>) -preserve-ll-uselistorder
; ARGS: -passes=simple-loop-unswitch<nontrivial> -mtriple=amdgcn-amd-amdhsa
; ARGS: -passes=simple-loop-unswitch<nontrivial> -mtriple=nvptx64-nvidia-cuda
; ARGS: -passes=simple-loop-unswitch<nontrivial> -unswitch-threshold=5
declare void @work(i32)
declare i1 @more()
declare void @barrier() convergent

define i32 @branch(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @work(i32 %i)
  br i1 %c, label %side, label %latch
side:
  call void @work(i32 1)
  br label %latch
latch:
  %next = add i32 %i, 1
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %next
}

; With one lane there is no divergence.
define amdgpu_kernel void @select_in_one_lane(i1 %c) "amdgpu-flat-work-group-size"="1,1" {
entry:
  br label %loop
loop:
  %which = select i1 %c, i32 1, i32 2
  call void @work(i32 %which)
  br label %loop
}

define amdgpu_kernel void @convergent(i1 %c) convergent "amdgpu-flat-work-group-size"="1,1" {
entry:
  br label %loop
loop:
  call void @barrier()
  %which = select i1 %c, i32 1, i32 2
  call void @work(i32 %which)
  br label %loop
}

define void @switch(i32 %mode) {
entry:
  br label %loop
loop:
  call void @work(i32 0)
  switch i32 %mode, label %loop [ i32 1, label %one
                                  i32 2, label %exit
                                  i32 3, label %one ]
one:
  call void @work(i32 1)
  br label %loop
exit:
  ret void
}

define void @one_term(i1 %c) {
entry:
  br label %loop
loop:
  %sometimes = call i1 @more()
  %both = and i1 %sometimes, %c
  br i1 %both, label %side, label %loop
side:
  call void @work(i32 1)
  br label %loop
}

define void @written_on_one_side(ptr %flag) {
entry:
  br label %loop
loop:
  %v = load i32, ptr %flag
  %is_set = icmp ne i32 %v, 0
  br i1 %is_set, label %latch, label %side
side:
  call void @work(i32 1)
  br label %latch
latch:
  br label %loop
}

define void @two_bounds(ptr %p, i32 %small, i32 %large) {
entry:
  br label %loop
loop:
  %v = load volatile i32, ptr %p
  %fits = icmp ult i32 %v, %small
  br i1 %fits, label %second, label %exit, !prof !{!"branch_weights", i32 100, i32 1}
second:
  %still_fits = icmp ult i32 %v, %large
  br i1 %still_fits, label %latch, label %exit, !prof !{!"branch_weights", i32 100, i32 1}
latch:
  br label %loop
exit:
  ret void
}
