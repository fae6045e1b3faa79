; ARGS: -passes=globalopt

; CASE: a constructor is run, but none of a later priority than one that cannot be
@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 3, ptr @late, ptr null },
  { i32, ptr, ptr } { i32 1, ptr @early, ptr null },
  { i32, ptr, ptr } { i32 2, ptr @opaque, ptr null }]
@config = global { i32, [2 x ptr] } zeroinitializer
@other = global i32 0
declare void @unknown()
define internal i32 @double(ptr %p) {
  %x = load i32, ptr %p
  %y = shl i32 %x, 1
  ret i32 %y
}
define internal void @early() {
  %slot = alloca i32
  store i32 21, ptr %slot
  %answer = call i32 @double(ptr %slot)
  %large = icmp ugt i32 %answer, 9
  br i1 %large, label %set, label %done
set:
  store i32 %answer, ptr @config
  store ptr @other, ptr getelementptr (i8, ptr @config, i64 16)
  br label %done
done:
  ret void
}
define internal void @opaque() { call void @unknown()  ret void }
define internal void @late() { store i32 1, ptr @other  ret void }

; CASE: conventions, aliases and the lists of used globals
@llvm.used = appending addrspace(1) global [2 x ptr] [ptr @zeta, ptr @kept], section "llvm.metadata"
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr @zeta], section "llvm.metadata"
@zeta = internal global i8 0
@public = dso_local alias void (), ptr @hidden
@kept = internal alias void (), ptr @exported
@handler = internal global ptr null
define internal void @hidden() { ret void }
define internal void @helper(ptr nest %chain) { ret void }
define internal void @unused() { ret void }
define dso_local void @exported() {
  call void @helper(ptr nest null)
  call void @public()
  call void @kept()
  ret void
}
define void @install() { store ptr @exported, ptr @handler  ret void }
define void @dispatch() {
  %f = load ptr, ptr @handler
  call void %f()
  ret void
}

; CASE: debug info follows the parts and the flag
@pair = internal global [2 x i32] zeroinitializer, !dbg !3
@state = internal global i32 2, !dbg !7
define i32 @swap(i32 %x) {
  %old = load i32, ptr getelementptr (i8, ptr @pair, i64 4)
  store i32 %x, ptr getelementptr (i8, ptr @pair, i64 4)
  %state = load i32, ptr @state
  store i32 6, ptr @state
  %sum = add i32 %old, %state
  ret i32 %sum
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug, globals: !{!3, !7})
!1 = !DIFile(filename: "swap.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIGlobalVariableExpression(var: !4, expr: !DIExpression())
!4 = distinct !DIGlobalVariable(name: "pair", scope: !0, type: !5, isLocal: true, isDefinition: true)
!5 = !DICompositeType(tag: DW_TAG_array_type, baseType: !6, size: 64)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DIGlobalVariableExpression(var: !8, expr: !DIExpression())
!8 = distinct !DIGlobalVariable(name: "state", scope: !0, type: !6, isLocal: true, isDefinition: true)
