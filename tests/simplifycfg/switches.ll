; ARGS: -passes=simplifycfg -mtriple=amdgcn-amd-amdhsa
; ARGS: -passes=simplifycfg<switch-range-to-icmp;hoist-common-insts> -mtriple=amdgcn-amd-amdhsa
declare void @work(i32)

define void @chain(i32 %x) {
entry:
  %one = icmp eq i32 %x, 1
  br i1 %one, label %hit, label %next
next:
  %five = icmp eq i32 %x, 5
  br i1 %five, label %hit, label %exit
hit:
  call void @work(i32 0)
  br label %exit
exit:
  ret void
}

define i32 @picks(i32 %x) {
entry:
  switch i32 %x, label %exit [ i32 10, label %ten
                               i32 20, label %twenty ]
ten:
  br label %exit
twenty:
  br label %exit
exit:
  %r = phi i32 [ 1, %ten ], [ 2, %twenty ], [ 3, %entry ]
  ret i32 %r
}

define void @masked(i32 %x) {
entry:
  %low = and i32 %x, 7
  switch i32 %low, label %other [ i32 2, label %run
                                  i32 3, label %run
                                  i32 4, label %run
                                  i32 8, label %never ]
run:
  call void @work(i32 7)
  call void @work(i32 1)
  br label %exit
never:
  call void @work(i32 2)
  br label %exit
other:
  call void @work(i32 7)
  br label %exit
exit:
  ret void
}
