; Divisions go through floats, and products of small numbers through the 24-bit multiplier.
; ARGS: -passes=amdgpu-codegenprepare -mcpu=gfx900
; ARGS: -amdgpu-codegenprepare -mcpu=gfx1100 -amdgpu-codegenprepare-expand-div64
target triple = "amdgcn-amd-amdhsa"

define i32 @words(i32 %x, i32 %y) {
  %r = srem i32 %x, %y
  ret i32 %r
}

define <2 x i16> @halves(<2 x i16> %x, i16 %y) {
  %d = insertelement <2 x i16> splat (i16 7), i16 %y, i32 0
  %r = udiv <2 x i16> %x, %d
  ret <2 x i16> %r
}

define i64 @wide(i64 %x, i64 %y) {
  %r = sdiv i64 %x, %y
  ret i64 %r
}

define i64 @products(i16 %a, i16 %b, i1 %c) {
  %x = sext i16 %a to i64
  %y = sext i16 %b to i64
  %product = mul i64 %x, %y
  %pick = select i1 %c, i64 4, i64 6
  %share = udiv i64 24, %pick
  %r = xor i64 %product, %share
  ret i64 %r
}

define i32 @lane() !reqd_work_group_size !0 {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %r = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  ret i32 %r
}

!0 = !{i32 64, i32 2, i32 1}
