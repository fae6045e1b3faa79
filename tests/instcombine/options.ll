; Each option turns off, or cuts short, one of the rules that the first run applies.
; ARGS: -passes=instcombine -instcombine-verify-known-bits
; ARGS: -passes=instcombine -instcombine-code-sinking=false -instcombine-negator-enabled=false -instcombine-maxarray-size=1
; ARGS: -passes=instcombine -instcombine-max-sink-users=0 -instcombine-negator-max-depth=0 -instcombine-simplify-vector-elts-depth=1 -instcombine-max-copied-from-constant-users=1
@table = constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
define i32 @sinks(i1 %p, i32 %x) {
  %product = mul i32 %x, 3
  br i1 %p, label %used, label %unused
used:
  %square = mul i32 %product, %product
  ret i32 %square
unused:
  ret i32 0
}
define i8 @negates(i8 %x, i8 %y, i8 %a, i8 %b) {
  %difference = sub i8 %x, %y
  %once = mul i8 %difference, %a
  %twice = mul i8 %once, %b
  %r = sub i8 0, %twice
  ret i8 %r
}
define [2 x i32] @unpacks(ptr %p) {
  %r = load [2 x i32], ptr %p
  ret [2 x i32] %r
}
define <2 x i8> @drops_lanes(<2 x i8> %v, <2 x i8> %a, <2 x i8> %b, i8 %x) {
  %with = insertelement <2 x i8> %v, i8 %x, i64 1
  %sum = add <2 x i8> %with, %a
  %product = mul <2 x i8> %sum, %b
  %r = shufflevector <2 x i8> %product, <2 x i8> poison, <2 x i32> zeroinitializer
  ret <2 x i8> %r
}
define i32 @reads_the_source(i64 %i) {
  %copy = alloca [4 x i32], align 4
  call void @llvm.memcpy(ptr align 4 %copy, ptr align 4 @table, i64 16, i1 false)
  %place = getelementptr i32, ptr %copy, i64 %i
  %r = load i32, ptr %place
  ret i32 %r
}
