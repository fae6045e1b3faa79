//! What AMDGPU's passes make of a kernel's arguments and memory: run, explained and measured.

use wavepass_driver::views::{Finding, Footprint, Kernel, Question};
use wavepass_driver::{Agreement, Request, Tool};

use crate::check::check;
use crate::{AMDGPU, said, tool};

fn after(passes: &str, flags: &[&str], text: &str) -> String {
    let passes = format!("-passes={passes}");
    let report = tool(Tool::Opt, text, &[&[&passes, "-S"], flags].concat(), None);
    assert!(report.succeeded(), "{}", said(&report));
    report.output
}

#[track_caller]
fn assert_agreement(before: &str, after: &str, expected: Agreement) {
    let report = check(before, after);
    let first = report.verdicts.first().map(|it| it.agreement);
    assert_eq!(first, Some(expected), "{}\n{after}", said(&report));
}

/// The passes keep the first kernel's results, and no longer do with one edit to their output.
#[track_caller]
fn assert_judged(passes: &str, flags: &[&str], body: &str, [right, wrong]: [&str; 2]) {
    let before = format!("{AMDGPU}{body}");
    let lowered = after(passes, flags, &before);
    assert_agreement(&before, &lowered, Agreement::Same);
    assert!(lowered.contains(right), "no '{right}' in {lowered}");
    assert_agreement(&before, &lowered.replacen(right, wrong, 1), Agreement::Differs);
}

#[test]
fn arguments_are_read_from_their_segment() {
    let body =
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, i8 noundef %a, i8 %b, <3 x i32> %v,
                                             ptr addrspace(4) byref([2 x i32]) %pair) {
          %difference = sub i8 %a, %b
          store i8 %difference, ptr addrspace(1) %out
          %second = getelementptr i32, ptr addrspace(4) %pair, i64 1
          %word = load i32, ptr addrspace(4) %second
          %all = insertelement <3 x i32> %v, i32 %word, i32 1
          %rest = getelementptr i8, ptr addrspace(1) %out, i64 16
          store <3 x i32> %all, ptr addrspace(1) %rest
          ret void
        }";
    assert_judged("amdgpu-lower-kernel-arguments", &[], body, [", 8\n", ", 16\n"]);
}

#[test]
fn hidden_parameters_get_the_implicit_arguments() {
    let body = "define amdgpu_kernel void @k(ptr addrspace(1) inreg %out) {
          %base = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
          %at = getelementptr i8, ptr addrspace(4) %base, i64 14
          %height = load i16, ptr addrspace(4) %at
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %own = getelementptr i16, ptr addrspace(1) %out, i32 %id
          store i16 %height, ptr addrspace(1) %own
          ret void
        }";
    let edit = ["store i16 %_hidden_group_size_y", "store i16 %_hidden_group_size_x"];
    assert_judged(
        "amdgpu-attributor,amdgpu-preload-kernel-arguments",
        &["-mcpu=gfx942"],
        body,
        edit,
    );
}

const SHARING: &str = r#"
    @left = internal addrspace(3) global [64 x i32] poison
    @right = internal addrspace(3) global [64 x i32] poison
    define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,64" {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %mine = getelementptr inbounds i32, ptr addrspace(3) @right, i32 %id
      store i32 7, ptr addrspace(3) %mine
      %at = getelementptr inbounds i32, ptr addrspace(3) @left, i32 %id
      store i32 1, ptr addrspace(3) %at
      call void @put(i32 %id)
      %a = load i32, ptr addrspace(3) %at
      %b = load i32, ptr addrspace(3) %mine
      %sum = add i32 %a, %b
      %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
      store i32 %sum, ptr addrspace(1) %own
      ret void
    }
    define amdgpu_kernel void @another() {
      call void @put(i32 0)
      ret void
    }
    define internal void @put(i32 %id) {
      %at = getelementptr inbounds i32, ptr addrspace(3) @left, i32 %id
      store i32 %id, ptr addrspace(3) %at
      ret void
    }"#;

#[test]
fn lds_lies_at_its_fixed_addresses() {
    let (pass, table) = ("amdgpu-lower-module-lds", ["-amdgpu-lower-module-lds-strategy=table"]);
    assert_judged(pass, &[], SHARING, ["{i32 256, i32 257}", "{i32 0, i32 1}"]);
    assert_judged(pass, &[], SHARING, ["size\"=\"512\"", "size\"=\"256\""]);
    let uneven = SHARING.replace(
        "@right = internal addrspace(3) global [64",
        "@right = internal addrspace(3) global [128",
    );
    assert_judged(pass, &table, &uneven, ["!{i32 1}", "!{i32 0}"]);
}

#[test]
fn each_lane_has_its_own_slice_of_a_promoted_alloca() {
    let body = r#"define amdgpu_kernel void @k(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,128" {
          %pair = alloca { i32, i8 }, addrspace(5)
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          store i32 %id, ptr addrspace(5) %pair
          %again = load i32, ptr addrspace(5) %pair
          %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
          store i32 %again, ptr addrspace(1) %own
          ret void
        }"#;
    for triple in ["-mtriple=amdgcn-amd-amdhsa", "-mtriple=amdgcn"] {
        assert_judged("amdgpu-promote-alloca", &[triple], body, ["= mul i32", "= and i32"]);
    }
}

#[test]
fn llvm_rules_out_the_wrong_memory_for_a_stored_pointer() {
    let before = format!(
        "{AMDGPU}define amdgpu_kernel void @k(ptr %out) {{
          %own = alloca i32, addrspace(5)
          %flat = addrspacecast ptr addrspace(5) %own to ptr
          store i32 0, ptr %flat
          store ptr %flat, ptr %out
          ret void
        }}"
    );
    assert_agreement(&before, &after("amdgpu-attributor", &[], &before), Agreement::Differs);
}

#[track_caller]
fn assert_explains(passes: &str, text: &str, parts: &[&str]) {
    let args = [passes, "-mcpu=gfx1100", "-wavepass-explain", "-disable-output"];
    let notes = said(&tool(Tool::Opt, text, &args, None));
    parts.iter().for_each(|part| assert!(notes.contains(part), "no '{part}' in {notes}"));
}

#[test]
fn an_alloca_is_told_its_use_its_size_or_the_budget() {
    let (passes, text) =
        ("-passes=amdgpu-promote-alloca", include_str!("../../../../web/examples/scratch.ll"));
    let reasons = [
        "the call of @fill (line 16) takes its address",
        "its 256 bytes are more than the 32 registers",
        "1024 work-items need 262144 bytes",
        "160 of the 192 bytes of registers",
    ];
    assert_explains(passes, text, &reasons);
    let larger =
        text.replace("[8 x float]", "[32 x float]").replace("[64 x float]", "[32 x float]");
    assert_explains(
        passes,
        &larger,
        &["128 bytes are more than the budget has left", "64 of the 192"],
    );
}

#[test]
fn a_kernel_is_told_the_calls_that_need_an_input() {
    let text = include_str!("../../../../web/examples/implicit-arguments.ll");
    let chain = "it needs hostcall-ptr; the call of @validate (line 12) leads to a use of it; \
                 the call of @report (line 19) leads to a use of it; %hostcall (line 27) reads it";
    assert_explains("-passes=amdgpu-attributor", text, &[chain, "it needs workitem-id-y; %row"]);
    let replaceable = text.replace("internal void @report", "weak void @report");
    assert_explains(
        "-passes=amdgpu-attributor",
        &replaceable,
        &["@report (line 23) may be replaced"],
    );
}

fn measured(text: &str, args: &[&str], name: &str) -> Kernel {
    let mut request = Request::new(text, args.iter().copied());
    request.extras.question = Some(Question::Kernels(Some(name.into())));
    let Some(Finding::Kernels(kernels)) = wavepass_driver::run_for_page(&request, || 0.0).finding
    else {
        panic!()
    };
    kernels.into_iter().find(|it| it.name == name).unwrap()
}

fn pieces(footprint: &Footprint) -> Vec<(&str, u64, bool)> {
    footprint.pieces.iter().map(|it| (it.name.as_str(), it.bytes, it.is_wasted)).collect()
}

#[test]
fn a_kernel_takes_the_memory_of_what_it_calls() {
    let text = include_str!("../../../../web/examples/lds-layout.ll");
    let blur = measured(text, &["-passes=amdgpu-lower-module-lds"], "@blur");
    let layout =
        [("@histogram", 4096, false), ("@flags", 3, false), ("", 13, true), ("@tile", 256, false)];
    for side in 0..2 {
        assert_eq!(blur.figures[side][..2], [Some(4368), Some(40)]);
        assert_eq!(pieces(&blur.lds[side]), layout);
        assert_eq!(pieces(&blur.private[side]), [("@blur", 8, false), ("@count", 32, false)]);
    }
    let lowered = after("amdgpu-lower-module-lds", &[], text);
    assert!(lowered.contains(r#""amdgpu-lds-size"="4368""#));
    assert_eq!(measured(&lowered, &[], "@blur").figures[0][0], Some(4368));

    let alone = text.replace(
        "  call void @count(i32 %bin)\n  ret void\n}\n\ndefine amdgpu_kernel void @tally",
        "  ret void\n}\n\ndefine amdgpu_kernel void @tally",
    );
    assert_eq!(measured(&alone, &[], "@blur").figures[0][..2], [Some(256), Some(8)]);
    let recursive = text.replace("  store i8 1,", "  call void @count(i32 0)\n  store i8 1,");
    let open_end = &measured(&recursive, &[], "@tally").private[0].open_end;
    assert_eq!(open_end.as_deref(), Some("@count is recursive"));
}
