; Dominance, phis, and the operands of instructions.
; ARGS:

; CASE: use before its definition
; EXPECT: '%b' is not defined on every path
define void @f() {
  %a = add i32 %b, 1
  %b = add i32 1, 1
  ret void
}

; CASE: use past a join
; EXPECT: '%a' is not defined on every path
define void @f(i1 %c) {
  br i1 %c, label %then, label %join
then:
  %a = add i32 1, 1
  br label %join
join:
  %b = add i32 %a, 1
  ret void
}

; CASE: own result
; EXPECT: only a phi
define void @f() {
  %a = add i32 %a, 1
  ret void
}

; CASE: anything goes where nothing runs
define void @f() {
  ret void
dead:
  %a = add i32 %a, 1
  ret void
}

; CASE: branch to the entry
; EXPECT: entry block
define void @f() {
entry:
  br label %entry
}

; CASE: phi without an entry
; EXPECT: no entry for an edge from '%then'
define void @f(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi i32 [ 0, %entry ]
  ret void
}

; CASE: phi with a stranger
; EXPECT: entry for '%dead' with no edge
define void @f() {
entry:
  br label %join
dead:
  unreachable
join:
  %p = phi i32 [ 0, %entry ], [ 1, %dead ]
  ret void
}

; CASE: phi of two minds
; EXPECT: two values for '%entry'
define void @f(i1 %c) {
entry:
  br i1 %c, label %join, label %join
join:
  %p = phi i32 [ 0, %entry ], [ 1, %entry ]
  ret void
}

; CASE: late phi
; EXPECT: must come before
define void @f() {
entry:
  br label %next
next:
  %a = add i32 1, 1
  %p = phi i32 [ 0, %entry ]
  ret void
}

; CASE: flat alloca on AMDGPU
; EXPECT: address space 5
target triple = "amdgcn-amd-amdhsa"
define void @f() {
  %a = alloca i32
  ret void
}

; CASE: atomic of three bytes
; EXPECT: 24 bits
define void @f(ptr %p) {
  %a = load atomic i24, ptr %p monotonic, align 4
  ret void
}

; CASE: cmpxchg of floats
; EXPECT: integers or pointers
define void @f(ptr %p) {
  cmpxchg ptr %p, float 0.0, float 1.0 monotonic monotonic
  ret void
}

; CASE: narrow address
; EXPECT: 64 bits
define void @f(ptr %p) {
  %a = ptrtoaddr ptr %p to i32
  ret void
}

; CASE: call of a kernel
; EXPECT: cannot use 'amdgpu_kernel'
define void @f(ptr %p) {
  call amdgpu_kernel void %p()
  ret void
}

; CASE: musttail in the middle
; EXPECT: followed by 'ret'
define void @f() {
  musttail call void @f()
  unreachable
}

; CASE: musttail with another ABI
; EXPECT: agree on 'inreg'
define void @f(i32 %a) {
  musttail call void @f(i32 inreg %a)
  ret void
}

; CASE: two deopt bundles
; EXPECT: one "deopt" bundle
define void @f() {
  call void @f() [ "deopt"(), "deopt"() ]
  ret void
}

; CASE: indirect constraint without a type
; EXPECT: 'elementtype'
define void @f(ptr %p) {
  call void asm "", "=*m"(ptr %p)
  ret void
}

; CASE: swifterror that escapes
; EXPECT: 'swifterror' value
define void @f(ptr swifterror %e, ptr %p) {
  store ptr %e, ptr %p
  ret void
}
