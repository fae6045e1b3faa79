; Corners of constant folding and of metadata identity that only show in how a module prints.
; ARGS:
@g = global i8 0
@lanes = global <2 x ptr> inttoptr (<2 x i32> bitcast (i64 ptrtoint (ptr @g to i64) to <2 x i32>) to <2 x ptr>)
@addresses = global <2 x i64> ptrtoint (<2 x ptr> getelementptr (i8, ptr @g, <2 x i64> <i64 1, i64 2>) to <2 x i64>)

define <vscale x 4 x i1> @from_zero() {
  ret <vscale x 4 x i1> shufflevector (<vscale x 4 x i1> insertelement (<vscale x 4 x i1> zeroinitializer, i1 true, i32 0), <vscale x 4 x i1> zeroinitializer, <vscale x 4 x i32> zeroinitializer)
}

define <vscale x 4 x i1> @from_undef() {
  ret <vscale x 4 x i1> shufflevector (<vscale x 4 x i1> insertelement (<vscale x 4 x i1> undef, i1 true, i32 0), <vscale x 4 x i1> undef, <vscale x 4 x i32> zeroinitializer)
}

define i1 @argument_defined_later(ptr %p) {
  %member = call i1 @llvm.type.test(ptr %p, metadata !0)
  ret i1 %member
}

!named = !{!1, !2, !3, !5, !6}
!0 = !{null}
!1 = !DIBasicType(name: "t")
!2 = !DIBasicType(name: "t", size: 0)
!3 = !GenericDINode(tag: 3, operands: {!1, !4})
!4 = !{!"last"}
!5 = !DIDerivedType(tag: DW_TAG_member, baseType: !1, size: 0, offset: 0)
!6 = !DIDerivedType(tag: DW_TAG_member, baseType: !1)
