; Calls of llvm.dbg.* become records, and the declarations go.
; ARGS:
define void @f(i32 %x, ptr %p) !dbg !3 {
  %slot = alloca i32, !DIAssignID !9
  call void @llvm.dbg.declare(metadata ptr %p, metadata !5, metadata !DIExpression()), !dbg !7
  call void @llvm.dbg.value(metadata i32 %sum, metadata !4, metadata !DIExpression()), !dbg !7
  call void @llvm.dbg.addr(metadata ptr %p, metadata !4, metadata !DIExpression(DW_OP_LLVM_fragment, 0, 16)), !dbg !7
  %sum = add i32 %x, 1
  call void @llvm.dbg.value(metadata !DIArgList(i32 %x, i32 %sum), metadata !4, metadata !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value)), !dbg !7
  call void @llvm.dbg.label(metadata !8), !dbg !7
  call void @llvm.dbg.assign(metadata i32 poison, metadata !4, metadata !DIExpression(), metadata !9, metadata ptr %slot, metadata !DIExpression()), !dbg !7
  call void @llvm.dbg.value(metadata !{}, metadata !4, metadata !DIExpression()), !dbg !7
  ret void
}

declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.dbg.addr(metadata, metadata, metadata)
declare void @llvm.dbg.declare(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "a", scope: !3, type: !6)
!5 = !DILocalVariable(name: "b", scope: !3, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 1, scope: !3)
!8 = !DILabel(scope: !3, name: "again", file: !1, line: 2)
!9 = distinct !DIAssignID()
