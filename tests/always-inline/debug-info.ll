; Locations and records get a chain of inlinedAt, one link for each level, and so do loops.
; ARGS: -passes=always-inline -pass-remarks=inline
define internal void @leaf(i32 %n) alwaysinline !dbg !3 {
entry:
    #dbg_value(i32 %n, !7, !DIExpression(), !8)
  br label %loop, !dbg !8
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1, !dbg !8
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done, !dbg !8, !llvm.loop !9
done:
  ret void, !dbg !8
}

define internal void @middle(i32 %n) alwaysinline !dbg !4 {
  call void @leaf(i32 %n), !dbg !DILocation(line: 12, column: 3, scope: !4)
  ret void
}

define void @top(i32 %n) !dbg !5 {
  call void @middle(i32 %n), !dbg !DILocation(line: 21, column: 5, scope: !5)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "leaf", file: !1, line: 1, type: !6, unit: !0, spFlags: DISPFlagDefinition)
!4 = distinct !DISubprogram(name: "middle", file: !1, line: 10, type: !6, unit: !0, spFlags: DISPFlagDefinition)
!5 = distinct !DISubprogram(name: "top", file: !1, line: 20, type: !6, unit: !0, spFlags: DISPFlagDefinition)
!6 = !DISubroutineType(types: !{})
!7 = !DILocalVariable(name: "n", arg: 1, scope: !3)
!8 = !DILocation(line: 2, column: 7, scope: !3)
!9 = distinct !{!9, !8}
