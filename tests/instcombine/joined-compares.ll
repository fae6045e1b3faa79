; Pairs of comparisons that are one.
; ARGS: -passes=instcombine<no-verify-fixpoint>
target datalayout = "n8:16:32:64"

define i1 @ordered_1(i32 %x, i32 %y) {
  %slt = icmp slt i32 %x, %y
  %eq = icmp eq i32 %x, %y
  %or = or i1 %slt, %eq
  ret i1 %or
}

define i1 @ordered_2(i32 %x, i32 %y) {
  %ne = icmp ne i32 %x, 3
  %add = add i32 %x, -3
  %ule = icmp ule i32 %add, %y
  %and = and i1 %ne, %ule
  ret i1 %and
}

define i1 @ordered_3(i32 %x, i32 %y) {
  %ne = icmp ne i32 %x, 0
  %ule = icmp ule i32 %x, %y
  %select = select i1 %ne, i1 %ule, i1 false
  ret i1 %select
}

define i1 @ordered_4(i32 %x, i32 %y) {
  %eq = icmp eq i32 %x, 4
  %ult = icmp ult i32 %y, %x
  %and = and i1 %eq, %ult
  ret i1 %and
}

define i1 @ordered_5(i32 %x, i32 %y) {
  %sgt = icmp sgt i32 %x, -1
  %and = and i32 %y, 255
  %slt = icmp slt i32 %x, %and
  %and1 = and i1 %sgt, %slt
  ret i1 %and1
}

define i1 @ordered_6(i32 %x, i32 %y) {
  %or = or i32 %y, 1
  %add = add i32 %x, %or
  %ne = icmp ne i32 %add, 0
  %ult = icmp ult i32 %add, %x
  %and = and i1 %ne, %ult
  ret i1 %and
}

define i1 @ordered_7(i32 %x, i32 %y) {
  %eq = icmp eq i32 %x, 0
  %eq1 = icmp eq i32 %y, 0
  %and = and i1 %eq, %eq1
  ret i1 %and
}

define i1 @ordered_8(i32 %x, i32 %y) {
  %slt = icmp slt i32 %x, 0
  %slt1 = icmp slt i32 %y, 0
  %or = or i1 %slt, %slt1
  ret i1 %or
}

define i1 @ordered_9(i32 %x, i32 %y) {
  %or = or i32 %x, %y
  %slt = icmp slt i32 %or, 0
  %and = and i32 %x, %y
  %sgt = icmp sgt i32 %and, -1
  %and1 = and i1 %slt, %sgt
  ret i1 %and1
}

define i1 @ordered_10(i32 %x) {
  %eq = icmp eq i32 %x, 4
  %eq1 = icmp eq i32 %x, 6
  %or = or i1 %eq, %eq1
  ret i1 %or
}

define i1 @ordered_11(i32 %x, i1 %p) {
  %sgt = icmp sgt i32 %x, 1
  %and = and i1 %sgt, %p
  %slt = icmp slt i32 %x, 5
  %and1 = and i1 %and, %slt
  ret i1 %and1
}

define i1 @idiom_1(i32 %x) {
  %ne = icmp ne i32 %x, 0
  %ctpop = call i32 @llvm.ctpop(i32 %x)
  %ne1 = icmp ne i32 %ctpop, 1
  %and = and i1 %ne, %ne1
  ret i1 %and
}

define i1 @idiom_2(i32 %x) {
  %ne = icmp ne i32 %x, 0
  %ctpop = call i32 @llvm.ctpop(i32 %x)
  %ult = icmp ult i32 %ctpop, 2
  %select = select i1 %ne, i1 %ult, i1 false
  ret i1 %select
}

define i1 @idiom_3(i32 %x) {
  %sgt = icmp sgt i32 %x, -1
  %add = add i32 %x, 128
  %ult = icmp ult i32 %add, 256
  %and = and i1 %sgt, %ult
  ret i1 %and
}

define i1 @idiom_4(i32 %x, i32 %n) {
  %eq = icmp eq i32 %x, 0
  %shl = shl i32 1, %n
  %eq1 = icmp eq i32 %x, %shl
  %or = or i1 %eq, %eq1
  ret i1 %or
}

define i1 @idiom_5(i32 %x) {
  %trunc = trunc i32 %x to i8
  %eq = icmp eq i8 %trunc, 7
  %and = and i32 %x, 65280
  %eq1 = icmp eq i32 %and, 256
  %and1 = and i1 %eq, %eq1
  ret i1 %and1
}

define i1 @idiom_6(float %f) {
  %bitcast = bitcast float %f to i32
  %and = and i32 %bitcast, 2139095040
  %ne = icmp ne i32 %and, 0
  %ne1 = icmp ne i32 %and, 2139095040
  %and1 = and i1 %ne, %ne1
  ret i1 %and1
}

define i1 @idiom_7(i32 %x) {
  %ult = icmp ult i32 %x, 16
  %and = and i32 %x, 12
  %ne = icmp ne i32 %and, 12
  %and1 = and i1 %ult, %ne
  ret i1 %and1
}

define i1 @idiom_8(i32 %x, i32 %y) {
  %trunc = trunc i32 %x to i8
  %trunc1 = trunc i32 %y to i8
  %eq = icmp eq i8 %trunc, %trunc1
  %lshr = lshr i32 %x, 8
  %trunc2 = trunc i32 %lshr to i8
  %lshr1 = lshr i32 %y, 8
  %trunc3 = trunc i32 %lshr1 to i8
  %eq1 = icmp eq i8 %trunc2, %trunc3
  %and = and i1 %eq, %eq1
  ret i1 %and
}

define i1 @masked_1(i32 %x, i32 %y, i32 %z) {
  %and = and i32 %x, %y
  %eq = icmp eq i32 %and, 0
  %and1 = and i32 %x, %z
  %eq1 = icmp eq i32 %and1, 0
  %and2 = and i1 %eq, %eq1
  ret i1 %and2
}

define i1 @masked_2(i32 %x, i32 %y, i32 %z) {
  %and = and i32 %x, %y
  %ne = icmp ne i32 %and, %y
  %and1 = and i32 %x, %z
  %ne1 = icmp ne i32 %and1, %z
  %or = or i1 %ne, %ne1
  ret i1 %or
}

define i1 @masked_3(i32 %x, i32 %y, i32 %z) {
  %and = and i32 %x, %y
  %eq = icmp eq i32 %and, %x
  %and1 = and i32 %x, %z
  %eq1 = icmp eq i32 %and1, %x
  %and2 = and i1 %eq, %eq1
  ret i1 %and2
}

define i1 @masked_4(i32 %x) {
  %and = and i32 %x, 3
  %ne = icmp ne i32 %and, 0
  %and1 = and i32 %x, 7
  %ne1 = icmp ne i32 %and1, 0
  %and2 = and i1 %ne, %ne1
  ret i1 %and2
}

define i1 @masked_5(i32 %x) {
  %and = and i32 %x, 1
  %eq = icmp eq i32 %and, 0
  %and1 = and i32 %x, 6
  %eq1 = icmp eq i32 %and1, 2
  %and2 = and i1 %eq, %eq1
  ret i1 %and2
}

define i1 @masked_6(i32 %x) {
  %and = and i32 %x, 3
  %ne = icmp ne i32 %and, 1
  %and1 = and i32 %x, 7
  %ne1 = icmp ne i32 %and1, 5
  %and2 = and i1 %ne, %ne1
  ret i1 %and2
}

define i1 @masked_7(i32 %x) {
  %and = and i32 %x, 12
  %ne = icmp ne i32 %and, 0
  %and1 = and i32 %x, 7
  %eq = icmp eq i32 %and1, 1
  %and2 = and i1 %ne, %eq
  ret i1 %and2
}

define i1 @masked_8(i32 %x) {
  %and = and i32 %x, 6
  %ne = icmp ne i32 %and, 0
  %and1 = and i32 %x, 15
  %eq = icmp eq i32 %and1, 8
  %and2 = and i1 %ne, %eq
  ret i1 %and2
}

define i1 @masked_9(i32 %x, i32 %n, i32 %y) {
  %shl = shl i32 1, %n
  %and = and i32 %x, %shl
  %ne = icmp ne i32 %and, 0
  %shl1 = shl i32 1, %y
  %and1 = and i32 %x, %shl1
  %ne1 = icmp ne i32 %and1, 0
  %select = select i1 %ne, i1 %ne1, i1 false
  ret i1 %select
}

define i1 @masked_10(i32 %x) {
  %trunc = trunc i32 %x to i1
  %slt = icmp slt i32 %x, 0
  %and = and i1 %trunc, %slt
  ret i1 %and
}

define i1 @masked_11(float %f) {
  %bitcast = bitcast float %f to i32
  %and = and i32 %bitcast, 8388607
  %ne = icmp ne i32 %and, 0
  %and1 = and i32 %bitcast, 2139095040
  %eq = icmp eq i32 %and1, 2139095040
  %and2 = and i1 %ne, %eq
  ret i1 %and2
}

define i1 @differing_1(i32 %x, i32 %y) {
  %slt = icmp slt i32 %x, %y
  %eq = icmp eq i32 %x, %y
  %xor = xor i1 %slt, %eq
  ret i1 %xor
}

define i1 @differing_2(i32 %x, i32 %y) {
  %slt = icmp slt i32 %x, 0
  %sgt = icmp sgt i32 %y, -1
  %xor = xor i1 %slt, %sgt
  ret i1 %xor
}

define i1 @differing_3(i32 %x) {
  %ugt = icmp ugt i32 %x, 4
  %ult = icmp ult i32 %x, 9
  %xor = xor i1 %ugt, %ult
  ret i1 %xor
}

define i1 @differing_4(i32 %x, i32 %y) {
  %and = and i32 %x, 4
  %eq = icmp eq i32 %and, 0
  %and1 = and i32 %y, 4
  %ne = icmp ne i32 %and1, 0
  %xor = xor i1 %eq, %ne
  ret i1 %xor
}

define i1 @floats_1(float %f, float %g) {
  %olt = fcmp olt float %f, %g
  %oeq = fcmp oeq float %f, %g
  %or = or i1 %olt, %oeq
  ret i1 %or
}

define i1 @floats_2(float %f, float %g) {
  %ord = fcmp ord float %f, 0.0
  %ord1 = fcmp ord float %g, 0.0
  %and = and i1 %ord, %ord1
  ret i1 %and
}

define i1 @floats_3(float %f, float %g, i1 %p) {
  %ord = fcmp ord float %f, 0.0
  %ord1 = fcmp ord float %g, 0.0
  %and = and i1 %ord1, %p
  %and1 = and i1 %ord, %and
  ret i1 %and1
}

define i1 @floats_4(float %f) {
  %ord = fcmp ord float %f, 0.0
  %fabs = call float @llvm.fabs(float %f)
  %une = fcmp une float %fabs, 0x7FF0000000000000
  %and = and i1 %ord, %une
  ret i1 %and
}

define i1 @floats_5(float %f) {
  %olt = fcmp olt float %f, 2.0
  %ogt = fcmp ogt float %f, -2.0
  %and = and i1 %olt, %ogt
  ret i1 %and
}

define i1 @floats_6(float %f) {
  %class = call i1 @llvm.is.fpclass(float %f, i32 3)
  %class1 = call i1 @llvm.is.fpclass(float %f, i32 264)
  %xor = xor i1 %class, %class1
  ret i1 %xor
}
