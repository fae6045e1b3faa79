//! What LLVM cannot be asked about: the `-wavepass-*` switches, the report of a split, and clspv's pass.

use wavepass_driver::{Placement, Report, Request, Severity, Tool, Topic, run};

const AMDGCN: &str = "-mtriple=amdgcn-amd-amdhsa";

fn opt(ir: &str, args: &[&str]) -> Report {
    run(&Request::new(
        ir,
        [&["-S", "-verify-each", "-verify-analysis-invalidation"], args].concat(),
    ))
}

fn split(ir: &str, args: &[&str]) -> Report {
    let mut request = Request::new(ir, args.iter().copied());
    request.tool = Tool::Split;
    run(&request)
}

fn departs(report: &Report) -> bool {
    report.diagnostics.iter().any(|it| it.topic == Topic::Departure)
}

fn error(report: &Report) -> &str {
    let error = report.diagnostics.iter().find(|it| it.severity == Severity::Error);
    &error.expect("the run fails").message
}

/// The names that each part defines.
fn contents(report: &Report) -> Vec<Vec<&str>> {
    let definitions = |text| str::lines(text).filter(|line| line.starts_with("define"));
    let names = |text| definitions(text).filter_map(|line| line.split(['@', '(']).nth(1)).collect();
    report.files.iter().map(|file| names(&file.text)).collect()
}

const DISPATCH: &str = "
    define void @add() { ret void }
    define void @mul() { ret void }
    define amdgpu_kernel void @sums(ptr %f) { call void %f(), !callees !{ptr @add}  ret void }
    define amdgpu_kernel void @products(ptr %f) { call void %f(), !callees !{ptr @mul}  ret void }";

#[test]
fn ignoring_callees_is_like_having_none() {
    let trusted = split(DISPATCH, &[AMDGCN]);
    assert_eq!(contents(&trusted), [["mul", "products"], ["add", "sums"]]);
    assert!(!departs(&trusted));

    let ignored = split(DISPATCH, &[AMDGCN, "-wavepass-ignore-callees"]);
    let bare = DISPATCH.replace(", !callees !{ptr @add}", "").replace(", !callees !{ptr @mul}", "");
    assert_eq!(contents(&ignored), [["add", "mul", "sums", "products"]]);
    assert_eq!(contents(&ignored), contents(&split(&bare, &[AMDGCN])));
    assert!(departs(&ignored));
}

#[test]
fn the_report_says_what_pulled_a_function_in() {
    let ir = "
        define internal void @leaf() { ret void }
        define internal void @middle() { call void @leaf()  ret void }
        define amdgpu_kernel void @deep() { call void @middle()  ret void }
        define amdgpu_kernel void @shallow() { call void @leaf()  ret void }";
    let report = split(ir, &[AMDGCN, "-o", "part"]).split.unwrap();
    let name = |id: u32| report.functions[id as usize].name.as_str();
    let members = |part: usize| {
        let members = report.parts[part].members.iter();
        members.map(|it| (name(it.function), it.caller.map(name))).collect::<Vec<_>>()
    };
    assert_eq!(members(0), [("shallow", None), ("leaf", Some("shallow"))]);
    assert_eq!(members(1), [("deep", None), ("middle", Some("deep")), ("leaf", Some("middle"))]);
    assert_eq!((report.cost, report.parts[1].cost, report.parts[1].file.as_str()), (7, 5, "part1"));
    let clusters: Vec<_> =
        report.clusters.iter().map(|it| (name(it.roots[0]), it.part, it.placement)).collect();
    assert_eq!(clusters, [("deep", 1, Placement::Cheapest), ("shallow", 0, Placement::Cheapest)]);
}

#[test]
fn the_graph_keeps_names_as_text() {
    let ir = r#"define void @"<a|b>\22"(ptr %f) { call void %f()  ret void }"#;
    let report = split(ir, &[AMDGCN, "-amdgpu-module-splitting-print-module-dotcfg=g.dot"]);
    let dot = &report.files.last().unwrap().text;
    assert!(dot.contains(r#"label="{\<a\|b\>\"|non-copyable cost:2}""#), "{dot}");
    assert!(dot.contains("Node0x0 -> Node0x0[style=\"dashed\"];"), "{dot}");
}

#[test]
fn split_refuses_what_llvm_crashes_on() {
    assert!(error(&split(DISPATCH, &[])).contains("needs an amdgcn -mtriple"));
    assert!(error(&split(DISPATCH, &[AMDGCN, "-j0"])).contains("at least 1"));
    let too_deep = split(DISPATCH, &[AMDGCN, "-amdgpu-module-splitting-max-depth=17"]);
    assert!(error(&too_deep).contains("at most 16"));
    assert_eq!(contents(&split(DISPATCH, &[AMDGCN, "-j=4000000000"])).len(), 2);

    let stray_alias = "
        @other = alias void (), ptr @target
        define amdgpu_kernel void @target() { ret void }
        define amdgpu_kernel void @user(ptr %p) { store ptr @other, ptr %p  ret void }";
    assert!(error(&split(stray_alias, &[AMDGCN])).contains("alias '@other'"));
}

#[test]
fn simplifylib_folds_the_wave_size_only_on_request() {
    const SWITCH: &str = "-wavepass-simplifylib-folds-wavefrontsize";
    let ir = "define i32 @f() { %w = call i32 @llvm.amdgcn.wavefrontsize()  ret i32 %w }";
    for (args, result) in [
        (&["-mcpu=gfx900"][..], "%w"),
        (&[SWITCH, "-mcpu=gfx900"], "64"),
        (&[SWITCH, "-mcpu=gfx1100"], "32"),
        (&[SWITCH, "-mcpu=gfx1100", "-mattr=+wavefrontsize64"], "64"),
        (&[SWITCH], "64"),
        (&[SWITCH, "-mcpu=generic"], "%w"),
        (&[SWITCH, "-mcpu=gfx900", "-amdgpu-prelink"], "%w"),
    ] {
        let report = opt(ir, &[&[AMDGCN, "-passes=amdgpu-simplifylib"], args].concat());
        assert!(report.output.contains(&format!("ret i32 {result}")), "{args:?}");
        assert_eq!(departs(&report), args.contains(&SWITCH));
    }
}

#[test]
fn simplifylib_folds_the_vectors_that_llvm_aborts_on() {
    let ir = "
        declare <2 x half> @_Z4sqrtDv2_Dh(<2 x half>)
        define <2 x half> @f() {
          %r = call <2 x half> @_Z4sqrtDv2_Dh(<2 x half> <half 1.0, half 0.0>)
          ret <2 x half> %r
        }";
    let output = opt(ir, &[AMDGCN, "-passes=amdgpu-simplifylib"]).output;
    assert!(output.contains("ret <2 x half> <half 0xH3C00, half 0xH0000>"), "{output}");
}

/// Runs clspv's pass on `code`, after spelling out its short names.
fn inline_reads(code: &str) -> Report {
    let declarations = "
        declare i32 @READ3(IMAGE3, SAMPLER)
        declare i32 @READ2(IMAGE2, SAMPLER)
        declare SAMPLER @__translate_sampler_initializer(i32)";
    let ir = format!("{declarations}{code}")
        .replace("READ3", "_Z11read_imagei14ocl_image3d_ro11ocl_samplerDv4_f")
        .replace("READ2", "_Z11read_imagei14ocl_image2d_ro11ocl_samplerDv2_f")
        .replace("IMAGE3", r#"target("spirv.Image", void, 2, 0, 0, 0, 0, 0, 0)"#)
        .replace("IMAGE2", r#"target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)"#)
        .replace("SAMPLER", r#"target("spirv.Sampler")"#);
    opt(&ir, &["-passes=inline-func-with-read-image3d-non-literal-sampler", "-pass-remarks=inline"])
}

/// The functions that the last definition calls.
fn kernel_calls(report: &Report) -> Vec<&str> {
    let kernel = report.output.rsplit("define ").next().unwrap();
    let calls = kernel.lines().filter(|line| line.contains("call "));
    calls
        .filter_map(|line| line.split_once('@')?.1.split(['(', '_']).find(|it| !it.is_empty()))
        .collect()
}

const FLAT_HELPER_AND_KERNEL: &str = "
    define i32 @flat(IMAGE2 %i, SAMPLER %s) { %t = call i32 @READ2(IMAGE2 %i, SAMPLER %s)  ret i32 %t }
    define i32 @outer(IMAGE3 %i, SAMPLER %s) { %t = call i32 @inner(IMAGE3 %i, SAMPLER %s)  ret i32 %t }
    define spir_kernel void @main(IMAGE2 %picture, IMAGE3 %volume, SAMPLER %s) {
      call i32 @flat(IMAGE2 %picture, SAMPLER %s)
      call i32 @outer(IMAGE3 %volume, SAMPLER %s)
      ret void
    }";

#[test]
fn a_variable_sampler_inlines_every_sampled_read() {
    let report = inline_reads(&format!(
        "define i32 @inner(IMAGE3 %i, SAMPLER %s) {{
           call void null()
           %t = call i32 @READ3(IMAGE3 %i, SAMPLER %s)
           ret i32 %t
         }} {FLAT_HELPER_AND_KERNEL}"
    ));
    assert_eq!(kernel_calls(&report), ["Z11read", "Z11read"]);
    let remarks: Vec<_> = report.remarks.iter().map(|it| it.message.as_str()).collect();
    let cause = "because '@inner' reads a 3D image with the non-literal sampler '%s'";
    assert_eq!(
        remarks,
        [format!("round 1 inlines 2 calls, {cause}"), format!("round 2 inlines 1 call, {cause}")]
    );
}

#[test]
fn a_literal_sampler_inlines_nothing() {
    let report = inline_reads(&format!(
        "define i32 @inner(IMAGE3 %i, SAMPLER %unused) {{
           %s = call SAMPLER @__translate_sampler_initializer(i32 18)
           %t = call i32 @READ3(IMAGE3 %i, SAMPLER %s)
           ret i32 %t
         }} {FLAT_HELPER_AND_KERNEL}"
    ));
    assert_eq!(kernel_calls(&report), ["flat", "outer"]);
}

#[test]
fn a_recursive_reader_is_an_error() {
    let report = inline_reads(&format!(
        "define i32 @inner(IMAGE3 %i, SAMPLER %s) {{
           call i32 @READ3(IMAGE3 %i, SAMPLER %s)
           %t = call i32 @outer(IMAGE3 %i, SAMPLER %s)
           ret i32 %t
         }} {FLAT_HELPER_AND_KERNEL}"
    ));
    assert!(error(&report).contains("is recursive and reads an image"));
}

#[test]
fn a_retyped_load_keeps_amdgpu_hints_only_on_request() {
    let ir = "
        define float @f(ptr %p) {
          %bits = load i32, ptr %p, !amdgpu.last.use !{}
          %value = bitcast i32 %bits to float
          ret float %value
        }";
    for switch in ["-S", "-wavepass-keep-amdgpu-load-metadata"] {
        let report = opt(ir, &[AMDGCN, "-passes=instcombine", switch]);
        assert!(report.output.contains("load float"));
        assert_eq!(report.output.contains("!amdgpu.last.use"), switch != "-S");
        assert_eq!(departs(&report), switch != "-S");
    }
}
