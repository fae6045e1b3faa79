; Rules for vectors whose lanes differ, for addresses, and for intrinsics on constants.
; ARGS: -passes=instsimplify
@g = global [8 x i32] zeroinitializer
@own = internal global i32 0
@table = constant [4 x i32] [i32 3, i32 5, i32 7, i32 11]
declare void @use(...)
declare noalias ptr @fresh()

define <2 x i8> @complements(<2 x i8> %x) {
  %a = add <2 x i8> %x, <i8 3, i8 -9>
  %b = sub <2 x i8> <i8 -4, i8 8>, %x
  %r = xor <2 x i8> %a, %b
  ret <2 x i8> %r
}

define <2 x i8> @not_with_poison(<2 x i8> %x, <2 x i8> %y) {
  %n = xor <2 x i8> %x, <i8 -1, i8 poison>
  %a = or <2 x i8> %n, %y
  %b = and <2 x i8> %x, %y
  %r = xor <2 x i8> %a, %b
  ret <2 x i8> %r
}

define i8 @exact_multiple(i8 %x) {
  %m = mul nsw i8 %x, 6
  %r = udiv exact i8 %m, 6
  ret i8 %r
}

define <2 x i8> @remainder_of_multiples(<2 x i8> %x) {
  %m = mul nuw <2 x i8> %x, <i8 6, i8 9>
  %r = urem <2 x i8> %m, splat (i8 3)
  ret <2 x i8> %r
}

define i1 @sign_of_converted(i8 %x) {
  %f = uitofp i8 %x to float
  %b = bitcast float %f to i32
  %r = icmp slt i32 %b, 0
  ret i1 %r
}

define i1 @grown(i8 %x, i8 %y) {
  %odd = or i8 %y, 1
  %m = mul nuw i8 %x, %odd
  %r = icmp uge i8 %m, %x
  ret i1 %r
}

define <2 x i1> @zeros(<2 x float> %x) {
  %a = call <2 x float> @llvm.fabs(<2 x float> %x)
  %r = fcmp uge <2 x float> %a, <float -0.0, float 0.0>
  ret <2 x i1> %r
}

define i1 @either_picks_first(i1 %p, i1 %q) {
  %any = or i1 %p, %q
  %r = select i1 %any, i1 %p, i1 %q
  ret i1 %r
}

define <2 x i8> @blended(<2 x i8> %x, <2 x i8> %y) {
  %less = icmp ult <2 x i8> %x, %y
  %min = call <2 x i8> @llvm.umin(<2 x i8> %x, <2 x i8> %y)
  %mix = shufflevector <2 x i8> %y, <2 x i8> %min, <2 x i32> <i32 0, i32 3>
  %r = select <2 x i1> %less, <2 x i8> %x, <2 x i8> %mix
  ret <2 x i8> %r
}

define i8 @limit(i8 %x) {
  %above = icmp sgt i8 %x, -128
  %r = select i1 %above, i8 %x, i8 -128
  ret i8 %r
}

define float @equal_without_nan(float %x) {
  %same = fcmp nnan ueq float %x, 4.0
  %half = fmul float %x, 0.5
  %r = select i1 %same, float %half, float 2.0
  ret float %r
}

define i8 @times_one(i8 %x) {
  %both = call {i8, i1} @llvm.umul.with.overflow(i8 %x, i8 1)
  %r = extractvalue {i8, i1} %both, 0
  ret i8 %r
}

define void @addresses(ptr align 16 %p, <4 x i8> %v, <2 x i8> %w, i32 %n) {
  %aligned = call ptr @llvm.ptrmask(ptr %p, i64 -8)
  %inner = getelementptr inbounds i8, ptr %p, i64 12
  %bits = ptrtoint ptr %p to i64
  %back = sub i64 0, %bits
  %offset = getelementptr i8, ptr %inner, i64 %back
  %new = call ptr @fresh()
  %apart = icmp eq ptr %new, @own
  %moved = icmp eq ptr inttoptr (i64 add (i64 ptrtoint (ptr @g to i64), i64 4) to ptr), getelementptr (i8, ptr @g, i64 4)
  %washed = call ptr @llvm.launder.invariant.group(ptr @table)
  %second = getelementptr i8, ptr %washed, i64 4
  %entry = load i32, ptr %second
  %in = call <4 x i8> @llvm.vector.insert(<4 x i8> %v, <2 x i8> %w, i64 0)
  %out = call <2 x i8> @llvm.vector.extract(<4 x i8> %in, i64 0)
  %none = call <2 x i1> @llvm.get.active.lane.mask(i32 %n, i32 0)
  call void (...) @use(ptr %aligned, ptr %offset, i1 %apart, i1 %moved, i32 %entry, <2 x i8> %out, <2 x i1> %none)
  ret void
}

define void @constants() {
  %woven = call <4 x i8> @llvm.vector.interleave2(<2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>)
  %parted = call {<2 x i8>, <2 x i8>} @llvm.vector.deinterleave2(<4 x i8> %woven)
  %high = call <2 x i8> @llvm.vector.extract(<4 x i8> %woven, i64 2)
  %patched = call <4 x i8> @llvm.vector.insert(<4 x i8> %woven, <2 x i8> %high, i64 0)
  %some = call <2 x i32> @llvm.masked.load(ptr align 4 @table, <2 x i1> <i1 false, i1 true>, <2 x i32> splat (i32 9))
  %circle = call {float, float} @llvm.sincos(float 0.5)
  %bits = call i16 @llvm.convert.to.fp16(float 1.5)
  %again = call double @llvm.convert.from.fp16(i16 %bits)
  %pole = call float @llvm.log2(float 0.0)
  %outside = call float @llvm.log10(float -2.0)
  %wide = call fp128 @llvm.canonicalize(fp128 0xL00000000000000004000000000000000)
  %brain = call bfloat @llvm.floor(bfloat 2.5)
  call void (...) @use({<2 x i8>, <2 x i8>} %parted, <4 x i8> %patched, <2 x i32> %some, {float, float} %circle)
  call void (...) @use(double %again, float %pole, float %outside, fp128 %wide, bfloat %brain)
  ret void
}
