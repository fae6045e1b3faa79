; Attributes and flags as LLVM 23 prints them.
; ARGS:

; CASE: one denormal mode
; EQUAL: denormal_fpenv(preservesign) => "denormal-fp-math"="preserve-sign,preserve-sign"
; EXPECT: denormal-fp-math
declare void @f() denormal_fpenv(preservesign)

; CASE: a denormal mode for float alone
; EQUAL: denormal_fpenv(float: preservesign|ieee) => "denormal-fp-math-f32"="preserve-sign,ieee"
declare void @f() #0
attributes #0 = { nounwind denormal_fpenv(float: preservesign|ieee) }

; CASE: two denormal modes
; EQUAL: denormal_fpenv(dynamic, float: ieee) => "denormal-fp-math"="dynamic,dynamic" "denormal-fp-math-f32"="ieee,ieee"
declare void @f() denormal_fpenv(dynamic, float: ieee)

; CASE: attributes that lost their quotes or their value
; EQUAL: nooutline => "nooutline"
; EQUAL: "uniform-work-group-size" => "uniform-work-group-size"="true"
declare void @f() nooutline "uniform-work-group-size"

; CASE: all of a target's memory
; EQUAL: target_mem: write => target_mem0: write, target_mem1: write
declare void @f() memory(read, target_mem: write)

; CASE: fast-math flags on a conversion
; EQUAL: sitofp nsz => sitofp
; EXPECT: without their fast-math flags
define float @f(i32 %x) {
  %converted = sitofp nsz i32 %x to float
  ret float %converted
}
