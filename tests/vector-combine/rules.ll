; Each rule, by the costs of no target, of AMDGPU and of NVPTX.
; ARGS: -passes=vector-combine
; ARGS: -passes=vector-combine -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; ARGS: -passes=vector-combine -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80

define <2 x i16> @whole_register(ptr dereferenceable(16) %p) {
  %x = load i16, ptr %p, align 4
  %r = insertelement <2 x i16> poison, i16 %x, i32 0
  ret <2 x i16> %r
}

define <4 x i32> @padded_load(ptr dereferenceable(16) %p) {
  %v = load <2 x i32>, ptr %p
  %r = shufflevector <2 x i32> %v, <2 x i32> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>
  ret <4 x i32> %r
}

define i32 @one_lane_loaded(ptr %p, i32 %i) {
  %lane = and i32 %i, 3
  %v = load <4 x i32>, ptr %p
  %r = extractelement <4 x i32> %v, i32 %lane
  ret i32 %r
}

define void @one_lane_stored(ptr %p, i8 %x) {
  %old = load <4 x i8>, ptr %p
  %new = insertelement <4 x i8> %old, i8 %x, i32 2
  store <4 x i8> %new, ptr %p
  ret void
}

define i32 @loaded_as_scalar(ptr %p) {
  %v = load <4 x i8>, ptr %p
  %r = bitcast <4 x i8> %v to i32
  ret i32 %r
}

define <2 x i32> @first_lanes_loaded(ptr %p) {
  %v = load <4 x i32>, ptr %p
  %r = shufflevector <4 x i32> %v, <4 x i32> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x i32> %r
}

define <2 x i8> @one_lane_computed(i8 %x) {
  %v = insertelement <2 x i8> <i8 1, i8 2>, i8 %x, i32 1
  %r = mul nsw <2 x i8> %v, <i8 3, i8 5>
  ret <2 x i8> %r
}

define half @two_lanes_added(<2 x half> %v) {
  %a = extractelement <2 x half> %v, i32 0
  %b = extractelement <2 x half> %v, i32 1
  %r = fadd half %a, %b
  ret half %r
}

define <2 x float> @lane_negated(<2 x float> %v, <2 x float> %w) {
  %x = extractelement <2 x float> %w, i32 1
  %minus = fneg float %x
  %r = insertelement <2 x float> %v, float %minus, i32 1
  ret <2 x float> %r
}

define <4 x i32> @lane_moved(<4 x i32> %v, <2 x i32> %w) {
  %x = extractelement <2 x i32> %w, i32 1
  %r = insertelement <4 x i32> %v, i32 %x, i32 3
  ret <4 x i32> %r
}

define <2 x i8> @operations_merged(<2 x i8> %a, <2 x i8> %b, <2 x i8> %c) {
  %x = add nuw <2 x i8> %a, %b
  %y = add nuw nsw <2 x i8> %c, %a
  %r = shufflevector <2 x i8> %x, <2 x i8> %y, <2 x i32> <i32 1, i32 2>
  ret <2 x i8> %r
}

define <4 x i32> @casts_merged(<2 x i16> %a, <2 x i16> %b) {
  %x = zext nneg <2 x i16> %a to <2 x i32>
  %y = sext <2 x i16> %b to <2 x i32>
  %r = shufflevector <2 x i32> %x, <2 x i32> %y, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  ret <4 x i32> %r
}

define <2 x i32> @shuffles_merged(<2 x i32> %a, <2 x i32> %b) {
  %x = shufflevector <2 x i32> %a, <2 x i32> %b, <2 x i32> <i32 3, i32 0>
  %r = shufflevector <2 x i32> %x, <2 x i32> %a, <2 x i32> <i32 3, i32 0>
  ret <2 x i32> %r
}

define <2 x float> @turned_and_back(<2 x float> %a) {
  %turned = shufflevector <2 x float> %a, <2 x float> poison, <2 x i32> <i32 1, i32 0>
  %minus = fneg <2 x float> %turned
  %r = shufflevector <2 x float> %minus, <2 x float> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x float> %r
}

define <4 x i16> @cast_first(<2 x i32> %a) {
  %turned = shufflevector <2 x i32> %a, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  %r = bitcast <2 x i32> %turned to <4 x i16>
  ret <4 x i16> %r
}

define <2 x i32> @logic_first(<2 x i16> %a, <2 x i16> %b) {
  %x = zext <2 x i16> %a to <2 x i32>
  %y = zext <2 x i16> %b to <2 x i32>
  %r = xor <2 x i32> %x, %y
  ret <2 x i32> %r
}

define i32 @byte_by_shift(<4 x i8> %bytes) {
  %wide = zext <4 x i8> %bytes to <4 x i32>
  %r = extractelement <4 x i32> %wide, i32 2
  ret i32 %r
}

define i8 @reductions_merged(<4 x i8> %a, <4 x i8> %b) {
  %x = call i8 @llvm.vector.reduce.add.v4i8(<4 x i8> %a)
  %y = call i8 @llvm.vector.reduce.add.v4i8(<4 x i8> %b)
  %r = sub i8 %x, %y
  ret i8 %r
}

define <4 x float> @short_vector_mixed_in(<4 x float> %v, <3 x float> %w) {
  %x = extractelement <3 x float> %w, i32 0
  %y = extractelement <3 x float> %w, i32 2
  %one = insertelement <4 x float> %v, float %x, i32 0
  %r = insertelement <4 x float> %one, float %y, i32 2
  ret <4 x float> %r
}

define i8 @halved_twice(<4 x i8> %v) {
  %upper = shufflevector <4 x i8> %v, <4 x i8> poison, <4 x i32> <i32 2, i32 3, i32 poison, i32 poison>
  %two = xor <4 x i8> %v, %upper
  %second = shufflevector <4 x i8> %two, <4 x i8> poison, <4 x i32> <i32 1, i32 poison, i32 poison, i32 poison>
  %one = xor <4 x i8> %two, %second
  %r = extractelement <4 x i8> %one, i32 0
  ret i8 %r
}
