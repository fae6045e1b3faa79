; ARGS: -passes=simplifycfg -mtriple=amdgcn-amd-amdhsa
; CASE: a constant branch, an empty block and two returns
declare void @work(i32)
define i32 @folds(i1 %c) {
entry:
  br i1 false, label %dead, label %empty
dead:
  call void @work(i32 0)
  br label %empty
empty:
  br i1 %c, label %early, label %late
early:
  ret i32 1
late:
  call void @work(i32 1)
  ret i32 2
}

; CASE: cheap sides become selects
define i32 @diamond(i1 %c, i32 %x) {
entry:
  br i1 %c, label %yes, label %no
yes:
  %a = add i32 %x, 1
  br label %join
no:
  %b = shl i32 %x, 2
  br label %join
join:
  %r = phi i32 [ %a, %yes ], [ %b, %no ]
  ret i32 %r
}

; CASE: two tests with one target
declare void @work(i32)
define void @both(i32 %x, i32 %y) {
entry:
  %first = icmp sgt i32 %x, 0
  br i1 %first, label %next, label %exit
next:
  %second = icmp slt i32 %y, 9
  br i1 %second, label %body, label %exit
body:
  call void @work(i32 %x)
  br label %exit
exit:
  ret void
}

; CASE: an edge that settles a branch is threaded, unless that would copy a convergent call
declare void @work(i32)
declare void @barrier() convergent
define void @threads(i1 %c, i1 %d) {
entry:
  br i1 %c, label %side, label %test
side:
  call void @work(i32 0)
  br label %test
test:
  %known = phi i1 [ true, %side ], [ %d, %entry ]
  call void @work(i32 1)
  br i1 %known, label %again, label %exit
again:
  call void @barrier()
  br i1 %d, label %last, label %exit
last:
  call void @work(i32 2)
  br label %exit
exit:
  ret void
}

; CASE: the way to undefined behaviour becomes an assumption
define i32 @assumes(i1 %c, i32 %x) {
entry:
  br i1 %c, label %trap, label %exit
trap:
  %unused = add i32 %x, 1
  unreachable
exit:
  ret i32 %x
}
