; Triples and layouts as LLVM 23 prints them.
; ARGS: -passes=instcombine

; CASE: a triple that names a processor
; EQUAL: amdgpu11.00-amd-amdhsa => amdgcn-amd-amdhsa
; EQUAL: @lanes() { => @lanes() "target-cpu"="gfx1100" {
; EXPECT: with -mcpu=gfx1100
target triple = "amdgpu11.00-amd-amdhsa"
define i32 @lanes() {
  ret i32 0
}

; CASE: a triple that names none
; EQUAL: amdgpu-amd-amdhsa => amdgcn-amd-amdhsa
target triple = "amdgpu-amd-amdhsa"

; CASE: a null of all zeros
; EQUAL: pz1:32:32 => p1:32:32
target datalayout = "e-pz1:32:32"
