//! Why code stayed in a loop, or a loop as it was, which LLVM does not say.

use wavepass_api::Request;

/// All that `passes` say of a loop with these instructions, from line 6, before its test.
fn said(passes: &str, attachment: &str, header: &str) -> String {
    let text = format!(
        "target triple = \"amdgcn-amd-amdhsa\"
         define void @f(ptr addrspace(3) %p, ptr addrspace(3) %q, i1 %c, i32 %d) {attachment} {{
         entry:
           br label %loop
         loop:
           {header}
           br i1 %c, label %body, label %exit
         body:
           %quotient = udiv i32 1, %d
           store volatile i32 %quotient, ptr addrspace(1) null
           br label %loop
         exit:
           ret void
         }}"
    );
    let arguments = [&format!("-passes={passes}"), "-wavepass-explain", "-disable-output"];
    let report = wavepass_driver::run(&Request::new(text, arguments));
    assert!(report.succeeded(), "{:?}", report.diagnostics);
    format!("{:?}", report.diagnostics)
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no '{part}' in {text}"));
}

#[test]
fn licm_names_what_holds_an_instruction_back() {
    let load = "%v = load i32, ptr addrspace(3) %p
        %w = mul i32 %v, 3
        store volatile i32 %w, ptr addrspace(1) null";
    let cases = [
        ("store volatile i32 0, ptr addrspace(3) %q", "the store (line 6) may write"),
        ("call void @llvm.amdgcn.s.barrier()", "(line 6) is a convergent call"),
        ("fence acquire", "the fence (line 6)"),
    ];
    for (first, reason) in cases {
        let text = said("loop-mssa(licm)", "", &format!("{first}\n{load}"));
        assert_says(&text, &["Why this was not hoisted", reason, "(line 7) is an operand of it"]);
    }
}

#[test]
fn licm_says_what_is_in_the_instruction_itself() {
    let text = said("loop-mssa(licm)", "", "call void @llvm.amdgcn.s.barrier()");
    assert_says(&text, &["it is convergent", "the loop may end before it runs"]);
    let text = said("loop-mssa(licm)", "", "%v = load volatile i32, ptr addrspace(3) %p");
    assert_says(&text, &["it is volatile"]);
}

#[test]
fn a_convergent_header_is_why_a_loop_is_not_rotated() {
    let text = said("loop(loop-rotate)", "", "call void @llvm.amdgcn.s.barrier()");
    assert_says(&text, &["Why this loop was not rotated", "(line 6) is convergent"]);
    assert!(!said("loop(loop-rotate)", "", "fence acquire").contains("not rotated"));
}

#[test]
fn loop_sink_warns_of_a_profile() {
    let profile = "!prof !{!\"function_entry_count\", i64 1}";
    assert_says(&said("loop-sink", profile, ""), &["ignores this function's profile"]);
    assert!(!said("loop-sink", "", "").contains("profile"));
}
