; Options and passes that only make LLVM check itself change nothing.
; ARGS: -passes=loop-simplify,verify<domtree>,verify<loops>,verify<cycles>,verify<memoryssa>,verify<regions>,verify<scalar-evolution>,early-cse -verify-dom-info -verify-loop-info -verify-loop-lcssa -verify-memoryssa -verify-scev -earlycse-debug-hash
; ARGS: -mtriple=amdgcn-amd-amdhsa -march=amdgcn -mcpu=gfx900
; ARGS: -march=nvptx64 -mcpu=sm_80
define internal i32 @sum(i32 %n, i1 %c) {
entry:
  br i1 %c, label %outer, label %second
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %outer.end ]
  br label %left
left:
  %j = phi i32 [ 0, %outer ], [ %j.next, %left ]
  %same = add i32 %j, 0
  %j.next = add i32 %same, 1
  %more = icmp slt i32 %j.next, %n
  br i1 %more, label %left, label %0
0:
  br i1 %c, label %0, label %outer.end
outer.end:
  %i.next = add i32 %i, %j.next
  %again = icmp slt i32 %i.next, %n
  br i1 %again, label %outer, label %second
second:
  %total = phi i32 [ 0, %entry ], [ %i.next, %outer.end ], [ %total, %second ]
  br i1 %c, label %second, label %done
done:
  ret i32 %total
}

define i32 @main(i32 %n) {
  %unused = mul i32 %n, 1
  %r = call i32 @sum(i32 %n, i1 true)
  ret i32 %r
}
