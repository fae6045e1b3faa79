; Dead code goes, effects stay, and a variable is described by what is left.
; ARGS: -passes=dce
declare i32 @pure(i32) nounwind willreturn memory(none)
declare i32 @may_loop(i32) nounwind memory(none)

define void @f(i32 %x, i32 %y, ptr %p) !dbg !3 {
  %sum = add i32 %x, 4
  %more = add i32 %sum, 8
  %product = mul i32 %more, %y
  %wide = sext i32 %product to i64
    #dbg_value(i64 %wide, !4, !DIExpression(), !5)
  %address = getelementptr [2 x i32], ptr %p, i32 %y, i32 1
    #dbg_value(ptr %address, !4, !DIExpression(), !5)
  %loaded = load i64, ptr %p
    #dbg_value(i64 %loaded, !4, !DIExpression(), !5)
  %watched = load volatile i32, ptr %p
  %a = call i32 @pure(i32 %x)
  %b = call i32 @may_loop(i32 %x)
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "v", scope: !3, type: !DIBasicType(name: "long", size: 64))
!5 = !DILocation(line: 2, scope: !3)
