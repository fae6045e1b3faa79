; ARGS: -passes=argpromotion -pass-remarks=argpromotion
target triple = "amdgcn-amd-amdhsa"

; CASE: two fields become parameters, an unused pointer goes, and three fields are too many
define internal i32 @sum(ptr addrspace(5) %pair, ptr %unused) !dbg !3 {
  %second = getelementptr i8, ptr addrspace(5) %pair, i32 4
  %a = load i32, ptr addrspace(5) %pair, !range !{i32 0, i32 9}, !noundef !{}
  %b = load i32, ptr addrspace(5) %second
  %sum = add i32 %a, %b
  ret i32 %sum
}
define internal void @three(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4
  %r = getelementptr i8, ptr %p, i64 8
  load i32, ptr %p
  load i32, ptr %q
  load i32, ptr %r
  ret void
}
define i32 @caller(ptr addrspace(5) %pair, ptr %p) {
  %sum = call i32 @sum(ptr addrspace(5) %pair, ptr %p)
  call void @three(ptr %p)
  ret i32 %sum
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "sum.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "sum", file: !1, line: 1, scopeLine: 2, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)

; CASE: a load does not move above a barrier or a fence, but does above a store to another space
define internal i32 @after_barrier(ptr addrspace(3) %p) convergent {
  call void @llvm.amdgcn.s.barrier()
  %x = load i32, ptr addrspace(3) %p
  ret i32 %x
}
define internal i32 @after_fence(ptr addrspace(3) %p) {
  fence syncscope("workgroup") acquire
  %x = load i32, ptr addrspace(3) %p
  ret i32 %x
}
define internal i32 @after_global(ptr addrspace(3) %p, ptr addrspace(1) %out) {
  store i32 0, ptr addrspace(1) %out
  %x = load i32, ptr addrspace(3) %p
  ret i32 %x
}
define internal i32 @after_flat(ptr addrspace(3) %p, ptr %out) {
  store i32 0, ptr %out
  %x = load i32, ptr addrspace(3) %p
  ret i32 %x
}
define void @caller(ptr addrspace(3) %p, ptr addrspace(1) %global, ptr %flat) convergent {
  call i32 @after_barrier(ptr addrspace(3) %p)
  call i32 @after_fence(ptr addrspace(3) %p)
  call i32 @after_global(ptr addrspace(3) %p, ptr addrspace(1) %global)
  call i32 @after_flat(ptr addrspace(3) %p, ptr %flat)
  ret void
}

; CASE: a guarded load moves only if it is safe, and caller and callee must agree on features
define internal i32 @guarded(i1 %c, ptr addrspace(5) %safe, ptr addrspace(1) %unknown) {
  br i1 %c, label %read, label %skip
read:
  %a = load i32, ptr addrspace(5) %safe
  %b = load i32, ptr addrspace(1) %unknown
  %sum = add i32 %a, %b
  ret i32 %sum
skip:
  ret i32 0
}
define internal i32 @featured(ptr addrspace(5) %p) "target-features"="+dpp" {
  %x = load i32, ptr addrspace(5) %p
  ret i32 %x
}
define internal i32 @own_copy(ptr addrspace(5) byval(i32) align 4 %p) {
  store i32 1, ptr addrspace(5) %p
  %x = load i32, ptr addrspace(5) %p
  ret i32 %x
}
define void @caller(i1 %c, ptr addrspace(1) %unknown) {
  %slot = alloca i32, addrspace(5)
  call i32 @guarded(i1 %c, ptr addrspace(5) %slot, ptr addrspace(1) %unknown)
  call i32 @featured(ptr addrspace(5) %slot)
  call i32 @own_copy(ptr addrspace(5) byval(i32) align 4 %slot)
  ret void
}
