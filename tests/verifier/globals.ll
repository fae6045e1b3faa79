; Variables, aliases, ifuncs and the headers of functions.
; ARGS:

; CASE: common and not zero
; EXPECT: 'common' variable must be zero
@g = common global i32 1

; CASE: appending scalar
; EXPECT: 'appending'
@g = appending global i32 0

; CASE: scalable variable
; EXPECT: scalable
@g = external global <vscale x 1 x i32>

; CASE: declaration in a comdat
; EXPECT: only a definition
$g = comdat any
@g = external global i32, comdat

; CASE: used but not appending
; EXPECT: must be 'appending'
@g = global i8 0
@llvm.used = global [1 x ptr] [ptr @g]

; CASE: used with a null
; EXPECT: named globals
@g = global i8 0
@llvm.used = appending global [2 x ptr] [ptr @g, ptr null]

; CASE: constructor of two fields
; EXPECT: { i32, ptr, ptr }
@llvm.global_ctors = appending global [0 x { i32, ptr }] zeroinitializer

; CASE: alias of a declaration
; EXPECT: needs a definition
@g = external global i8
@a = alias i8, ptr @g

; CASE: aliases in a cycle
; EXPECT: stands for itself
@a = alias i8, ptr @b
@b = alias i8, getelementptr (i8, ptr @a, i32 1)

; CASE: alias of a weak alias
; EXPECT: may replace
@g = global i8 0
@a = weak alias i8, ptr @g
@b = alias i8, ptr @a

; CASE: undefined resolver
; EXPECT: resolver
@i = ifunc void (), ptr @r
declare ptr @r()

; CASE: associated with itself
; EXPECT: another global
@g = global i8 0, !associated !{ptr @g}

; CASE: absolute symbol anywhere
@g = external global i8, !absolute_symbol !{i64 -1, i64 -1}

; CASE: kernel with a result
; EXPECT: must return void
declare amdgpu_kernel i32 @f()

; CASE: kernel with byval
; EXPECT: allows no 'byval'
declare amdgpu_kernel void @f(ptr byval(i32))

; CASE: variadic PTX kernel
; EXPECT: cannot be variadic
declare ptx_kernel void @f(...)

; CASE: whole wave without its mask
; EXPECT: must be an i1
declare amdgpu_gfx_whole_wave void @f(i32)

; CASE: token parameter
; EXPECT: only an intrinsic
declare void @f(token)

; CASE: intrinsic with a body
; EXPECT: cannot have a body
define void @llvm.mine() {
  ret void
}

; CASE: address of an intrinsic
; EXPECT: can only be called
@g = global ptr @llvm.trap
declare void @llvm.trap()

; CASE: flag set twice
; EXPECT: "a" is set twice
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"a", i32 1}
!1 = !{i32 1, !"a", i32 2}

; CASE: flag that another requires
; EXPECT: lacks the value
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"a", i32 1}
!1 = !{i32 3, !"b", !{!"a", i32 2}}

; CASE: ident without a string
; EXPECT: one string
!llvm.ident = !{!0}
!0 = !{i32 1}
