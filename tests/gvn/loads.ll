; Loads whose value is known, on every path or on all but one.
; ARGS: -passes=gvn -preserve-ll-uselistorder -pass-remarks=gvn -pass-remarks-missed=gvn
; ARGS: -passes=require<memoryssa>,gvn<split-backedge-load-pre>,verify<memoryssa>
; ARGS: -passes=gvn<no-load-pre> -data-layout=E
@table = constant [4 x i16] [i16 1, i16 2, i16 3, i16 4]
declare void @anything()
declare void @may_stop() memory(none)

define half @part_of_a_store(ptr %p, i64 %x) {
  store i64 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 2
  %v = load half, ptr %q
  ret half %v
}

define i24 @filled(ptr %p, i8 %byte) {
  call void @llvm.memset.p0.i64(ptr %p, i8 %byte, i64 16, i1 false)
  %v = load i24, ptr %p
  ret i24 %v
}

define i16 @copied(ptr %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @table, i64 8, i1 false)
  %q = getelementptr i16, ptr %p, i64 2
  %v = load i16, ptr %q
  ret i16 %v
}

define i32 @smaller(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %less = icmp slt i32 %a, %b
  %chosen = select i1 %less, ptr %p, ptr %q
  %v = load i32, ptr %chosen
  ret i32 %v
}

define i32 @stored_on_both(ptr %p, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  br label %end
right:
  store float 2.0, ptr %p
  br label %end
end:
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @stored_on_one(ptr %p, i64 %i, i1 %c) {
entry:
  br i1 %c, label %then, label %end
then:
  store i32 1, ptr %p
  br label %end
end:
  %index = phi i64 [ 0, %then ], [ %i, %entry ]
  %q = getelementptr inbounds i32, ptr %p, i64 %index
  %v = load i32, ptr %q, !range !0
  ret i32 %v
}

define i32 @not_past_a_stop(ptr %p, i1 %c) {
entry:
  br i1 %c, label %then, label %end
then:
  store i32 1, ptr %p
  br label %end
end:
  call void @may_stop()
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @from_the_sibling(ptr %p, i1 %c, i1 %d) {
entry:
  br i1 %c, label %then, label %fork
then:
  store i32 1, ptr %p
  br label %end
fork:
  br i1 %d, label %end, label %sibling
sibling:
  %w = load i32, ptr %p, !range !1, !noundef !2
  ret i32 %w
end:
  %v = load i32, ptr %p, !range !0, !invariant.load !2
  ret i32 %v
}

define void @carried_round(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %here = getelementptr i32, ptr %p, i64 %i
  %v = load i32, ptr %here
  %next = add i64 %i, 1
  %there = getelementptr i32, ptr %p, i64 %next
  %w = add i32 %v, 3
  store i32 %w, ptr %there
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define i32 @rarely_clobbered(ptr %p) nofree nosync {
entry:
  br label %loop
loop:
  %v = load i32, ptr %p
  %rare = icmp eq i32 %v, 9
  br i1 %rare, label %cold, label %latch
cold:
  call void @anything()
  br label %latch
latch:
  %more = icmp ne i32 %v, 0
  br i1 %more, label %loop, label %end
end:
  ret i32 %v
}

!0 = !{i32 0, i32 10}
!1 = !{i32 5, i32 20}
!2 = !{}
