; ARGS: -passes=always-inline
target triple = "amdgcn-amd-amdhsa"

; CASE: several returns, twice, with clashing names
define internal i32 @clamp(i32 %x) alwaysinline {
entry:
  %low = icmp slt i32 %x, 0
  br i1 %low, label %zero, label %keep
zero:
  ret i32 0
keep:
  ret i32 %x
}

define i32 @f(i32 %a, i32 %b) {
  %first = call i32 @clamp(i32 %a)
  %second = call i32 @clamp(i32 %b)
  %sum = add i32 %first, %second
  ret i32 %sum
}

; CASE: constant arguments prune the copy
define i32 @pick(i32 %mode, i32 %x) alwaysinline {
entry:
  switch i32 %mode, label %join [ i32 1, label %double
                                  i32 2, label %square ]
double:
  %twice = mul i32 %x, %mode
  br label %join
square:
  %squared = mul i32 %x, %x
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ %twice, %double ], [ %squared, %square ]
  ret i32 %r
}

define i32 @f(i32 %x) {
  %a = call i32 @pick(i32 1, i32 %x)
  %b = call i32 @pick(i32 2, i32 %a)
  ret i32 %b
}

; CASE: allocas and byval
declare void @use(ptr addrspace(5))

define internal void @scratch(ptr addrspace(5) byval([4 x i32]) align 8 %in, i32 %n) alwaysinline {
  %fixed = alloca i64, addrspace(5)
  %unused = alloca i8, addrspace(5)
  %sized = alloca i32, i32 %n, addrspace(5)
  call void @use(ptr addrspace(5) %in)
  call void @use(ptr addrspace(5) %fixed)
  call void @use(ptr addrspace(5) %sized)
  ret void
}

define void @f(ptr addrspace(5) %p, i32 %n) {
  call void @scratch(ptr addrspace(5) byval([4 x i32]) align 4 %p, i32 %n)
  ret void
}

; CASE: noalias parameters become scopes
declare void @leak(ptr)
declare void @anything()

define void @move(ptr noalias %to, ptr noalias %from) alwaysinline {
  %v = load i32, ptr %from
  call void @anything()
  call void @leak(ptr %from)
  call void @anything()
  store i32 %v, ptr %to
  ret void
}

define void @f(ptr %a, ptr %b) {
  call void @move(ptr %a, ptr %b)
  call void @move(ptr %b, ptr %a)
  ret void
}

; CASE: attributes pass down and merge
declare ptr @find(ptr)

define ptr @wrapper(ptr %p) alwaysinline nounwind "min-legal-vector-width"="128" {
  %r = tail call ptr @find(ptr %p)
  ret ptr %r
}

define ptr @f(ptr %p) mustprogress "min-legal-vector-width"="32" "no-nans-fp-math"="true" {
  %r = call noundef nonnull ptr @wrapper(ptr readonly align 16 %p)
  ret ptr %r
}

; CASE: what stays
define void @recursive() alwaysinline {
  call void @recursive()
  ret void
}

define internal void @barred() alwaysinline {
  ret void
}

define void @f() {
  call void @recursive()
  call void @barred() noinline
  ret void
}

; CASE: an invoke
declare void @risky()
declare i32 @personality(...)

define internal void @inner() alwaysinline personality ptr @personality {
entry:
  call void @risky()
  invoke void @risky() to label %done unwind label %clean
done:
  ret void
clean:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

define i32 @f() personality ptr @personality {
entry:
  invoke void @inner() to label %fine unwind label %caught
fine:
  ret i32 0
caught:
  %code = phi i32 [ 7, %entry ]
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 %code
}

; CASE: deoptimisation state and profile counts
declare void @safepoint()

define void @inner() alwaysinline !prof !{!"function_entry_count", i64 10} {
  call void @safepoint() [ "deopt"(i32 1), "other"(i32 5) ]
  call void @safepoint(), !prof !{!"branch_weights", i32 10}
  ret void
}

define void @f() {
  call void @inner() [ "deopt"(i32 2) ]
  ret void
}

; CASE: funclets
declare void @risky()
declare i32 @__CxxFrameHandler3(...)

define internal void @inner() alwaysinline personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @risky() to label %done unwind label %clean
clean:
  %pad = cleanuppad within none []
  call void @risky() [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
done:
  ret void
}

define void @f() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @inner() to label %done unwind label %clean
clean:
  %pad = cleanuppad within none []
  call void @inner() [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
done:
  ret void
}
