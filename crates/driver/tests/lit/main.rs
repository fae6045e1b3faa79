//! `lit` may skip a line, but never passes one that LLVM's lit fails, nor fails one that it passes.

use wavepass_driver::{Report, Request, Status, Tool, run};

const MODULE: &str = r#"
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  store i32 %size, ptr addrspace(1) %out
  ret void
}
define void @other() {
  ret void
}
"#;

fn lit(test: &str) -> Report {
    let mut request = Request::new(test, [""; 0]);
    request.tool = Tool::Lit;
    request.file_name = Some("my tests/it's.ll".to_owned());
    run(&request)
}

fn letters(report: &Report) -> String {
    let letter = |run: &wavepass_driver::RunLine| match run.status {
        Status::Passed => 'P',
        Status::Failed => 'F',
        _ if run.is_in_doubt => 'D',
        _ => 'S',
    };
    report.runs.iter().map(letter).collect()
}

#[test]
fn verdicts_agree_with_lit() {
    let mut wrong = Vec::new();
    for case in include_str!("verdicts.txt").split("\n== ").skip(1) {
        let (heading, script) = case.split_once('\n').unwrap();
        let [verdict, expected, _] = heading.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("bad heading: {heading}");
        };
        let lit_fails = ["FAIL", "XPASS", "UNRESOLVED"].contains(&verdict);
        assert!(lit_fails || !expected.contains('F'), "{heading}");
        assert!(!lit_fails || expected.contains(['F', 'S', 'D']), "{heading}");

        let report = lit(&format!("{script}\n{MODULE}"));
        let should_succeed = expected.contains('P') && !expected.contains(['F', 'D']);
        if letters(&report) != expected || report.succeeded() != should_succeed {
            let reasons: Vec<_> = report.runs.iter().map(|run| &run.reason).collect();
            wrong.push(format!("{heading}: {} {reasons:?}", letters(&report)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_failure_points_at_its_check() {
    let report = lit(&format!("; RUN: opt -S %s | FileCheck %s\n\n; CHECK: fmul\n{MODULE}"));
    assert_eq!(report.runs[0].checks[0].span.as_ref().unwrap().start.line, 3);
}

#[test]
fn each_fenced_block_is_a_test_of_its_own() {
    let test = format!("; RUN: opt -S %s | FileCheck %s\n; CHECK: store{MODULE}");
    let other = "; CHECK: fmul\ndefine void @g() {\n  ret void\n}\n";
    let report = lit(&format!("It passes:\n```llvm\n{test}```\nand gives\n```llvm\n{other}```\n"));
    assert_eq!(letters(&report), "P", "{:#?}", report.runs);
    assert_eq!(report.runs[0].checks[0].span.as_ref().unwrap().start.line, 4);

    let failing = format!("; RUN: opt -S %s | FileCheck %s\n{other}");
    assert_eq!(letters(&lit(&format!("```\n{failing}```\n```\n{test}```\n"))), "FP");
}

#[test]
fn a_line_on_which_llvm_aborts_does_not_pass() {
    let test = r#"
        ; RUN: not opt -S %s
        ; RUN: not --crash opt -S %s
        define void @f() {
          %a = add i32 %a, 1
          ret void
        }
        !llvm.module.flags = !{!0}
        !0 = !{i32 2, !"Debug Info Version", i32 3}"#;
    assert_eq!(letters(&lit(test)), "DS");
}

#[test]
fn substitutions_cannot_grow_without_bound() {
    let doubling = (1..64).map(|n| format!("; DEFINE: %{{a{n}}} = %{{a{0}}}%{{a{0}}}\n", n - 1));
    let test =
        format!("; DEFINE: %{{a0}} = x\n{}; RUN: true %{{a63}}", doubling.collect::<String>());
    assert!(lit(&test).runs[0].reason.as_ref().unwrap().contains("limit of 1 MB"));
    let nested = format!("; RUN: {}true", "%if true %{ ".repeat(10_000));
    assert!(lit(&nested).runs[0].reason.as_ref().unwrap().contains("limit of 64"));
}
