; Operands of which only some bits, or some classes, matter.
; ARGS: -passes=instcombine<no-verify-fixpoint>
target datalayout = "n8:16:32:64"

define i32 @bits_1(i32 %x, i32 %y) {
  %ctpop = call i32 @llvm.ctpop(i32 %x)
  %ctpop1 = call i32 @llvm.ctpop(i32 %y)
  %xor = xor i32 %ctpop, %ctpop1
  %and = and i32 %xor, 1
  ret i32 %and
}

define i32 @bits_2(i1 %p, i1 %q) {
  %zext = zext i1 %p to i32
  %sext = sext i1 %q to i32
  %add = add i32 %zext, %sext
  %lshr = lshr i32 %add, 31
  ret i32 %lshr
}

define i32 @bits_3(i32 %x) {
  %add = add i32 %x, 16
  %and = and i32 %add, 31
  ret i32 %and
}

define i32 @bits_4(i32 %x) {
  %sub = sub i32 255, %x
  %and = and i32 %sub, 15
  ret i32 %and
}

define i32 @bits_5(i32 %x) {
  %mul = mul i32 %x, 12
  %and = and i32 %mul, 4
  ret i32 %and
}

define i32 @bits_6(i32 %x) {
  %mul = mul i32 %x, %x
  %and = and i32 %mul, 3
  ret i32 %and
}

define i32 @bits_7(i32 %x) {
  %or = or i32 %x, 3
  %udiv = udiv i32 %or, 12
  ret i32 %udiv
}

define i32 @bits_8(i32 %x) {
  %srem = srem i32 %x, 8
  %and = and i32 %srem, 1
  ret i32 %and
}

define i32 @bits_9(i16 %s, i32 %n) {
  %sext = sext i16 %s to i32
  %shl = shl i32 %sext, %n
  %and = and i32 %shl, 65535
  ret i32 %and
}

define i32 @bits_10(i32 %x, i32 %n) {
  %ashr = ashr i32 %x, %n
  %and = and i32 %ashr, 1
  ret i32 %and
}

define i32 @bits_11(i32 %n) {
  %shl = shl i32 40, %n
  %lshr = lshr i32 %shl, 3
  %or = or i32 %lshr, -536870912
  ret i32 %or
}

define i16 @bits_12(i32 %x) {
  %mul = mul i32 %x, 768
  %lshr = lshr i32 %mul, 8
  %trunc = trunc i32 %lshr to i16
  ret i16 %trunc
}

define i32 @bits_13(i32 %x) {
  %abs = call i32 @llvm.abs(i32 %x, i1 false)
  %and = and i32 %abs, 1
  ret i32 %and
}

define i32 @bits_14(i32 %x) {
  %umax = call i32 @llvm.umax(i32 %x, i32 3)
  %and = and i32 %umax, -4
  ret i32 %and
}

define i32 @bits_15(i32 %x) {
  %not = xor i32 %x, -1
  %ctpop = call i32 @llvm.ctpop(i32 %not)
  %and = and i32 %ctpop, 1
  ret i32 %and
}

define i32 @bits_16(i32 %x) {
  %bswap = call i32 @llvm.bswap(i32 %x)
  %and = and i32 %bswap, 255
  ret i32 %and
}

define i32 @bits_17(i32 %x, i32 %y) {
  %or = or i32 %x, 1
  %fshl = call i32 @llvm.fshl(i32 %or, i32 %y, i32 8)
  %and = and i32 %fshl, 255
  ret i32 %and
}

define nofpclass(inf) float @classes_1(i1 %p, float %f) {
  %select = select i1 %p, float %f, float 0x7FF0000000000000
  ret float %select
}

define nofpclass(nan inf norm sub nzero) float @classes_2(float %f) {
  %fneg = fneg float %f
  ret float %fneg
}

define nofpclass(nan pinf pnorm psub pzero) float @classes_3(float %f, float %g) {
  %copysign = call float @llvm.copysign(float %f, float %g)
  ret float %copysign
}

define nofpclass(pinf) float @classes_4(i1 %p, float %f) {
  %select = select i1 %p, float %f, float 0xFFF0000000000000
  %fabs = call float @llvm.fabs(float %select)
  ret float %fabs
}

define ptr @aligned_offset(ptr align 16 %p) {
  %moved = getelementptr i8, ptr %p, i64 19
  %masked = call ptr @llvm.ptrmask(ptr %moved, i64 -4)
  ret ptr %masked
}
