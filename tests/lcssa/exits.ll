; ARGS: -passes=lcssa

; CASE: two exits meet again
define i32 @two_exits(ptr %p, i1 %a, i1 %b) {
entry:
  br label %head
head:
  %x = load volatile i32, ptr %p
  br i1 %a, label %early, label %latch
latch:
  br i1 %b, label %head, label %late
early:
  br label %end
late:
  %y = add i32 %x, 1
  br label %end
dead:
  ret i32 %x
end:
  ret i32 %x
}

; CASE: out of two loops, with a debug record
define i32 @nested(ptr %p, i1 %a, i1 %b) !dbg !3 {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %x = load volatile i32, ptr %p, !dbg !5
  br i1 %a, label %inner, label %latch
latch:
  br i1 %b, label %outer, label %end
end:
    #dbg_value(i32 %x, !4, !DIExpression(), !5)
  ret i32 %x
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "nested", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 2, scope: !3)
