; Constants take one form as they are built.
; ARGS:
%pair = type <{ i8, %inner }>
%inner = type { ptr, [2 x i8] }
%0 = type opaque

@wraps = global i8 300
@zeros = global [2 x <2 x float>] [<2 x float> <float 0.0, float 0.0>, <2 x float> zeroinitializer]
@text = global [3 x i8] [i8 104, i8 105, i8 10]
@lanes = global <3 x i16> <i16 7, i16 7, i16 7>
@mixed = global <2 x i32> <i32 undef, i32 poison>
@sum = global i32 add (i32 1, i32 2)
@first = global ptr getelementptr (%pair, ptr @packed, i32 0, i32 0)
@nested = global ptr getelementptr inbounds (i8, ptr getelementptr (i8, ptr @text, i64 1), i64 1)
@round_trip = global ptr addrspacecast (ptr addrspace(1) addrspacecast (ptr @later to ptr addrspace(1)) to ptr)
@packed = global %pair <{ i8 1, %inner { ptr @packed, [2 x i8] c"\00\FF" } }>
@later = external global %0
@"\FFodd name" = global { half, bfloat, double, x86_fp80, fp128 } { half 1.5, bfloat 0xR3F80, double 0.1, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000003FFF000000000000 }
@wide = global i128 -170141183460469231731687303715884105728
@0 = private alias i8, getelementptr (i8, ptr @text, i64 2)
