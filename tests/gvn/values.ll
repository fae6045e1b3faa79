; Equal operations, what branches and assumptions prove, and operations that only some paths have.
; ARGS: -passes=gvn -preserve-ll-uselistorder
; ARGS: -passes=gvn<no-pre>
declare void @use(i32)
declare i32 @look(ptr) memory(argmem: read)

define i32 @commuted(i32 %x, i32 %y) {
  %a = add nsw i32 %x, %y
  %b = add i32 %y, %x
  %c = mul i32 %a, %b
  ret i32 %c
}

define i1 @same_offset(ptr %p, i64 %i) {
  %a = getelementptr inbounds [4 x i32], ptr %p, i64 0, i64 %i
  %b = getelementptr float, ptr %p, i64 %i
  store i32 0, ptr %a
  store i8 0, ptr %b
  %c = icmp eq ptr %a, %b
  ret i1 %c
}

define i32 @checked_sum(i32 %x, i32 %y) {
  %plain = add nsw i32 %x, %y
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %x, i32 %y)
  %sum = extractvalue { i32, i1 } %pair, 0
  %r = mul i32 %plain, %sum
  ret i32 %r
}

define i1 @below_a_branch(i32 %x, i1 %other) {
entry:
  %is = icmp eq i32 %x, 7
  %both = and i1 %is, %other
  br i1 %both, label %yes, label %no
yes:
  call void @use(i32 %x)
  %is_not = icmp ne i32 %x, 7
  ret i1 %is_not
no:
  ret i1 %both
}

define float @zero_has_two_signs(float %x) {
entry:
  %zero = fcmp oeq float %x, 0.0
  br i1 %zero, label %kept, label %next
kept:
  ret float %x
next:
  %two = fcmp oeq float %x, 2.0
  br i1 %two, label %known, label %kept
known:
  ret float %x
}

define i64 @equal_pointers(ptr %p, ptr %q) {
entry:
  %same = icmp eq ptr %p, %q
  br i1 %same, label %yes, label %no
yes:
  store i32 0, ptr %q
  %address = ptrtoint ptr %q to i64
  ret i64 %address
no:
  ret i64 0
}

define i32 @assumed(i32 %x) {
  call void @use(i32 %x)
  %is = icmp eq i32 %x, 3
  call void @llvm.assume(i1 %is)
  %y = add i32 %x, 1
  ret i32 %y
}

define i32 @never_taken(i32 %x) {
entry:
  br i1 false, label %dead, label %end
dead:
  %y = add i32 %x, 1
  br label %end
end:
  %r = phi i32 [ %y, %dead ], [ %x, %entry ]
  ret i32 %r
}

define i32 @on_one_path(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %then, label %end
then:
  %a = mul i32 %y, 5
  call void @use(i32 %a)
  br label %end
end:
  %v = phi i32 [ %y, %then ], [ %x, %entry ]
  %b = mul i32 %v, 5
  ret i32 %b
}

define i32 @reading_calls(ptr noalias %p, ptr %q) {
  %a = call i32 @look(ptr %p)
  store i32 1, ptr %q
  %b = call i32 @look(ptr %p)
  store i32 1, ptr %p
  %c = call i32 @look(ptr %p)
  %ab = add i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}
