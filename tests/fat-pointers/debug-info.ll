; A variable that holds a fat pointer becomes two fragments.
; ARGS: -passes=amdgpu-lower-buffer-fat-pointers,check-debugify -pass-remarks=none
target triple = "amdgcn-amd-amdhsa"

define i32 @f(ptr addrspace(7) %base, i32 %i) !dbg !5 {
  %p = getelementptr i32, ptr addrspace(7) %base, i32 %i, !dbg !13
    #dbg_value(ptr addrspace(7) %p, !9, !DIExpression(), !13)
  %v = load i32, ptr addrspace(7) %p, align 4, !dbg !14
    #dbg_value(i32 %v, !11, !DIExpression(), !14)
  ret i32 %v, !dbg !15
}

!llvm.dbg.cu = !{!0}
!llvm.debugify = !{!2, !3}
!llvm.module.flags = !{!4}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "debugify", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "<stdin>", directory: "/")
!2 = !{i32 3}
!3 = !{i32 2}
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = distinct !DISubprogram(name: "f", linkageName: "f", scope: null, file: !1, line: 1, type: !6, scopeLine: 1, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !8)
!6 = !DISubroutineType(types: !7)
!7 = !{}
!8 = !{!9, !11}
!9 = !DILocalVariable(name: "1", scope: !5, file: !1, line: 1, type: !10)
!10 = !DIBasicType(name: "ty256", size: 256, encoding: DW_ATE_unsigned)
!11 = !DILocalVariable(name: "2", scope: !5, file: !1, line: 2, type: !12)
!12 = !DIBasicType(name: "ty32", size: 32, encoding: DW_ATE_unsigned)
!13 = !DILocation(line: 1, column: 1, scope: !5)
!14 = !DILocation(line: 2, column: 1, scope: !5)
!15 = !DILocation(line: 3, column: 1, scope: !5)
