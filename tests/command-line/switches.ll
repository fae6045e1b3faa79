; CASE: invalid IR without the verifier
; ARGS: -disable-verify
define i32 @f() {
  %a = add i32 %a, 1
  ret i32 %a
}

; CASE: debug info on request
; ARGS: -strip-debug
define void @f() !dbg !2 {
  ret void, !dbg !DILocation(line: 1, scope: !2)
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: "a.c", directory: ""))
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = distinct !DISubprogram(name: "f", unit: !0)

; CASE: remarks as YAML
; ARGS: -passes=kernel-info -pass-remarks=^kernel -pass-remarks-output=- -disable-output
; ARGS: -passes=kernel-info -pass-remarks=other -disable-output
define void @"it's"() {
  %slot = alloca i32
  ret void
}
