; ARGS: -passes=loop-mssa(loop-rotate),verify<memoryssa>
; ARGS: -passes=loop(loop-rotate<no-header-duplication>)
; CASE: guarded
define i32 @f(ptr %p, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %bound = shl i32 %n, 1
  store i32 %i, ptr %p
  %more = icmp slt i32 %i, %bound
  br i1 %more, label %body, label %exit, !prof !{!"branch_weights", i32 100, i32 3}
body:
  %step = load volatile i32, ptr %p
  %next = add i32 %i, %step
  br label %test, !llvm.loop !0
exit:
  ret i32 %i
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}
; CASE: always-entered
define void @f(ptr %p) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %done = icmp eq i32 %i, 8
  br i1 %done, label %exit, label %body
body:
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  br label %test
exit:
  ret void
}
; CASE: cheap-latch
define void @f(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  store volatile i32 %i, ptr %p
  %more = icmp ult i32 %i, %n
  br i1 %more, label %latch, label %exit
latch:
  %next = add i32 %i, 1
  br label %loop
exit:
  ret void
}
; CASE: convergent
target triple = "amdgcn-amd-amdhsa"

define void @barrier_in_the_header(ptr addrspace(3) %p) {
entry:
  br label %test
test:
  call void @llvm.amdgcn.s.barrier()
  %left = load i32, ptr addrspace(3) %p
  %done = icmp eq i32 %left, 0
  br i1 %done, label %exit, label %body
body:
  store i32 0, ptr addrspace(3) %p
  br label %test
exit:
  ret void
}

define void @barrier_in_the_body(ptr addrspace(3) %p) {
entry:
  br label %test
test:
  fence syncscope("workgroup") acquire
  %left = load i32, ptr addrspace(3) %p
  %done = icmp eq i32 %left, 0
  br i1 %done, label %exit, label %body
body:
  call void @llvm.amdgcn.s.barrier()
  br label %test
exit:
  ret void
}
; CASE: debug
define i32 @f(ptr %p, i32 %n) !dbg !2 {
entry:
  br label %test, !dbg !4
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
    #dbg_value(i32 %i, !3, !DIExpression(), !4)
  %more = icmp slt i32 %i, %n, !dbg !4
  br i1 %more, label %body, label %exit, !dbg !4
body:
  store volatile i32 %i, ptr %p, !dbg !5
  %next = add i32 %i, 1, !dbg !5
    #dbg_value(i32 %next, !3, !DIExpression(), !5)
  br label %test, !dbg !5
exit:
  ret i32 %i
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!6}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!3 = !DILocalVariable(name: "i", scope: !2)
!4 = !DILocation(line: 2, scope: !2)
!5 = !DILocation(line: 3, scope: !2)
!6 = !{i32 2, !"Debug Info Version", i32 3}
