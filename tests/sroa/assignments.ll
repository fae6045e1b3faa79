; Each store to a piece of an alloca gets a `#dbg_assign` for its part of the variable.
; ARGS: -passes=sroa
; ARGS: -passes=sroa -sroa-skip-mem2reg
declare void @use(i32, i32)

define void @filled_and_copied(ptr %from, i64 %index) !dbg !4 {
  %pair = alloca [8 x i32], align 4, !DIAssignID !10
    #dbg_assign(i1 poison, !6, !DIExpression(), !10, ptr %pair, !DIExpression(), !8)
  call void @llvm.memset.p0.i64(ptr align 4 %pair, i8 0, i64 32, i1 false), !DIAssignID !11
    #dbg_assign(i8 0, !6, !DIExpression(), !11, ptr %pair, !DIExpression(), !8)
  %second = getelementptr inbounds i8, ptr %pair, i64 4
  store i32 5, ptr %second, !DIAssignID !12
    #dbg_assign(i32 5, !6, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !12, ptr %second, !DIExpression(), !8)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %pair, ptr %from, i64 32, i1 false), !DIAssignID !13
    #dbg_assign(i1 poison, !6, !DIExpression(), !13, ptr %pair, !DIExpression(), !8)
  %a = load i32, ptr %pair
  %b = load i32, ptr %second
  call void @use(i32 %a, i32 %b)
  call void @llvm.memcpy.p0.p0.i64(ptr %from, ptr align 4 %pair, i64 32, i1 false)
  ret void
}

define void @whole({i32, i32} %both, i64 %wide) !dbg !20 {
  %pair = alloca {i32, i32}, align 4, !DIAssignID !23
    #dbg_assign(i1 poison, !21, !DIExpression(), !23, ptr %pair, !DIExpression(), !22)
  store {i32, i32} %both, ptr %pair, !DIAssignID !24
    #dbg_assign({i32, i32} %both, !21, !DIExpression(), !24, ptr %pair, !DIExpression(), !22)
  store i64 %wide, ptr %pair, !DIAssignID !25
    #dbg_assign(i64 %wide, !21, !DIExpression(), !25, ptr %pair, !DIExpression(), !22)
  %kept = load {i32, i32}, ptr %pair
  call void (...) @llvm.fake.use({i32, i32} %kept)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!4 = distinct !DISubprogram(name: "f", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{})
!6 = !DILocalVariable(name: "row", scope: !4, file: !1, type: !7)
!7 = !DIBasicType(name: "row", size: 256, encoding: DW_ATE_unsigned)
!8 = !DILocation(line: 1, scope: !4)
!9 = !DIBasicType(name: "pair", size: 64, encoding: DW_ATE_unsigned)
!10 = distinct !DIAssignID()
!11 = distinct !DIAssignID()
!12 = distinct !DIAssignID()
!13 = distinct !DIAssignID()
!20 = distinct !DISubprogram(name: "g", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DILocalVariable(name: "pair", scope: !20, file: !1, type: !9)
!22 = !DILocation(line: 2, scope: !20)
!23 = distinct !DIAssignID()
!24 = distinct !DIAssignID()
!25 = distinct !DIAssignID()
