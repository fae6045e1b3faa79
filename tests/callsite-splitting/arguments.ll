; ARGS: -passes=callsite-splitting -preserve-ll-uselistorder
define i32 @callee(ptr %p, i32 %x) {
  ret i32 %x
}
define i32 @meeting(ptr %p, i32 %x) convergent {
  ret i32 %x
}

; CASE: each way knows something
define i32 @f(ptr %p, i32 %x) {
entry:
  %null = icmp eq ptr %p, null
  br i1 %null, label %call, label %other
other:
  %one = icmp eq i32 %x, 1
  br i1 %one, label %call, label %end
call:
  %next = add i32 %x, 1
  %got = call i32 @callee(ptr %p, i32 %x)
  %sum = add i32 %got, %next
  ret i32 %sum
end:
  ret i32 0
}

; CASE: a phi of constants
define i32 @f(ptr %p, i32 %y) {
entry:
  %c = icmp ult i32 %y, 3
  br i1 %c, label %call, label %other
other:
  br label %call
call:
  %x = phi i32 [ 1, %entry ], [ 2, %other ]
  %got = musttail call i32 @callee(ptr %p, i32 %x)
  ret i32 %got
}

; CASE: a convergent call is not split
define i32 @f(ptr %p, i1 %c) convergent {
entry:
  br i1 %c, label %call, label %other
other:
  br label %call
call:
  %x = phi i32 [ 1, %entry ], [ 2, %other ]
  %got = call i32 @meeting(ptr %p, i32 %x)
  ret i32 %got
}

; CASE: a barrier before the call is copied with it
; EXPECT: callsite-splitting miscompiles this, as LLVM 22 does
declare void @barrier() convergent
define i32 @f(ptr %p, i32 %x) convergent {
entry:
  %one = icmp eq i32 %x, 1
  br i1 %one, label %call, label %other
other:
  store i32 %x, ptr %p
  br label %call
call:
  call void @barrier()
  %got = call i32 @callee(ptr %p, i32 %x)
  ret i32 %got
}
