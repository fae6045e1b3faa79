; A read of constant memory is left out of memory(...), but not out of the argument's attributes.
; The copy for a byval argument is a read too.
; ARGS: -passes=function-attrs
target triple = "amdgcn-amd-amdhsa"
declare void @write_image(ptr addrspace(4) readonly captures(none)) memory(write)
declare void @overwrite(ptr addrspace(5) byval(i32) writeonly captures(none)) memory(argmem: write)

define void @f(ptr addrspace(4) %image, ptr addrspace(5) %copied) {
  call void @write_image(ptr addrspace(4) %image)
  call void @overwrite(ptr addrspace(5) byval(i32) %copied)
  ret void
}

; Nor does LLVM look into a constant aggregate to see that it is defined.
define { i8, i32 } @pair() { ret { i8, i32 } { i8 1, i32 2 } }
