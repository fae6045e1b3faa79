; The part of a variable that a shortened fill no longer writes is no longer in memory.
; ARGS: -passes=dse
declare void @look(ptr)

define void @f() !dbg !3 {
  %array = alloca [4 x i32]
  call void @llvm.memset.p0.i64(ptr align 4 %array, i8 0, i64 16, i1 false), !DIAssignID !7
    #dbg_assign(i8 0, !5, !DIExpression(), !7, ptr %array, !DIExpression(), !8)
  store i32 1, ptr %array
  %last = getelementptr i8, ptr %array, i64 12
  store i32 2, ptr %last
  call void @look(ptr %array)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "array", scope: !3, type: !6)
!6 = !DIBasicType(name: "wide", size: 128, encoding: DW_ATE_unsigned)
!7 = distinct !DIAssignID()
!8 = !DILocation(line: 1, scope: !3)
