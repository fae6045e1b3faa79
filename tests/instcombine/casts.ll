; Casts.
; ARGS: -passes=instcombine<no-verify-fixpoint>
target datalayout = "n8:16:32:64"

declare void @use(...)

define i8 @truncated_1(i8 %a, i8 %b) {
  %zext = zext i8 %a to i32
  %zext1 = zext i8 %b to i32
  %add = add i32 %zext, %zext1
  %trunc = trunc i32 %add to i8
  ret i8 %trunc
}

define i8 @truncated_2(i16 %s, i16 %t) {
  %zext = zext i16 %s to i64
  %zext1 = zext i16 %t to i64
  %add = add i64 %zext, %zext1
  %lshr = lshr i64 %add, 4
  %trunc = trunc i64 %lshr to i8
  ret i8 %trunc
}

define i1 @truncated_3(i32 %x) {
  %lshr = lshr i32 %x, 3
  %trunc = trunc i32 %lshr to i1
  ret i1 %trunc
}

define i1 @truncated_4(i32 %n) {
  %shl = shl i32 5, %n
  %trunc = trunc i32 %shl to i1
  ret i1 %trunc
}

define i1 @truncated_5(i32 %x, i32 %y) {
  %xor = xor i32 %x, %y
  %trunc = trunc nuw i32 %xor to i1
  ret i1 %trunc
}

define i1 @truncated_6(i32 %x) {
  %lshr = lshr i32 %x, 3
  %or = or i32 %lshr, %x
  %trunc = trunc i32 %or to i1
  ret i1 %trunc
}

define i8 @truncated_7(i8 %a) {
  %sext = sext i8 %a to i32
  %lshr = lshr i32 %sext, 3
  %trunc = trunc i32 %lshr to i8
  ret i8 %trunc
}

define i8 @truncated_8(i32 %x) {
  %mul = mul i32 %x, 5
  %trunc = trunc i32 %mul to i8
  ret i8 %trunc
}

define i8 @truncated_9(i64 %l) {
  %trunc = trunc i64 %l to i32
  %lshr = lshr i32 %trunc, 3
  %trunc1 = trunc i32 %lshr to i8
  ret i8 %trunc1
}

define i8 @truncated_10(i32 %x) {
  %shl = shl i32 %x, 3
  %trunc = trunc i32 %shl to i8
  ret i8 %trunc
}

define i16 @truncated_11(i16 %s) {
  %zext = zext i16 %s to i32
  %ctlz = call i32 @llvm.ctlz(i32 %zext, i1 false)
  %trunc = trunc i32 %ctlz to i16
  ret i16 %trunc
}

define i8 @truncated_12(i8 %a, i32 %n) {
  %zext = zext i8 %a to i32
  %and = and i32 %n, 7
  %shl = shl i32 %zext, %and
  %neg = sub i32 0, %n
  %and1 = and i32 %neg, 7
  %lshr = lshr i32 %zext, %and1
  %or = or i32 %shl, %lshr
  %trunc = trunc i32 %or to i8
  ret i8 %trunc
}

define i32 @truncated_13(float %f) {
  %fptrunc = fptrunc float %f to half
  %fptoui = fptoui half %fptrunc to i64
  %trunc = trunc i64 %fptoui to i32
  ret i32 %trunc
}

define i32 @extended_1(i32 %x) {
  %slt = icmp slt i32 %x, 0
  %zext = zext i1 %slt to i32
  ret i32 %zext
}

define i32 @extended_2(i32 %x) {
  %and = and i32 %x, 8
  %ne = icmp ne i32 %and, 0
  %zext = zext i1 %ne to i32
  ret i32 %zext
}

define i32 @extended_3(i32 %n, i32 %x) {
  %shl = shl i32 1, %n
  %and = and i32 %shl, %x
  %eq = icmp eq i32 %and, 0
  %zext = zext i1 %eq to i32
  ret i32 %zext
}

define i32 @extended_4(i32 %x) {
  %and = and i32 %x, 8
  %eq = icmp eq i32 %and, 0
  %sext = sext i1 %eq to i32
  ret i32 %sext
}

define i32 @extended_5(i32 %x) {
  %and = and i32 %x, 8
  %ne = icmp ne i32 %and, 0
  %sext = sext i1 %ne to i32
  ret i32 %sext
}

define i32 @extended_6(i64 %l) {
  %lshr = lshr i64 %l, 56
  %trunc = trunc i64 %lshr to i8
  %sext = sext i8 %trunc to i32
  ret i32 %sext
}

define i32 @extended_7(i32 %x) {
  %trunc = trunc i32 %x to i8
  %and = and i8 %trunc, 5
  call void (...) @use(i8 %and)
  %zext = zext i8 %and to i32
  ret i32 %zext
}

define i32 @extended_8(i32 %x) {
  %trunc = trunc i32 %x to i8
  %shl = shl i8 %trunc, 3
  %ashr = ashr i8 %shl, 3
  %sext = sext i8 %ashr to i32
  ret i32 %sext
}

define i32 @extended_9(i32 %x) {
  %trunc = trunc i32 %x to i8
  %ashr = ashr i8 %trunc, 7
  %sext = sext i8 %ashr to i32
  ret i32 %sext
}

define i32 @extended_10(i1 %p) {
  %zext = zext nneg i1 %p to i32
  ret i32 %zext
}

define i32 @float_1(i8 %a) {
  %sitofp = sitofp i8 %a to float
  %fptosi = fptosi float %sitofp to i32
  ret i32 %fptosi
}

define i8 @float_2(i32 %x) {
  %uitofp = uitofp i32 %x to float
  %fptoui = fptoui float %uitofp to i8
  ret i8 %fptoui
}

define double @float_3(i16 %s) {
  %sitofp = sitofp i16 %s to float
  %fpext = fpext float %sitofp to double
  ret double %fpext
}

define i32 @float_4(i1 %p) {
  %select = select i1 %p, float 0.0, float -0.0
  %fptosi = fptosi float %select to i32
  ret i32 %fptosi
}

define float @float_5(float %f) {
  %fpext = fpext float %f to double
  %fadd = fadd double %fpext, 2.5
  %fptrunc = fptrunc double %fadd to float
  ret float %fptrunc
}

define float @float_6(float %f, float %g) {
  %fpext = fpext float %f to double
  %fpext1 = fpext float %g to double
  %fmul = fmul double %fpext, %fpext1
  %fptrunc = fptrunc double %fmul to float
  ret float %fptrunc
}

define float @float_7(float %f, float %g) {
  %fpext = fpext float %f to double
  %fpext1 = fpext float %g to double
  %frem = frem double %fpext, %fpext1
  %fptrunc = fptrunc double %frem to float
  ret float %fptrunc
}

define float @float_8(double %d) {
  %fneg = fneg double %d
  %fptrunc = fptrunc double %fneg to float
  ret float %fptrunc
}

define float @float_9(i1 %p, float %f, double %d) {
  %fpext = fpext float %f to double
  %select = select i1 %p, double %fpext, double %d
  %fptrunc = fptrunc double %select to float
  ret float %fptrunc
}

define float @float_10(float %f) {
  %fpext = fpext float %f to double
  %floor = call double @llvm.floor(double %fpext)
  %fptrunc = fptrunc double %floor to float
  ret float %fptrunc
}

define <2 x i32> @bits_1(i32 %x, i32 %y) {
  %zext = zext i32 %x to i64
  %zext1 = zext i32 %y to i64
  %shl = shl i64 %zext1, 32
  %or = or i64 %zext, %shl
  %bitcast = bitcast i64 %or to <2 x i32>
  ret <2 x i32> %bitcast
}

define i32 @bits_2(<4 x i8> %v) {
  %shuffle = shufflevector <4 x i8> %v, <4 x i8> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %bitcast = bitcast <4 x i8> %shuffle to i32
  ret i32 %bitcast
}

define <2 x i8> @bits_3(<4 x i8> %v) {
  %bitcast = bitcast <4 x i8> %v to i32
  %trunc = trunc i32 %bitcast to i16
  %bitcast1 = bitcast i16 %trunc to <2 x i8>
  ret <2 x i8> %bitcast1
}

define float @bits_4(i1 %p, float %f, i32 %x) {
  %bitcast = bitcast float %f to i32
  %select = select i1 %p, i32 %bitcast, i32 %x
  %bitcast1 = bitcast i32 %select to float
  ret float %bitcast1
}

define float @bits_5(float %f, i32 %x) {
  %bitcast = bitcast float %f to i32
  %and = and i32 %bitcast, -2147483648
  %and1 = and i32 %x, 2147483647
  %or = or i32 %and, %and1
  %bitcast1 = bitcast i32 %or to float
  ret float %bitcast1
}

define <2 x i8> @bits_6(<2 x i32> %u) {
  %shuffle = shufflevector <2 x i32> %u, <2 x i32> poison, <2 x i32> <i32 0, i32 0>
  %trunc = trunc <2 x i32> %shuffle to <2 x i8>
  ret <2 x i8> %trunc
}

define i8 @bits_7(<4 x i8> %v) {
  %bitcast = bitcast <4 x i8> %v to i32
  %lshr = lshr i32 %bitcast, 8
  %trunc = trunc i32 %lshr to i8
  ret i8 %trunc
}

define <2 x i16> @bits_8(<4 x i8> %v) {
  %xor = xor <4 x i8> %v, splat (i8 1)
  %bitcast = bitcast <4 x i8> %xor to <2 x i16>
  ret <2 x i16> %bitcast
}

define float @web_of_phis(float %f, i1 %p, ptr %from) {
entry:
  %bits = bitcast float %f to i32
  br i1 %p, label %then, label %join
then:
  %loaded = load i32, ptr %from
  br label %join
join:
  %either = phi i32 [ %bits, %entry ], [ %loaded, %then ]
  %result = bitcast i32 %either to float
  ret float %result
}

define i64 @masked_address(ptr %p, i64 %mask) {
  %masked = call ptr @llvm.ptrmask(ptr %p, i64 %mask)
  %address = ptrtoint ptr %masked to i64
  ret i64 %address
}
