; Shuffles that move past the operations around them, and chains of insertions that become one.
; ARGS: -passes=instcombine
target datalayout = "e-n32:64"

define <4 x i32> @blend_of_two_operations(<4 x i32> %x, <4 x i32> %y) {
  %a = shl nsw <4 x i32> %x, <i32 1, i32 2, i32 3, i32 4>
  %b = mul nsw <4 x i32> %y, <i32 5, i32 7, i32 9, i32 11>
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 0, i32 5, i32 6, i32 3>
  ret <4 x i32> %r
}

define <4 x i8> @blend_with_a_gap(<4 x i8> %x) {
  %a = udiv <4 x i8> %x, <i8 3, i8 5, i8 7, i8 9>
  %r = shufflevector <4 x i8> %a, <4 x i8> %x, <4 x i32> <i32 0, i32 poison, i32 6, i32 3>
  ret <4 x i8> %r
}

define <2 x float> @signs_after(<2 x float> %x, <2 x float> %y) {
  %a = fneg nnan nsz <2 x float> %x
  %b = fneg nsz <2 x float> %y
  %r = shufflevector <2 x float> %a, <2 x float> %b, <2 x i32> <i32 1, i32 2>
  ret <2 x float> %r
}

define <2 x i32> @extension_after(<2 x i8> %x, <2 x i8> %y) {
  %a = sext <2 x i8> %x to <2 x i32>
  %b = sext <2 x i8> %y to <2 x i32>
  %r = shufflevector <2 x i32> %a, <2 x i32> %b, <2 x i32> <i32 3, i32 0>
  ret <2 x i32> %r
}

define <2 x i16> @low_halves(<2 x i32> %x) {
  %halves = bitcast <2 x i32> %x to <4 x i16>
  %r = shufflevector <4 x i16> %halves, <4 x i16> poison, <2 x i32> <i32 0, i32 2>
  ret <2 x i16> %r
}

define i16 @slice_as_scalar(<8 x i8> %x) {
  %pair = shufflevector <8 x i8> %x, <8 x i8> poison, <2 x i32> <i32 3, i32 4>
  %r = bitcast <2 x i8> %pair to i16
  ret i16 %r
}

define <4 x i8> @halves_apart(<2 x i8> %a, <2 x i8> %b, <2 x i8> %x, <2 x i8> %y) {
  %left = shufflevector <2 x i8> %a, <2 x i8> %b, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %right = shufflevector <2 x i8> %x, <2 x i8> %y, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %r = sub nuw <4 x i8> %left, %right
  ret <4 x i8> %r
}

define <4 x i8> @gathered_from_a_short_vector(<4 x i8> %into, <2 x i8> %from) {
  %a = extractelement <2 x i8> %from, i32 1
  %b = extractelement <2 x i8> %from, i32 0
  %one = insertelement <4 x i8> %into, i8 %a, i32 0
  %r = insertelement <4 x i8> %one, i8 %b, i32 3
  ret <4 x i8> %r
}

define <4 x i16> @both_halves(i32 %x) {
  %low = trunc i32 %x to i16
  %top = lshr i32 %x, 16
  %high = trunc i32 %top to i16
  %one = insertelement <4 x i16> poison, i16 %low, i32 2
  %r = insertelement <4 x i16> %one, i16 %high, i32 3
  ret <4 x i16> %r
}

define i8 @byte_of_an_inserted_lane(<2 x i32> %v, i32 %x) {
  %with = insertelement <2 x i32> %v, i32 %x, i32 1
  %bytes = bitcast <2 x i32> %with to <8 x i8>
  %r = extractelement <8 x i8> %bytes, i32 6
  ret i8 %r
}

define i1 @product_overflows(i8 %x) {
  %both = call {i8, i1} @llvm.smul.with.overflow.i8(i8 %x, i8 -5)
  %r = extractvalue {i8, i1} %both, 1
  ret i1 %r
}

define {i8, i16} @rebuilt_after_a_branch(i1 %p, {i8, i16} %s, i8 %x, i16 %y) {
entry:
  br i1 %p, label %old, label %new
old:
  %a = extractvalue {i8, i16} %s, 0
  %b = extractvalue {i8, i16} %s, 1
  br label %join
new:
  br label %join
join:
  %first = phi i8 [%a, %old], [%x, %new]
  %second = phi i16 [%b, %old], [%y, %new]
  %half = insertvalue {i8, i16} poison, i8 %first, 0
  %r = insertvalue {i8, i16} %half, i16 %second, 1
  ret {i8, i16} %r
}
