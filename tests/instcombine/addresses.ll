; Addresses, locals that hold a copy of a constant, and what an access proves about its pointer.
; ARGS: -passes=instcombine
target triple = "amdgcn-amd-amdhsa"

@weights = internal addrspace(4) constant [4 x i32] [i32 2, i32 3, i32 5, i32 8], align 4
@single = constant [1 x i32] [i32 9]

declare void @use(...)

define i32 @copy_of_a_constant(i1 %p, i32 %i, i32 %j) {
  %local = alloca [4 x i32], align 16, addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %local, ptr addrspace(4) @weights, i64 16, i1 false)
  %a = getelementptr i32, ptr addrspace(5) %local, i32 %i
  %b = getelementptr i16, ptr addrspace(5) %local, i32 %j
  %either = select i1 %p, ptr addrspace(5) %a, ptr addrspace(5) %b
  %r = load i32, ptr addrspace(5) %either
  ret i32 %r
}

define i8 @copy_of_an_argument(i1 %p, ptr addrspace(4) byref([4 x ptr]) align 8 %in) {
  %local = alloca [4 x ptr], align 8, addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %local, ptr addrspace(4) %in, i64 32, i1 false)
  %flat = addrspacecast ptr addrspace(5) %local to ptr
  %held = load ptr, ptr addrspace(5) %local
  %either = select i1 %p, ptr %flat, ptr %held
  %r = load i8, ptr %either
  ret i8 %r
}

define void @empty_locals() {
  %a = alloca {}, align 4, addrspace(5)
  %b = alloca [0 x i64], align 8, addrspace(5)
  call void (...) @use(ptr addrspace(5) %a, ptr addrspace(5) %b)
  ret void
}

define i32 @only_element(i64 %i) {
  %at = getelementptr inbounds i32, ptr @single, i64 %i
  %r = load i32, ptr %at
  ret i32 %r
}

define i32 @never_through_null(i1 %p, ptr %q) {
  %maybe = select i1 %p, ptr null, ptr %q
  %r = load i32, ptr %maybe
  ret i32 %r
}

define i16 @after_a_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 3, i64 32, i1 false)
  %at = getelementptr i8, ptr %p, i64 10
  %r = load i16, ptr %at
  ret i16 %r
}

define ptr @addend_joins_the_base(ptr %p, i64 %i) {
  %base = getelementptr i8, ptr %p, i64 12
  %before = add i64 %i, -3
  %r = getelementptr i32, ptr %base, i64 %before
  ret ptr %r
}

define ptr @exact_quotient(ptr %p, i64 %bytes) {
  %count = sdiv exact i64 %bytes, 24
  %r = getelementptr [3 x i32], ptr %p, i64 %count
  ret ptr %r
}

define <2 x ptr> @splat_index(<2 x ptr> %p) {
  %r = getelementptr i32, <2 x ptr> %p, <2 x i32> splat (i32 3)
  ret <2 x ptr> %r
}

define void @plain_atomics(ptr %p) {
  %a = atomicrmw umin ptr %p, i32 0 monotonic
  %b = atomicrmw sub ptr %p, i32 0 acquire
  %c = atomicrmw fsub ptr %p, float 0.0 seq_cst
  %d = atomicrmw volatile and ptr %p, i32 0 monotonic
  call void (...) @use(i32 %a, i32 %b, float %c, i32 %d)
  ret void
}

define void @array_from_lanes(<2 x float> %v, ptr %p) {
  %x = extractelement <2 x float> %v, i32 0
  %y = extractelement <2 x float> %v, i32 1
  %half = insertvalue [2 x float] poison, float %x, 0
  %whole = insertvalue [2 x float] %half, float %y, 1
  store [2 x float] %whole, ptr %p
  ret void
}
