; Floats, lanes and shuffles, as clang emits them for OpenCL vectors.
; ARGS: -passes=instcombine<no-verify-fixpoint>
target triple = "amdgcn-amd-amdhsa"

define float @constants(float %x) {
  %shifted = fsub float %x, 1.0
  %halved = fdiv float %shifted, 2.0
  %negated = fneg float %halved
  ret float %negated
}

define <4 x float> @literal(float %x) {
  %a = insertelement <4 x float> poison, float %x, i32 0
  %b = insertelement <4 x float> %a, float 0.0, i32 1
  %c = insertelement <4 x float> %b, float 0.0, i32 2
  %d = insertelement <4 x float> %c, float 1.0, i32 3
  ret <4 x float> %d
}

define <4 x float> @swizzle(<4 x float> %colour, <4 x float> %pixel) {
  %rgb = shufflevector <4 x float> %colour, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %wide = shufflevector <3 x float> %rgb, <3 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
  %mixed = shufflevector <4 x float> %pixel, <4 x float> %wide, <4 x i32> <i32 4, i32 5, i32 6, i32 3>
  ret <4 x float> %mixed
}

define float @one_lane(<4 x float> %v) {
  %scaled = fmul <4 x float> %v, <float 1.0, float 2.0, float 3.0, float 4.0>
  %lane = extractelement <4 x float> %scaled, i32 2
  ret float %lane
}
