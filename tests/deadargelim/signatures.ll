; ARGS: -passes=deadargelim -pass-remarks=deadargelim

; CASE: a value that only goes round in a circle is dead, and so are unread parts of a result
define internal { i32, float, i8 } @parts(i32 %used, i32 %relayed) {
  call { i32, float, i8 } @parts(i32 0, i32 %relayed)
  %whole = insertvalue { i32, float, i8 } zeroinitializer, i32 %used, 0
  ret { i32, float, i8 } %whole
}
define internal noundef i32 @ignored(i32 %x, ...) { ret i32 %x }
define i32 @caller(i32 %x) {
  %whole = call { i32, float, i8 } @parts(i32 %x, i32 %x)
  %first = extractvalue { i32, float, i8 } %whole, 0
  %last = extractvalue { i32, float, i8 } %whole, 2
  %wide = zext i8 %last to i32
  %unread = call noundef i32 (i32, ...) @ignored(i32 1, i64 2)
  %sum = add i32 %first, %wide
  ret i32 %sum
}

; CASE: a kernel keeps its parameters, a visible callee is passed poison, and a token stays
define void @visible(i32 noundef %unused) { ret void }
define linkonce_odr void @replaceable(i32 %unused) { ret void }
define internal void @wait(i32 %unused) convergent {
  %entry = call token @llvm.experimental.convergence.entry()
  call void @llvm.amdgcn.s.barrier() [ "convergencectrl"(token %entry) ]
  ret void
}
define amdgpu_kernel void @kernel(i32 %x, ptr addrspace(1) %unused) convergent {
  %entry = call token @llvm.experimental.convergence.entry()
  call void @visible(i32 noundef %x)
  call void @replaceable(i32 %x)
  call void @wait(i32 %x) [ "convergencectrl"(token %entry) ]
  ret void
}

; CASE: debug info loses the value, and says that the function cannot be called as described
define internal void @described(i32 %x) !dbg !3 {
    #dbg_value(i32 %x, !5, !DIExpression(), !DILocation(line: 2, scope: !3))
  ret void
}
define void @caller() { call void @described(i32 1)  ret void }
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "dead.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "described", file: !1, line: 1, scopeLine: 1, type: !DISubroutineType(types: !{null, !4}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DILocalVariable(name: "x", arg: 1, scope: !3, file: !1, line: 1, type: !4)
