; ARGS: -passes=reg2mem -mtriple=amdgcn-amd-amdhsa -preserve-ll-uselistorder
define i32 @f(i32 %n, i1 %c) {
entry:
  %limit = shl i32 %n, 1
  br i1 %c, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %limit
  br i1 %more, label %loop, label %end
end:
  %result = phi i32 [ %limit, %entry ], [ %next, %loop ]
  ret i32 %result
}

define i32 @described(i32 %x, i1 %c) !dbg !2 {
entry:
    #dbg_value(i32 %x, !3, !DIExpression(), !4)
  %twice = shl i32 %x, 1
  br label %end
end:
  ret i32 %twice
}

!llvm.module.flags = !{!5}
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "a.cl", directory: "")
!2 = distinct !DISubprogram(name: "described", unit: !0, spFlags: DISPFlagDefinition)
!3 = !DILocalVariable(name: "x", scope: !2)
!4 = !DILocation(line: 1, scope: !2)
!5 = !{i32 2, !"Debug Info Version", i32 3}
