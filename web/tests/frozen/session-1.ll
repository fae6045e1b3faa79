; wavepass session 1
; args: -passes='instcombine' -mcpu=gfx900 -pass-remarks=%C3%A9%25
; split: -j=5
; view: pipeline
; function: @second
; step: 1
; value: before:1

; é, 100%
target triple = "amdgcn-amd-amdhsa"

define i32 @first() {
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  ret i32 %size
}

define i32 @second() {
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  ret i32 %size
}
