; ARGS: -passes=sroa -mtriple=nvptx64-nvidia-cuda
; CASE: a struct that is copied in and read by field
%point = type { float, i32, [2 x i16] }
define float @fields(ptr %in, ptr %out) {
  %p = alloca %point
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr align 4 %in, i64 12, i1 false)
  %tag = getelementptr %point, ptr %p, i32 0, i32 1
  store i32 7, ptr %tag
  %whole = load %point, ptr %p
  store %point %whole, ptr %out
  %x = load float, ptr %p
  ret float %x
}

; CASE: parts of an integer and of a vector
define i64 @bytes(i16 %half, i8 %fill) {
  %n = alloca i64
  call void @llvm.memset.p0.i64(ptr %n, i8 %fill, i64 8, i1 false)
  %middle = getelementptr i8, ptr %n, i64 2
  store i16 %half, ptr %middle
  %all = load i64, ptr %n
  ret i64 %all
}

define <2 x float> @lanes(<4 x float> %v, float %x, <2 x float> %pair) {
  %a = alloca <4 x float>
  store <4 x float> %v, ptr %a
  %third = getelementptr float, ptr %a, i64 2
  store <2 x float> %pair, ptr %third
  store float %x, ptr %third
  %second = getelementptr float, ptr %a, i64 1
  %r = load <2 x float>, ptr %second
  ret <2 x float> %r
}

; CASE: a variable index keeps the alloca, but stores still reach loads
define i32 @indexed(i64 %i) {
  %a = alloca [4 x i32]
  store i32 5, ptr %a
  %any = getelementptr [4 x i32], ptr %a, i64 0, i64 %i
  %x = load i32, ptr %any
  %y = load i32, ptr %a
  %sum = add i32 %x, %y
  ret i32 %sum
}

; CASE: each piece describes a fragment of the variable
define i32 @f(i32 %x) !dbg !3 {
  %v = alloca [2 x i32]
    #dbg_declare(ptr %v, !4, !DIExpression(), !5)
  %high = getelementptr i32, ptr %v, i64 1
  store i32 %x, ptr %v
  store i32 1, ptr %high
  %r = load i32, ptr %high
  ret i32 %r
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "v", scope: !3, type: !DIBasicType(name: "long", size: 64))
!5 = !DILocation(line: 2, scope: !3)
