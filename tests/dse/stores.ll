; Stores that are overwritten, that change nothing, or that nothing reads.
; ARGS: -passes=dse -preserve-ll-uselistorder
; ARGS: -passes=dse -enable-dse-partial-store-merging=false -enable-dse-partial-overwrite-tracking=false
declare void @look(ptr captures(none)) memory(argmem: read) nounwind
declare void @set(ptr initializes((0, 4))) memory(argmem: readwrite) nounwind
declare void @may_throw() memory(none)

define void @on_both_paths(ptr %p, ptr noalias %q, i32 %x, i1 %c) {
entry:
  %y = mul i32 %x, 3
  store i32 %y, ptr %p
  store i32 %x, ptr %q
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  store i32 1, ptr %q
  ret void
right:
  store i64 2, ptr %p
  ret void
}

define void @seen_between(ptr %p) {
  store i32 0, ptr %p
  call void @look(ptr %p)
  store i32 1, ptr %p
  call void @may_throw()
  store i32 2, ptr %p
  ret void
}

define void @in_parts(ptr %p, ptr noalias %q, i16 %x) {
  store i32 -1, ptr %p
  %p2 = getelementptr i8, ptr %p, i64 2
  store i16 %x, ptr %p
  store i16 %x, ptr %p2
  store i32 -1, ptr %q
  %q1 = getelementptr i8, ptr %q, i64 1
  store i8 0, ptr %q1
  ret void
}

define void @cut_short(ptr %p) {
  call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 32, i1 false)
  store i48 1, ptr %p
  %end = getelementptr i8, ptr %p, i64 24
  store i64 2, ptr %end
  ret void
}

define void @unchanged(ptr %p, ptr noalias %q) {
entry:
  %v = load i32, ptr %p
  store i32 0, ptr %q
  store i32 %v, ptr %p
  %is = icmp eq i32 %v, 4
  br i1 %is, label %then, label %end
then:
  store i32 4, ptr %p
  store i32 0, ptr %q
  br label %end
end:
  ret void
}

define void @dying(ptr byval(i32) %copy, ptr %p) {
  %slot = alloca [2 x i32]
  call void @llvm.lifetime.start.p0(ptr %slot)
  store i32 0, ptr %slot
  call void @set(ptr %slot)
  call void @look(ptr %slot)
  store i32 1, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  store i32 1, ptr %copy
  ret void
}

define void @other_trip(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %q = getelementptr i32, ptr %p, i64 %i
  store i32 1, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  store i32 2, ptr %q
  ret void
}
