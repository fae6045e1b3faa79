; ARGS: -passes=mem2reg
; CASE: a loop with a branch inside, and an edge from unreachable code
define i32 @sum(i32 %n) {
entry:
  %total = alloca i32
  %i = alloca i32
  %once = alloca i32
  store i32 %n, ptr %once
  store i32 0, ptr %total
  store i32 0, ptr %i
  br label %head
head:
  %index = load i32, ptr %i
  %odd = trunc i32 %index to i1
  br i1 %odd, label %add, label %latch
add:
  %old = load i32, ptr %total
  %new = add i32 %old, %index
  store i32 %new, ptr %total
  br label %latch
orphan:
  br label %latch
latch:
  %next = add i32 %index, 1
  store i32 %next, ptr %i
  %limit = load i32, ptr %once
  %more = icmp ult i32 %next, %limit
  br i1 %more, label %head, label %exit
exit:
  %result = load i32, ptr %total
  ret i32 %result
}

; CASE: promises of a load outlive it, and a volatile access keeps its alloca
define ptr @promises(ptr %p) {
  %slot = alloca ptr
  %unset = alloca i32
  %kept = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  store ptr %p, ptr %slot
  %q = load ptr, ptr %slot, !nonnull !{}, !noundef !{}
  %u = load i32, ptr %unset, !noundef !{}
  store volatile i32 %u, ptr %kept
  ret ptr %q
}

; CASE: a declared variable follows its value
define i64 @f(i1 %c) !dbg !3 {
entry:
  %v = alloca i64
    #dbg_declare(ptr %v, !4, !DIExpression(), !5)
  store i64 1, ptr %v, !dbg !5
  br i1 %c, label %set, label %exit
set:
  store i64 2, ptr %v, !dbg !DILocation(line: 3, scope: !3)
  br label %exit
exit:
  %r = load i64, ptr %v
  ret i64 %r
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "v", scope: !3, type: !DIBasicType(name: "long", size: 64))
!5 = !DILocation(line: 2, scope: !3)
