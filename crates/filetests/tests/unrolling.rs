//! Why a loop was unrolled or was not, and how far a pragma can go.

use wavepass_api::{Report, Request};

/// Unrolls a loop that holds `body`, from line 7, and ends when its counter reaches `bound`.
fn unroll(body: &str, bound: &str, hint: &str) -> Report {
    let text = format!(
        "target triple = \"amdgcn-amd-amdhsa\"
         define void @f(ptr addrspace(1) %p, i32 %n) {{
           %array = alloca [200 x i32], addrspace(5)
           br label %loop
         loop:
           %i = phi i32 [ 0, %0 ], [ %next, %loop ]
           {body}
           %next = add i32 %i, 1
           %more = icmp ne i32 %next, {bound}
           br i1 %more, label %loop, label %exit, !llvm.loop !0
         exit:
           ret void
         }}
         !0 = distinct !{{!0, !{{{hint}}}}}"
    );
    let arguments = ["-passes=loop-unroll", "-wavepass-explain", "-disable-output"];
    wavepass_driver::run(&Request::new(text, arguments))
}

#[track_caller]
fn assert_says(report: &Report, parts: &[&str]) {
    let text = format!("{:?}", report.diagnostics);
    parts.iter().for_each(|part| assert!(text.contains(part), "no '{part}' in {text}"));
}

const NO_HINT: &str = "!\"other\"";
const STORE: &str = "store volatile i32 %i, ptr addrspace(1) %p";

#[test]
fn the_size_the_threshold_and_what_raised_it_are_given() {
    let body = "%at = getelementptr i32, ptr addrspace(5) %array, i32 %i
        store i32 %i, ptr addrspace(5) %at";
    let raised = "(line 7) indexes a private array, which raises the threshold to 2700";
    let parts =
        ["chosen for unrolling", raised, "it makes 200 trips", "under the threshold of 2700"];
    assert_says(&unroll(body, "200", NO_HINT), &parts);
}

#[test]
fn a_loop_that_stays_says_why() {
    assert_says(
        &unroll(STORE, "%n", NO_HINT),
        &["was not unrolled", "known only at run time", "would need a remainder loop"],
    );
    let load = "%end = load volatile i32, ptr addrspace(1) %p";
    assert_says(
        &unroll(load, "%end", NO_HINT),
        &["(line 10) leaves the loop by a test that cannot be counted"],
    );
    let barrier =
        unroll("call void @llvm.amdgcn.s.barrier()", "%n", "!\"llvm.loop.unroll.enable\"");
    assert_says(
        &barrier,
        &["was not unrolled", "(line 7) is convergent, so there can be no remainder loop"],
    );
}

#[test]
fn a_billion_copies_are_refused() {
    for bound in ["%n", "1000000000"] {
        let report = unroll(STORE, bound, "!\"llvm.loop.unroll.count\", i32 1000000000");
        assert!(!report.succeeded());
        assert_says(
            &report,
            &["1000000000 copies of this loop are past the limit of 50000 blocks"],
        );
    }
}
