; Generic intrinsics whose names or arguments have changed.
; ARGS:
%pair = type { i32, i1 }

declare void @llvm.lifetime.start.p0i8(i64, i8* nocapture)
declare void @llvm.lifetime.end(i64, i8*)
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i32, i1)
declare void @llvm.memset.p0i8.i32(i8*, i8, i32, i32, i1)
declare void @llvm.memmove.p0i8.p0i8.i32(i8*, i8*, i32, i1)
declare i32 @llvm.ctlz.i32(i32)
declare i64 @llvm.objectsize.i64(i8*, i1)
declare i32 @llvm.flt.rounds()
declare i8* @llvm.stacksave()
declare i8* @llvm.thread.pointer()
declare i8* @llvm.aarch64.thread.pointer()
declare i8* @llvm.invariant.group.barrier(i8*)
declare void @llvm.var.annotation(i8*, i8*, i8*, i32)
declare i8* @llvm.ptr.annotation.p0i8(i8*, i8*, i8*, i32)
declare %pair @llvm.sadd.with.overflow.i32(i32, i32)
declare i32 @llvm.experimental.vector.reduce.add.v4i32(<4 x i32>)
declare float @llvm.experimental.vector.reduce.v2.fadd.f32.v4f32(float, <4 x float>)
declare <2 x i32> @llvm.experimental.vector.extract.v2i32.v4i32(<4 x i32>, i64)
declare <4 x i32> @llvm.experimental.vector.splice.v4i32(<4 x i32>, <4 x i32>, i32)
declare <4 x i32> @llvm.experimental.stepvector.v4i32()
declare <4 x i32> @llvm.masked.load.v4i32.p0v4i32(<4 x i32>*, i32, <4 x i1>, <4 x i32>)
declare void @llvm.masked.store.v4i32.p0v4i32(<4 x i32>, <4 x i32>*, i32, <4 x i1>)
declare <4 x i32> @llvm.masked.gather.v4i32(<4 x i32*>, i32, <4 x i1>, <4 x i32>)
declare i1 @llvm.coro.end(i8*, i1)
declare void @llvm.coro.end.async(ptr, i1, ...)
declare void @llvm.stackprotectorcheck(i8**)

define void @memory(i8* %p, i8* %q) {
  %slot = alloca [4 x i32]
  %first = getelementptr [4 x i32], [4 x i32]* %slot, i64 0, i64 0
  %bytes = bitcast i32* %first to i8*
  tail call void @llvm.lifetime.start.p0i8(i64 16, i8* nonnull %bytes) nounwind
  call void @llvm.lifetime.start.p0i8(i64 16, i8* %p)
  tail call void @llvm.memcpy.p0i8.p0i8.i64(i8* nonnull %p, i8* align 2 %q, i64 16, i32 4, i1 false) cold, !note !{}
  call void @llvm.memset.p0i8.i32(i8* align 2 %p, i8 0, i32 16, i32 0, i1 true)
  tail call void @llvm.memmove.p0i8.p0i8.i32(i8* %p, i8* %q, i32 16, i1 false), !note !{}
  %size = call i64 @llvm.objectsize.i64(i8* %p, i1 true)
  %stack = call i8* @llvm.stacksave()
  %thread = tail call i8* @llvm.thread.pointer()
  %arm = tail call i8* @llvm.aarch64.thread.pointer()
  %laundered = call i8* @llvm.invariant.group.barrier(i8* %p)
  call void @llvm.var.annotation(i8* %p, i8* %q, i8* %q, i32 1)
  %annotated = call i8* @llvm.ptr.annotation.p0i8(i8* %p, i8* %q, i8* %q, i32 1)
  call void @llvm.stackprotectorcheck(i8** null)
  call void @llvm.lifetime.end(i64 16, i8* %bytes)
  ret void
}

define i1 @scalars(i32 %x, i8* %frame) {
  %zeros = tail call i32 @llvm.ctlz.i32(i32 %x)
  %mode = call i32 @llvm.flt.rounds()
  %sum = call %pair @llvm.sadd.with.overflow.i32(i32 %zeros, i32 %mode)
  call i1 @llvm.coro.end(i8* %frame, i1 true)
  %overflow = extractvalue %pair %sum, 1
  ret i1 %overflow
}

define void @vectors(<4 x i32> %v, <4 x float> %f, <4 x i1> %mask, <4 x i32>* %p, <4 x i32*> %ps) {
  %sum = call i32 @llvm.experimental.vector.reduce.add.v4i32(<4 x i32> %v)
  %fsum = call fast float @llvm.experimental.vector.reduce.v2.fadd.f32.v4f32(float 0.0, <4 x float> %f)
  %half = call <2 x i32> @llvm.experimental.vector.extract.v2i32.v4i32(<4 x i32> %v, i64 2)
  %left = call <4 x i32> @llvm.experimental.vector.splice.v4i32(<4 x i32> %v, <4 x i32> %v, i32 1)
  %right = call <4 x i32> @llvm.experimental.vector.splice.v4i32(<4 x i32> %v, <4 x i32> %v, i32 -2)
  %steps = call <4 x i32> @llvm.experimental.stepvector.v4i32()
  %loaded = tail call <4 x i32> @llvm.masked.load.v4i32.p0v4i32(<4 x i32>* nonnull %p, i32 8, <4 x i1> %mask, <4 x i32> %v), !note !{}
  call void @llvm.masked.store.v4i32.p0v4i32(<4 x i32> %v, <4 x i32>* %p, i32 1, <4 x i1> %mask)
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32(<4 x i32*> %ps, i32 0, <4 x i1> %mask, <4 x i32> %v)
  ret void
}
