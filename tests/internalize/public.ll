; ARGS: -passes=internalize
; ARGS: -passes=internalize -internalize-public-api-list=k*_[a-c],sec?nd
; ARGS: -passes=internalize -internalize-public-api-list=*_[^a-c],[oops
; ARGS: -passes=internalize<preserve-gv=alone> -internalize-public-api-list=*
$alone = comdat any
$first = comdat any

@llvm.used = appending global [1 x ptr] [ptr @pinned]
@pinned = global i8 0
@filled = externally_initialized global i8 0
@alone = linkonce_odr hidden global i8 0, comdat
@first = linkonce_odr global i8 0, comdat
@second = linkonce_odr global i8 0, comdat($first)
@other_name = alias i8, ptr @pinned

declare void @imported()

define void @kernel_a() {
  ret void
}

define protected void @kernel_z() {
  ret void
}
