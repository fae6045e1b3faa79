; Trip counts, wrap flags and ranges.
; ARGS: -passes=print<scalar-evolution> -disable-output
target triple = "amdgcn-amd-amdhsa"

; CASE: a stride of one group
define void @f(ptr addrspace(1) %p, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %any = icmp ult i32 %id, %n
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ %id, %entry ], [ %next, %loop ]
  %wide = zext i32 %i to i64
  %at = getelementptr inbounds float, ptr addrspace(1) %p, i64 %wide
  store float 0.0, ptr addrspace(1) %at
  %next = add nuw i32 %i, 64
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CASE: a triangle
define i32 @f(i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 1, %entry ], [ %i.next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %j.next = add nsw i32 %j, 1
  %again = icmp slt i32 %j.next, %i
  br i1 %again, label %inner, label %latch
latch:
  %sum.next = add i32 %sum, %i
  %i.next = add nsw i32 %i, 1
  %more = icmp sle i32 %i.next, 10
  br i1 %more, label %outer, label %exit
exit:
  ret i32 %sum.next
}

; CASE: a halving reduction
define void @f() {
entry:
  br label %loop
loop:
  %width = phi i32 [ 32, %entry ], [ %half, %loop ]
  call void @llvm.amdgcn.s.barrier()
  %half = lshr i32 %width, 1
  %more = icmp ne i32 %half, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CASE: a search, with a bound
define i8 @f(ptr %p, i8 %n) {
entry:
  %small = icmp ult i8 %n, 20
  call void @llvm.assume(i1 %small)
  br label %loop
loop:
  %i = phi i8 [ %n, %entry ], [ %next, %latch ]
  %at = getelementptr i8, ptr %p, i8 %i
  %byte = load i8, ptr %at
  %found = icmp eq i8 %byte, 0
  br i1 %found, label %exit, label %latch
latch:
  %next = add i8 %i, -1
  %more = icmp ne i8 %i, 0
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %i
}

; CASE: an odd step that wraps
define i8 @f(i8 %x, i8 %y) {
entry:
  %low = call i8 @llvm.umin.i8(i8 %x, i8 %y)
  %rest = urem i8 %low, 12
  br label %loop
loop:
  %i = phi i8 [ 1, %entry ], [ %next, %loop ]
  %next = add i8 %i, 7
  %more = icmp ne i8 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %rest
}
