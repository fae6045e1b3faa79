//! Wrong code that LLVM 22 makes, that wavepass once made, or that a pass is prone to.

use wavepass_driver::{Agreement, Tool};

use crate::check::{check, of_bodies};
use crate::{AMDGPU, kernel, said, tool};

const SWITCH: &str = "%low = and i32 %id, 3
    %some = icmp ult i32 %id, %n
    br i1 %some, label %choose, label %end
    choose: switch i32 %low, label %end [ i32 0, label %a  i32 1, label %b ]
    a: br label %end
    b: br label %end
    end: %r = phi i32 [ 0, %entry ], [ 1, %choose ], [ 2, %a ], [ 3, %b ]";

/// A cycle that is entered at `%a` and at `%b`.
fn cycle(from_a: &str, a_gets: &str, from_b: &str, b_gets: &str) -> String {
    format!(
        "%odd = trunc i32 %id to i1
        br i1 %odd, label %b, label %a
        a: %x = phi i32 [ %id, %entry ], {a_gets}
           %up = add i32 %x, 3
           %small = icmp ult i32 %up, 9
           {from_a}
        b: %y = phi i32 [ %id, %entry ], {b_gets}
           %r = add i32 %y, 5
           %again = icmp ult i32 %r, 30
           {from_b}
        end:"
    )
}

#[test]
fn the_control_flow_that_llvm_miscompiles_is_caught_at_its_pass() {
    let leaves = "br i1 %again, label %a, label %end";
    let own_latch = cycle(
        "br i1 %small, label %a, label %on  on: br label %b",
        "[ %up, %a ], [ %r, %b ]",
        leaves,
        "[ %up, %on ]",
    );
    let both_entries = cycle(
        "br i1 %small, label %latch, label %b",
        "[ %far, %latch ]",
        "br i1 %again, label %latch, label %end
        latch: %z = phi i32 [ %up, %a ], [ %r, %b ]
           %far = add i32 %z, 1
           %near = icmp ult i32 %far, 20
           br i1 %near, label %a, label %b",
        "[ %up, %a ], [ %far, %latch ]",
    );
    let irreducible =
        cycle("br i1 %small, label %b, label %b", "[ %r, %b ]", leaves, "[ %up, %a ], [ %up, %a ]");
    for (body, pass) in [
        (SWITCH, "structurizecfg"),
        (&own_latch, "fix-irreducible"),
        (&both_entries, "fix-irreducible"),
        (&irreducible, "structurizecfg"),
    ] {
        let report =
            tool(Tool::Check, &kernel(body), &[&format!("-passes=instnamer,{pass},dce")], None);
        let verdict = report.verdicts.first().unwrap_or_else(|| panic!("{}", said(&report)));
        assert_eq!(
            (verdict.pass.as_deref(), verdict.step),
            (Some(pass), Some(1)),
            "{body}\n{}{}",
            report.output,
            said(&report)
        );
    }
    let mended = tool(Tool::Check, &kernel(SWITCH), &["-passes=lower-switch,structurizecfg"], None);
    assert!(mended.succeeded(), "{}", mended.output);
}

#[test]
fn a_ballot_that_is_hoisted_out_of_a_divergent_branch_is_caught() {
    let placed = |outside: &str, inside: &str| {
        kernel(&format!(
            "%odd = trunc i32 %id to i1  {outside}  br i1 %odd, label %side, label %end
            side: {inside}  br label %end
            end: %r = phi i32 [ 0, %entry ], [ %votes, %side ]"
        ))
    };
    let ballot = "%votes = call i32 @llvm.amdgcn.ballot.i32(i1 true)";
    let report = check(&placed("", ballot), &placed(ballot, ""));
    assert!(
        report.output.starts_with("@k: differs: %out[1] was -1431655766, and is now -1\n"),
        "{}",
        report.output
    );
}

#[test]
fn wrong_arithmetic_is_caught() {
    let shift = "%r = call i128 @llvm.fshl(i128 0, i128 %x, i128 18446744073709551624)";
    let difference = "%d = fsub half %a, %b  %r = fcmp ninf one half %d, 0.0";
    let median = "%r = call float @llvm.amdgcn.fmed3(float %a, float %b, float 0x7FF8000000000000)";
    for (head, before, right, wrong) in [
        (
            "<2 x i32> @f(<2 x i32> %x)",
            "%r = sdiv exact <2 x i32> %x, <i32 2, i32 -2147483648>",
            "%r = sdiv <2 x i32> %x, <i32 2, i32 -2147483648>",
            "%r = ashr exact <2 x i32> %x, <i32 1, i32 31>",
        ),
        (
            "<2 x i32> @f(<2 x i8> %x)",
            "%w = sext <2 x i8> %x to <2 x i32>  %r = sdiv <2 x i32> %w, <i32 -1, i32 3>",
            "%w = sext <2 x i8> %x to <2 x i16>  %q = sdiv <2 x i16> %w, <i16 -1, i16 3>  %r = sext <2 x i16> %q to <2 x i32>",
            "%q = sdiv <2 x i8> %x, <i8 -1, i8 3>  %r = sext <2 x i8> %q to <2 x i32>",
        ),
        ("i128 @f(i128 %x)", shift, "%r = lshr i128 %x, 120", "%r = add i128 0, 0"),
        (
            "i1 @f(half %a, half %b)",
            difference,
            "%r = fcmp one half %a, %b",
            "%r = fcmp ninf one half %a, %b",
        ),
        (
            r#"float @f(float %a, float %b) "amdgpu-ieee"="false""#,
            median,
            "%r = call float @llvm.maximumnum(float %a, float %b)",
            "%r = call float @llvm.minimumnum(float %a, float %b)",
        ),
    ] {
        assert_ne!(of_bodies(head, before, right), Agreement::Differs, "{right}");
        assert_eq!(of_bodies(head, before, wrong), Agreement::Differs, "{wrong}");
    }
}

#[test]
fn a_miscompile_is_reduced() {
    let ir = kernel(&format!("%noise = mul i32 %id, 77  {SWITCH}"))
        + "define void @other() { ret void }";
    let report = tool(
        Tool::Reduce,
        &ir,
        &["--changes-result", "--", "-passes=structurizecfg", "--inputs=2"],
        None,
    );
    assert!(
        report.output.contains("switch")
            && !report.output.contains("mul")
            && !report.output.contains("@other"),
        "{}{}",
        report.output,
        said(&report)
    );
    assert!(!tool(Tool::Reduce, &ir, &["--changes-result", "--", "-passes=dce"], None).succeeded());
}

#[test]
fn a_narrowed_division_is_caught_and_warned_of() {
    for (extend, narrow, op) in [("sext", "i8", "sdiv"), ("zext", "i24", "udiv")] {
        let ir = format!(
            "{AMDGPU}define i32 @f({narrow} %a, {narrow} %b) {{
              %x = {extend} {narrow} %a to i32
              %y = {extend} {narrow} %b to i32
              %r = {op} i32 %x, %y
              ret i32 %r
            }}"
        );
        let args = ["-passes=amdgpu-codegenprepare", "-mcpu=gfx1030"];
        let report = tool(Tool::Check, &ir, &args, None);
        assert_eq!(report.verdicts[0].pass.as_deref(), Some("amdgpu-codegenprepare"), "{op}");
        assert!(said(&tool(Tool::Opt, &ir, &args, None)).contains("may miscompile this"), "{op}");
    }
}
