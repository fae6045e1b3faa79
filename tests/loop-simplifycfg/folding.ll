; Constant branches are folded and blocks are joined, as long as the loop stays one.
; ARGS: -passes=loop-mssa(loop-simplifycfg) -preserve-ll-uselistorder
; ARGS: -passes=loop-simplifycfg -enable-loop-simplifycfg-term-folding=false
; ARGS: -passes=no-op-module,cgscc(no-op-cgscc),function(no-op-function,no-op-loop)
declare token @llvm.experimental.convergence.anchor()
declare void @barrier() convergent

define i32 @dead_side_and_exit(ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 false, label %dead, label %live
dead:
  store i32 %i, ptr %p
  br i1 %c, label %dead, label %leaving
leaving:
  br i1 %c, label %early, label %latch
live:
  switch i32 2, label %dead [ i32 1, label %latch
                              i32 2, label %latch ]
latch:
  %next = add i32 %i, 1
  store i32 %next, ptr %p
  br i1 %c, label %loop, label %exit
early:
  ret i32 %i
exit:
  ret i32 %next
}

define void @back_edge_stays() {
entry:
  br label %loop
loop:
  br i1 false, label %loop, label %exit
exit:
  ret void
}

define void @leaves_its_parent(ptr %p, i1 %c) {
entry:
  br label %outer
outer:
  %v = load i32, ptr %p
  br label %inner
inner:
  store i32 %v, ptr %p
  br i1 true, label %latch, label %outer
latch:
  br i1 %c, label %inner, label %exit
exit:
  ret void
}

define void @token_is_used_after() convergent {
entry:
  br label %loop
loop:
  %trip = call token @llvm.experimental.convergence.anchor()
  br i1 true, label %loop, label %exit
exit:
  call void @barrier() [ "convergencectrl"(token %trip) ]
  ret void
}
