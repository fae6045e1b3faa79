; ARGS: -passes=ipsccp -funcspec-min-function-size=3
; ARGS: -passes=ipsccp -force-specialization -funcspec-max-clones=2
; ARGS: -passes=ipsccp<no-func-spec> -force-specialization

; CASE: for a callee that can then be inlined, and for numbers
define internal i32 @up(i32 %x) { %y = add i32 %x, 1  ret i32 %y }
define internal i32 @down(i32 %x) { %y = sub i32 %x, 1  ret i32 %y }
define internal i32 @apply(ptr %f, i32 %x) {
  %y = call i32 %f(i32 %x)
  ret i32 %y
}
define internal i32 @cube(i32 %n) {
  %square = mul i32 %n, %n
  %cube = mul i32 %square, %n
  %odd = or i32 %cube, 1
  ret i32 %odd
}
define i32 @caller(i32 %x) {
  %a = call i32 @apply(ptr @up, i32 %x)
  %b = call i32 @apply(ptr @down, i32 %a)
  %c = call i32 @cube(i32 2)
  %d = call i32 @cube(i32 3)
  %e = call i32 @cube(i32 4)
  %f = call i32 @cube(i32 5)
  %g = call i32 @cube(i32 %b)
  %cd = add i32 %c, %d
  %ef = add i32 %e, %f
  %most = add i32 %cd, %ef
  %all = add i32 %most, %g
  ret i32 %all
}

; CASE: a copy has debug info and loop metadata of its own
define internal i32 @count(i32 %n, i32 %limit) !dbg !3 {
entry:
    #dbg_value(i32 %n, !6, !DIExpression(), !7)
  %square = mul i32 %n, %n, !dbg !7
  %step = mul i32 %square, %n
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, %step
  %more = icmp ult i32 %next, %limit
  br i1 %more, label %loop, label %done, !llvm.loop !8
done:
  ret i32 %next
}
define i32 @caller(i32 %x) {
  %a = call i32 @count(i32 2, i32 %x)
  %b = call i32 @count(i32 %a, i32 %x)
  ret i32 %b
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "count.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "count", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !{!6})
!4 = !DISubroutineType(types: !{!5, !5})
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "n", arg: 1, scope: !3, file: !1, line: 1, type: !5)
!7 = !DILocation(line: 2, scope: !3)
!8 = distinct !{!8, !7}
