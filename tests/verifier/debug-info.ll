; Broken or unversioned debug info is dropped with a warning.
; ARGS:
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = distinct !DISubprogram(name: "f", unit: !0)
!3 = !DILocation(line: 1, scope: !2)
!4 = !DIBasicType(name: "int", size: 32)

; CASE: sound
define void @f(i32 %x) !dbg !2 {
  #dbg_value(i32 %x, !5, !DIExpression(), !3)
  ret void, !dbg !3
}
!5 = !DILocalVariable(name: "x", arg: 1, scope: !2, type: !4)
!llvm.module.flags = !{!9}
!9 = !{i32 2, !"Debug Info Version", i32 3}

; CASE: no version
; EXPECT: its version is 0
define void @f(i32 %x) !dbg !2 {
  #dbg_value(i32 %x, !5, !DIExpression(), !3)
  ret void, !dbg !3
}
!5 = !DILocalVariable(name: "x", arg: 1, scope: !2, type: !4)

; CASE: loops keep their properties
; EXPECT: its version is 0
define void @f(i32 %x) !dbg !2 {
  br label %a, !llvm.loop !5
a:
  br label %b, !llvm.loop !6
b:
  ret void, !dbg !3
}
!5 = distinct !{!5, !3, !{!"llvm.loop.mustprogress"}, !{!"llvm.loop.unroll.followup_all", !7}}
!6 = distinct !{!6, !3, !3}
!7 = distinct !{!7, !3, !{!"llvm.loop.isvectorized"}}

; CASE: location of another function
; EXPECT: not within the subprogram
define void @f(i32 %x) !dbg !2 {
  %a = add i32 %x, 1, !dbg !DILocation(scope: !5)
  ret void, !dbg !3
}
!5 = distinct !DISubprogram(name: "g", unit: !0)
!llvm.module.flags = !{!9}
!9 = !{i32 2, !"Debug Info Version", i32 3}

; CASE: call without a location
; EXPECT: needs a '!dbg'
define void @f(i32 %x) !dbg !2 {
  call void @f(i32 0)
  ret void, !dbg !3
}
!llvm.module.flags = !{!9}
!9 = !{i32 2, !"Debug Info Version", i32 3}

; CASE: fragment of everything
; EXPECT: covers its whole variable
define void @f(i32 %x) !dbg !2 {
  #dbg_value(i32 %x, !5, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !3)
  ret void, !dbg !3
}
!5 = !DILocalVariable(name: "x", arg: 1, scope: !2, type: !4)
!llvm.module.flags = !{!9}
!9 = !{i32 2, !"Debug Info Version", i32 3}

; CASE: two variables for a parameter
; EXPECT: describe parameter 1
define void @f(i32 %x) !dbg !2 {
  #dbg_value(i32 %x, !5, !DIExpression(), !3)
  #dbg_value(i32 %x, !6, !DIExpression(), !3)
  ret void, !dbg !3
}
!5 = !DILocalVariable(name: "x", arg: 1, scope: !2, type: !4)
!6 = !DILocalVariable(name: "y", arg: 1, scope: !2)
!llvm.module.flags = !{!9}
!9 = !{i32 2, !"Debug Info Version", i32 3}

; CASE: file as a type
; EXPECT: 'type' of a DILocalVariable
define void @f(i32 %x) !dbg !2 {
  #dbg_value(i32 %x, !5, !DIExpression(), !3)
  ret void, !dbg !3
}
!5 = !DILocalVariable(name: "x", scope: !2, type: !1)
!llvm.module.flags = !{!9}
!9 = !{i32 2, !"Debug Info Version", i32 3}

; CASE: unlisted unit
define void @f(i32 %x) !dbg !2 {
  #dbg_value(i32 %x, !5, !DIExpression(), !DILocation(scope: !6, inlinedAt: !3))
  ret void, !dbg !3
}
!5 = !DILocalVariable(name: "x", scope: !6)
!6 = distinct !DISubprogram(name: "g", unit: !7)
!7 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!llvm.module.flags = !{!9}
!9 = !{i32 2, !"Debug Info Version", i32 3}

; CASE: bad node that outlives the stripping
; EXPECT: cannot have this tag
define void @f(i32 %x) !dbg !2 {
  ret void, !dbg !3
}
!kept = !{!5}
!5 = !DIBasicType(tag: DW_TAG_member)
!llvm.module.flags = !{!9}
!9 = !{i32 2, !"Debug Info Version", i32 3}
