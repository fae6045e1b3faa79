; The signatures of intrinsics, and the rules of single ones.
; ARGS:

; CASE: wrong argument type
; EXPECT: argument 1 has the wrong type
declare i32 @llvm.ctpop.i32(i64)
define void @f() {
  call i32 @llvm.ctpop.i32(i64 0)
  ret void
}

; CASE: wrong declaration that nothing calls
declare i32 @llvm.ctpop.i32(i64)

; CASE: variable immarg
; EXPECT: argument 2 is 'immarg'
define void @f(i1 %c) {
  call i32 @llvm.ctlz.i32(i32 0, i1 %c)
  ret void
}

; CASE: immarg out of range
; EXPECT: at least 24 and less than 257
define void @f() {
  call void @llvm.nvvm.setmaxnreg.inc.sync.aligned.u32(i32 16)
  ret void
}

; CASE: odd register count
; EXPECT: multiple of 8
define void @f() {
  call void @llvm.nvvm.setmaxnreg.inc.sync.aligned.u32(i32 25)
  ret void
}

; CASE: lifetime of a parameter
; EXPECT: 'alloca' itself
define void @f(ptr %p) {
  call void @llvm.lifetime.start.p0(ptr %p)
  ret void
}

; CASE: prefetch of LDS
; EXPECT: flat, global or constant
define void @f() {
  call void @llvm.amdgcn.s.prefetch.data.p3(ptr addrspace(3) null, i32 0)
  ret void
}

; CASE: chain that goes on
; EXPECT: 'unreachable' must follow
define amdgpu_cs void @f() {
  call void (ptr, i32, i32, i32, i32, ...) @llvm.amdgcn.cs.chain.p0.i32.i32.i32(ptr null, i32 0, i32 inreg 0, i32 0, i32 0)
  ret void
}

; CASE: matrix too short for its format
; EXPECT: <8 x i32>
define void @f(<4 x i32> %m) {
  call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4.v4i32.v4i32(<4 x i32> %m, <4 x i32> %m, <4 x float> poison, i32 0, i32 4, i32 0, i32 0, i32 0, i32 0)
  ret void
}

; CASE: unknown assumption
; EXPECT: "sunny" needs the name of an attribute
define void @f() {
  call void @llvm.assume(i1 true) [ "sunny"() ]
  ret void
}

; CASE: unknown rounding
; EXPECT: rounding mode
define void @f() {
  call float @llvm.experimental.constrained.sqrt.f32(float 1.0, metadata !"round.about", metadata !"fpexcept.strict")
  ret void
}

; CASE: part past the end
; EXPECT: runs past the end
define void @f() {
  call <2 x i8> @llvm.vector.extract.v2i8.v4i8(<4 x i8> poison, i64 4)
  ret void
}

; CASE: matrix of another shape
; EXPECT: 3 by 2 matrix
define void @f() {
  call <4 x i8> @llvm.matrix.transpose.v4i8(<4 x i8> poison, i32 3, i32 2)
  ret void
}

; CASE: va_start with fixed parameters
; EXPECT: variadic
define void @f() {
  call void @llvm.va_start.p0(ptr null)
  ret void
}

; CASE: root without a collector
; EXPECT: name a 'gc'
define void @f() {
  %a = alloca ptr
  call void @llvm.gcroot(ptr %a, ptr null)
  ret void
}

; CASE: statepoint with too few arguments
; EXPECT: do not fit the callee
define void @f() gc "statepoint-example" {
  call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (i8)) null, i32 0, i32 0, i32 0, i32 0)
  ret void
}
