; A declare becomes values at the loads, stores and calls, and a cast that goes is salvaged.
; ARGS: -passes=instcombine<no-verify-fixpoint>
declare void @change(ptr)

define i64 @f(i64 %x) !dbg !3 {
  %slot = alloca i32
  %array = alloca [2 x i32]
    #dbg_declare(ptr %slot, !5, !DIExpression(), !8)
    #dbg_declare(ptr %array, !6, !DIExpression(), !8)
  %low = trunc i64 %x to i32, !dbg !8
  store i32 %low, ptr %slot, !dbg !8
  store i32 %low, ptr %array, !dbg !8
  call void @change(ptr %slot), !dbg !8
  %new = load i32, ptr %slot, !dbg !8
  %wide = zext i32 %new to i64, !dbg !8
  %unused = trunc i64 %x to i32, !dbg !8
    #dbg_value(i32 %unused, !7, !DIExpression(), !8)
  ret i64 %wide, !dbg !8
}

; The comparison moves into the phi, and the narrower phi describes the variable.
define i1 @merged(i1 %taken, i1 %flag) !dbg !9 {
entry:
  br i1 %taken, label %side, label %join
side:
  call void @change(ptr null), !dbg !11
  %wide = zext i1 %flag to i32
  br label %join
join:
  %seen = phi i32 [ 0, %entry ], [ %wide, %side ]
    #dbg_value(i32 %seen, !10, !DIExpression(), !11)
  %none = icmp eq i32 %seen, 0
  ret i1 %none
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DILocalVariable(name: "slot", scope: !3, type: !4)
!6 = !DILocalVariable(name: "first", scope: !3, type: !4)
!7 = !DILocalVariable(name: "low", scope: !3, type: !4)
!8 = !DILocation(line: 1, scope: !3)
!9 = distinct !DISubprogram(name: "merged", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!10 = !DILocalVariable(name: "seen", scope: !9, type: !4)
!11 = !DILocation(line: 2, scope: !9)
