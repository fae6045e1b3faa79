; Only these functions of a GPU's runtime are known, and only with their own types.
; ARGS: -passes=inferattrs -mtriple=nvptx64-nvidia-cuda
; ARGS: -passes=inferattrs -mtriple=amdgcn-amd-amdhsa

; CASE: known
declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @__nvvm_reflect(ptr)
declare ptr @__kmpc_alloc_shared(i64)
declare i32 @vprintf(ptr, ptr)

; CASE: unknown
declare ptr @malloc(i8)
declare void @free(ptr) nobuiltin
