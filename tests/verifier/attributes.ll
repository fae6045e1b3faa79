; Attributes in the wrong place, on the wrong type, or at odds with each other.
; ARGS:

; CASE: integer attribute on a pointer
; EXPECT: can only be on an integer
declare void @f(ptr zeroext)

; CASE: pointer attribute on a vector
; EXPECT: can only be on a pointer
declare void @f(<2 x ptr> nonnull)

; CASE: two ways to pass
; EXPECT: 'byval' and 'inreg' contradict
declare void @f(ptr byval(i32) inreg)

; CASE: sret may be in a register
declare void @f(ptr sret(i32) inreg)

; CASE: late sret
; EXPECT: first two parameters
declare void @f(i32, i32, ptr sret(i32))

; CASE: two returned
; EXPECT: only one parameter may be 'returned'
declare i32 @f(i32 returned, i32 returned)

; CASE: returned of another type
; EXPECT: type of the result
declare i64 @f(i32 returned)

; CASE: huge byval
; EXPECT: under 4 GiB
declare void @f(ptr byval([4294967296 x i8]))

; CASE: immarg on a function
; EXPECT: only intrinsics take 'immarg'
declare void @f(i32 immarg)

; CASE: range of another width
; EXPECT: type of its value
declare void @f(i32 range(i8 0, 4))

; CASE: writable without writes
; EXPECT: 'writable'
declare void @f(ptr writable) memory(read)

; CASE: optnone alone
; EXPECT: 'optnone' needs 'noinline'
declare void @f() optnone

; CASE: allocsize of a pointer
; EXPECT: 'allocsize' names parameter 0
declare ptr @f(ptr) allocsize(0)

; CASE: two allocation kinds
; EXPECT: just one of alloc
declare ptr @f() allockind("alloc,free")

; CASE: odd vscale
; EXPECT: powers of two
declare void @f() vscale_range(3,4)

; CASE: feature without a sign
; EXPECT: "xnack" must start with
declare void @f() "target-features"="+cumode,xnack"

; CASE: unknown denormal mode
; EXPECT: cannot be "flush"
declare void @f() "denormal-fp-math-f32"="ieee,flush"

; CASE: boolean string
; EXPECT: cannot be "yes"
declare void @f() "no-nans-fp-math"="yes"

; CASE: two states of ZA
; EXPECT: contradict
declare void @f() "aarch64_in_za" "aarch64_out_za"

; CASE: vector variant of another arity
; EXPECT: vector variant
declare float @f(float) "vector-function-abi-variant"="_ZGV_LLVM_N4vv_f(g)"

; CASE: vector variant
declare float @f(float) "vector-function-abi-variant"="_ZGV_LLVM_N4v_f(g)"
