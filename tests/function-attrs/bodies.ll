; ARGS: -passes=function-attrs
; ARGS: -passes=function-attrs<skip-non-recursive-function-attrs>
target triple = "amdgcn-amd-amdhsa"

; CASE: memory and arguments
@table = addrspace(4) global i32 1
@counter = addrspace(1) global i32 0
define i32 @reads_constant() {
  %v = load i32, ptr addrspace(4) @table
  ret i32 %v
}
define void @fills(ptr %out, ptr %in, i1 %c) {
  %v = load i32, ptr %in
  store i32 %v, ptr %out
  br i1 %c, label %more, label %done
more:
  %next = getelementptr i8, ptr %out, i64 4
  store i32 0, ptr %next
  br label %done
done:
  %last = getelementptr i8, ptr %out, i64 8
  store i64 0, ptr %last
  ret void
}
define ptr @counts(ptr %p) {
  %old = atomicrmw add ptr addrspace(1) @counter, i32 1 monotonic
  ret ptr %p
}
define i1 @tests(ptr %p) {
  %null = icmp eq ptr %p, null
  ret i1 %null
}

; CASE: only a barrier keeps a function convergent
define void @waits() convergent {
  call void @llvm.amdgcn.s.barrier()
  ret void
}
define void @idles() convergent {
  ret void
}
define void @calls_both() convergent {
  call void @idles()
  call void @waits()
  ret void
}

; CASE: recursion
define i32 @even(ptr %p, i32 %n) {
  %r = call i32 @odd(ptr %p, i32 %n)
  ret i32 %r
}
define i32 @odd(ptr %p, i32 %n) {
  %v = load i32, ptr %p
  %r = call i32 @even(ptr %p, i32 %v)
  ret i32 %r
}
define void @spins() {
entry:
  br label %loop
loop:
  br label %loop
}

; CASE: results
declare noalias nonnull ptr @allocate()
define ptr @wraps() {
  %p = call ptr @allocate()
  ret ptr %p
}
define i32 @seven() {
  ret i32 7
}
define linkonce_odr i32 @replaceable() {
  ret i32 7
}
