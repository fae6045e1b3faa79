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

; Each switch leaves a dead default behind. The two share a name, which uses up a suffix.
define void @two_dead_defaults(i1 %stop, i32 %x, i32 %y) {
  %or.cond = xor i1 %stop, true
  br label %1

1:
  br i1 %or.cond, label %4, label %2

2:
  switch i32 %x, label %never [ i32 0, label %3
                                i32 4, label %1 ]

3:
  br label %1

4:
  br i1 %stop, label %exit, label %5

5:
  %small = icmp ult i32 %y, 9
  br i1 %small, label %6, label %large

large:
  br label %exit

6:
  switch i32 %x, label %never [ i32 0, label %7
                                i32 5, label %4 ]

7:
  br label %4

exit:
  ret void

never:
  unreachable
}
