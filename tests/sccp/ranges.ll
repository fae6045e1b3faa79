; Constants round loops, ranges below branches, and the edges that they rule out.
; ARGS: -passes=sccp
declare void @use(i64)

define i32 @optimistic(i1 %more) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 1, %entry ], [ %next, %latch ]
  %changed = icmp ne i32 %x, 1
  br i1 %changed, label %never, label %latch
never:
  br label %latch
latch:
  %next = phi i32 [ 2, %never ], [ %x, %loop ]
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

define void @guarded(i32 %x) {
entry:
  %small = icmp ult i32 %x, 64
  br i1 %small, label %inside, label %done
inside:
  %next = add i32 %x, 1
  %wide = sext i32 %next to i64
  call void @use(i64 %wide)
  br label %done
done:
  ret void
}

define i32 @cases(i32 %x) {
entry:
  %bit = and i32 %x, 1
  switch i32 %bit, label %other [ i32 0, label %even
                                  i32 7, label %other
                                  i32 1, label %odd ]
even:
  ret i32 10
odd:
  ret i32 20
other:
  ret i32 30
}
