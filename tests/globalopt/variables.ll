; ARGS: -passes=globalopt -mtriple=amdgcn-amd-amdhsa
; ARGS: -passes=globalopt -mtriple=nvptx64-nvidia-cuda

; CASE: what is never written folds, what is never read goes, and an aggregate splits
@table = internal addrspace(1) global [2 x i32] [i32 4, i32 9]
@log = internal addrspace(1) global i32 0
@pair = internal addrspace(1) global { i32, float } zeroinitializer, align 16
@state = internal addrspace(1) global i32 5
define i32 @f(i32 %x, i1 %c) {
  %nine = load i32, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @table, i64 4)
  store i32 %x, ptr addrspace(1) @log
  %old = load i32, ptr addrspace(1) @pair
  store i32 %x, ptr addrspace(1) @pair
  store float 1.0, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @pair, i64 4)
  %state = load i32, ptr addrspace(1) @state
  store i32 8, ptr addrspace(1) @state
  %sum = add i32 %nine, %old
  %all = add i32 %sum, %state
  ret i32 %all
}

; CASE: shared memory cannot be given an initial value, but global memory can
@shared = internal addrspace(3) global i32 undef
@global = internal addrspace(1) global i32 undef
define void @set() {
  store i32 7, ptr addrspace(3) @shared
  store i32 7, ptr addrspace(1) @global
  ret void
}
define i32 @get() {
  %a = load i32, ptr addrspacecast (ptr addrspace(3) @shared to ptr)
  %b = load i32, ptr addrspace(1) @global
  %sum = add i32 %a, %b
  ret i32 %sum
}

; CASE: a variable moves to the stack only from the address space of allocas
@generic = internal global i32 0
@shared = internal addrspace(3) global i32 poison
@private = internal addrspace(5) global i32 0
declare void @barrier() convergent
define i32 @f(i32 %x) norecurse {
  store i32 %x, ptr @generic
  store i32 %x, ptr addrspace(3) @shared
  store i32 %x, ptr addrspace(5) @private
  call void @barrier()
  %a = load i32, ptr @generic
  %b = load i32, ptr addrspace(3) @shared
  %c = load i32, ptr addrspace(5) @private
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  ret i32 %sum
}
!listed = !{!0}
!0 = !{ptr @generic, ptr addrspace(5) @private}

; CASE: atomic, volatile and host-set variables keep their accesses
@flag = internal addrspace(1) global i32 0
@polled = internal addrspace(1) global i32 0
@given = internal addrspace(1) externally_initialized global i32 0
define i32 @f() {
  %a = load atomic i32, ptr addrspace(1) @flag acquire, align 4
  store atomic i32 1, ptr addrspace(1) @flag release, align 4
  %b = load volatile i32, ptr addrspace(1) @polled
  %c = load i32, ptr addrspace(1) @given
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  ret i32 %sum
}
