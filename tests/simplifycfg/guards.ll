; What must stay apart, and what need not.
; ARGS: -passes=simplifycfg
; ARGS: -passes=simplifycfg<hoist-common-insts;sink-common-insts;switch-range-to-icmp;switch-to-lookup>
target datalayout = "n32:64"

@own = thread_local global i32 0
@shared = global [4 x i32] zeroinitializer

define i32 @tokens(i32 %x) convergent {
  %outer = call token @llvm.experimental.convergence.entry()
  br label %next
next:
  %inner = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  %r = call i32 @exchange(i32 %x) [ "convergencectrl"(token %inner) ]
  br label %done
done:
  ret i32 %r
}

define void @relaxations(i1 %c) {
  br i1 %c, label %a, label %b
a:
  fence release, !mmra !{!"amdgpu-synchronize-as", !"local"}
  br label %join
b:
  fence release, !mmra !{!"amdgpu-synchronize-as", !"global"}
  br label %join
join:
  ret void
}

define i32 @attributes_and_spaces(i1 %c, ptr %p) {
  br i1 %c, label %a, label %b
a:
  store i32 0, ptr %p, !noalias.addrspace !{i32 3, i32 6}
  %x = call noundef range(i32 0, 4) i32 @any(i32 1)
  br label %join
b:
  store i32 0, ptr %p, !noalias.addrspace !{i32 5, i32 8}
  %y = call range(i32 2, 8) i32 @any(i32 1)
  br label %join
join:
  %r = phi i32 [ %x, %a ], [ %y, %b ]
  ret i32 %r
}

define ptr @thread_local_is_no_table_entry(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 0, label %a  i32 1, label %b  i32 2, label %c ]
a:
  br label %join
b:
  br label %join
c:
  br label %join
join:
  %r = phi ptr [ null, %entry ], [ @own, %a ], [ @shared, %b ], [ getelementptr inbounds (i8, ptr @shared, i64 4), %c ]
  ret ptr %r
}

define swiftcc void @swift_error(i1 %c, ptr swifterror %e, ptr %p) {
  br i1 %c, label %a, label %b
a:
  store ptr null, ptr %p
  br label %join
b:
  store ptr null, ptr %e
  br label %join
join:
  ret void
}

define void @run_that_wraps(i8 %x) {
  switch i8 %x, label %out [ i8 -1, label %in  i8 0, label %in  i8 1, label %in ]
in:
  call i32 @any(i32 0)
  br label %out
out:
  ret void
}

define i32 @assumption_is_dropped(i1 %c, i32 %x) {
entry:
  br i1 %c, label %side, label %join
side:
  %small = icmp ult i32 %x, 9
  call void @llvm.assume(i1 %small)
  %y = add i32 %x, 1
  br label %join
join:
  %r = phi i32 [ %y, %side ], [ 0, %entry ]
  ret i32 %r
}

declare i32 @exchange(i32) convergent
declare i32 @any(i32)
