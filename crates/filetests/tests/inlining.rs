//! Why a call was or was not inlined, which LLVM cannot be asked.

use wavepass_driver::{Request, run};

const MODULE: &str = r#"
target triple = "amdgcn-amd-amdhsa"
declare void @sink(i32)
define void @long(ptr addrspace(5) %p) {
  call void @sink(i32 1)
  call void @sink(i32 2)
  call void @sink(i32 3)
  ret void
}
define void @dots() "target-features"="+dot1-insts" { ret void }
define amdgpu_kernel void @kernel(ptr addrspace(5) %p) {
  %array = alloca [4 x i32], addrspace(5)
  call void @long(ptr addrspace(5) %array)
  call void @long(ptr addrspace(5) %p)
  call void @dots()
  ret void
}"#;

/// The output, and all that is said beside it.
fn inline(more: &[&str]) -> (String, String) {
    let report = run(&Request::new(
        MODULE,
        [&["-S", "-passes=inline", "-inline-threshold=1"], more].concat(),
    ));
    assert!(report.succeeded(), "{:?}", report.diagnostics);
    (report.output, format!("{:?}", report.diagnostics))
}

#[test]
fn the_largest_terms_of_cost_and_threshold_are_given() {
    let (_, said) = inline(&["-wavepass-explain"]);
    for words in [
        "Why this call was inlined",
        "its cost of 70 is below the threshold of 66016",
        "threshold +4000: a private array is passed by pointer",
        "Why this call was not inlined",
        "its cost of 70 is not below the threshold of 16",
        "cost +90: the calls that the callee makes",
        "cost -35: the call itself",
        "has the target feature +dot1-insts, which the caller lacks",
    ] {
        assert!(said.contains(words), "'{words}' is not in {said}");
    }
}

#[test]
fn a_call_that_cannot_be_inlined_gets_one_answer() {
    let ir = "define void @vote() convergent { call token @llvm.experimental.convergence.entry()  ret void }
        define void @f() convergent { call void @vote()  ret void }";
    let said = format!(
        "{:?}",
        run(&Request::new(ir, ["-S", "-passes=inline", "-wavepass-explain"])).diagnostics
    );
    assert!(said.contains("convergent call needs convergencectrl operand"), "{said}");
    assert!(!said.contains("Why this call was inlined"), "{said}");
}

#[test]
fn explaining_leaves_the_output_alone() {
    assert_eq!(inline(&["-wavepass-explain"]).0, inline(&[]).0);
}
