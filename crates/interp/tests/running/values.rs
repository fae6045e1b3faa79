use crate::{Kernel, kernel};

#[test]
fn operations_give_the_values_of_the_langref() {
    for (body, expected) in [
        ("%r = add nsw i32 %id, 2147483646", "2147483646 2147483647 poison"),
        ("%r = lshr exact i32 %id, 1", "0 poison 1"),
        ("%w = zext i32 %id to i128  %s = shl i128 %w, 100  %n = call i128 @llvm.ctlz(i128 %s, i1 true)  %r = trunc i128 %n to i32", "poison 27 26"),
        ("%r = call i32 @llvm.fshl(i32 1, i32 -1, i32 %id)", "1 3 7"),
        ("%s = call {i32, i1} @llvm.usub.with.overflow(i32 %id, i32 1)  %o = extractvalue {i32, i1} %s, 1  %r = sext i1 %o to i32", "-1 0 0"),
        ("%r = extractelement <2 x i32> <i32 7, i32 undef>, i32 %id", "7 undef poison"),
        ("%v = insertelement <2 x i16> <i16 1, i16 1>, i16 0, i32 %id  %r = bitcast <2 x i16> %v to i32", "65536 1 poison"),
        ("%v = shufflevector <2 x i32> <i32 1, i32 2>, <2 x i32> <i32 30, i32 40>, <2 x i32> <i32 3, i32 0>  %r = call i32 @llvm.vector.reduce.add(<2 x i32> %v)", "41 41 41"),
        ("%f = uitofp i32 %id to half  %q = fdiv ninf half 3.0, %f  %r = fptosi half %q to i32", "poison 3 1"),
        ("%f = uitofp i32 %id to float  %m = call float @llvm.fma(float %f, float 2.5, float 0.5)  %r = fptoui float %m to i32", "0 3 5"),
        ("%p = call {float, i32} @llvm.frexp.f32.i32(float 8.0)  %r = extractvalue {float, i32} %p, 1", "4 4 4"),
        ("%f = call float @llvm.ldexp(float 3.0, i32 %id)  %r = call i32 @llvm.lround.i32.f32(float %f)", "3 6 12"),
        ("%r = call i32 @llvm.sshl.sat(i32 1073741823, i32 %id)", "1073741823 2147483646 2147483647"),
        ("%p = alloca i32  store i32 5, ptr %p
          %v = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %p, <2 x i1> <i1 true, i1 false>, <2 x i32> splat (i32 9))
          %r = extractelement <2 x i32> %v, i32 %id", "5 9 poison"),
        ("%p = alloca i32  store i32 5, ptr %p
          %v = call <2 x i32> @llvm.masked.expandload.v2i32(ptr %p, <2 x i1> <i1 false, i1 true>, <2 x i32> splat (i32 9))
          %r = extractelement <2 x i32> %v, i32 %id", "9 5 poison"),
        ("%p = alloca i32  store i32 %id, ptr %p  %q = call ptr addrspace(101) @llvm.nvvm.internal.addrspace.wrap(ptr %p)
          %r = load i32, ptr addrspace(101) %q", "0 1 2"),
        ("%m = call i32 @llvm.umax(i32 range(i32 0, 1) %id, i32 0)  %r = select i1 false, i32 %m, i32 %id", "0 1 2"),
        ("%r = call range(i32 1, 2) i32 @llvm.umax(i32 %id, i32 1)", "1 1 poison"),
        ("%p = alloca i32  store i16 1, ptr %p  %v = load i32, ptr %p  %r = and i32 %v, 255", "1 1 1"),
        ("%p = alloca i32  %q = alloca i32  call void @llvm.memset(ptr %p, i8 1, i32 4, i1 false)  store i32 0, ptr %q
          call void @llvm.memcpy(ptr %q, ptr %p, i32 %id, i1 false)  %r = load i32, ptr %q", "0 1 257"),
        ("%p = alloca i32  store i32 1, ptr %p  %x = cmpxchg ptr %p, i32 %id, i32 9 monotonic monotonic  %r = load i32, ptr %p", "1 9 1"),
    ] {
        assert_eq!(kernel(3, body).on_nvptx().results(), expected, "{body}");
    }
}

#[test]
fn a_branch_on_a_frozen_value_is_a_choice() {
    let body = "%r = freeze i32 poison  switch i32 %r, label %end []  end:";
    assert!(kernel(1, body).run().first_choice.is_some());
    assert!(kernel(1, &body.replace("poison", "1")).run().first_choice.is_none());
}

#[test]
fn each_vendor_has_its_name_for_a_function() {
    for name in ["_Z4sqrtf", "__ocml_sqrt_f32", "__nv_sqrtf"] {
        let body = format!("%f = call float @{name}(float 49.0)  %r = fptosi float %f to i32");
        let beside = &format!("declare float @{name}(float)");
        assert_eq!(Kernel { beside, ..kernel(1, &body) }.results(), "7");
    }
}

#[test]
fn printf_writes_lane_by_lane() {
    let beside = r#"declare i32 @printf(ptr, ...)
        @format = constant [18 x i8] c"%2d %lX %.1f%% %s\00"
        @end = constant [2 x i8] c"\0A\00""#;
    let body = "%n = sub i32 0, %id
        %r = call i32 (ptr, ...) @printf(ptr @format, i32 %n, i64 255, double 1.5, ptr @end)";
    assert_eq!(Kernel { beside, ..kernel(2, body) }.run().printed, b" 0 FF 1.5% \n-1 FF 1.5% \n");
}

#[test]
fn a_conversion_rounds_and_saturates_as_its_name_says() {
    for (name, expected) in [
        ("_Z11convert_intf", "-2"),
        ("_Z15convert_int_rtnf", "-3"),
        ("_Z15convert_int_rtef", "-3"),
        ("_Z16convert_uint_satf", "0"),
    ] {
        let (body, beside) =
            (format!("%r = call i32 @{name}(float -2.75)"), &format!("declare i32 @{name}(float)"));
        assert_eq!(Kernel { beside, ..kernel(1, &body) }.results(), expected, "{name}");
    }
}
