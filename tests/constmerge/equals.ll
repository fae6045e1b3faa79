; Merging the texts makes the lists equal too. Other address spaces are left alone.
; ARGS: -passes=constmerge
@text = private unnamed_addr constant [2 x i8] c"hi", align 4
@same = private unnamed_addr constant [2 x i8] c"hi"
@list = internal constant ptr @text
@twin = internal unnamed_addr constant ptr @same
@named = internal constant i32 1
@named_too = internal constant i32 1
@device = internal unnamed_addr addrspace(4) constant i32 2
@device_too = internal unnamed_addr addrspace(4) constant i32 2
@unused = internal global i8 0
declare void @use(...)
define void @f() {
  call void (...) @use(ptr @list, ptr @twin, ptr @named, ptr @named_too, ptr addrspace(4) @device, ptr addrspace(4) @device_too)
  ret void
}
