//! Why a load was kept, which LLVM does not say, and so cannot be recorded from it.

use wavepass_api::Request;

/// All that `passes` explain of a function with this body.
fn explained(passes: &str, body: &str) -> String {
    let text = format!(
        "target triple = \"amdgcn-amd-amdhsa\"
         define i32 @f(ptr addrspace(3) %p, ptr addrspace(3) %q, i32 %i, i1 %c) {{
         entry:
           {body}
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

fn reloaded_after(between: &str) -> String {
    format!(
        "store i32 1, ptr addrspace(3) %p
         {between}
         %again = load i32, ptr addrspace(3) %p
         ret i32 %again"
    )
}

#[test]
fn the_clobber_is_named_with_what_aliasing_said() {
    let cases = [
        (
            "store i32 2, ptr addrspace(3) %q",
            ["the store (line 5)", "tells the two pointers apart"],
        ),
        ("fence syncscope(\"workgroup\") acquire", ["the fence (line 5)", "is a fence"]),
        (
            "call void @llvm.amdgcn.s.barrier()",
            ["(line 5) is a convergent call", "as a barrier is"],
        ),
        (
            "%r = getelementptr i32, ptr addrspace(3) %p, i32 %i\nstore i32 2, ptr addrspace(3) %r",
            ["the store (line 6)", "both point into one object"],
        ),
    ];
    for passes in ["gvn", "early-cse<memssa>"] {
        for (between, reasons) in cases {
            let text = explained(passes, &reloaded_after(between));
            assert_says(&text, &["Why this load was kept"]);
            assert_says(&text, &reasons);
        }
    }
}

#[test]
fn a_load_that_goes_needs_no_reason() {
    for passes in ["gvn", "early-cse", "early-cse<memssa>"] {
        assert!(!explained(passes, &reloaded_after("")).contains("Why this load"));
    }
}

#[test]
fn plain_early_cse_says_that_it_does_not_ask() {
    let text = explained("early-cse", &reloaded_after("store i32 2, ptr addrspace(1) null"));
    assert_says(&text, &["the store (line 5)", "without <memssa>"]);
}

#[test]
fn gvn_says_why_it_added_no_load() {
    let between = "switch i32 %i, label %join [i32 0, label %left i32 1, label %right]
        left:
          fence acquire
          br label %join
        right:
          store i32 2, ptr addrspace(3) %q
          br label %join
        join:";
    let text = explained("gvn", &reloaded_after(between));
    assert_says(
        &text,
        &["(line 7) is a fence", "the store (line 10)", "more than one way in lacks the value"],
    );
}

#[test]
fn gvn_warns_when_a_load_inherits_a_promise_from_another_path() {
    let warns = |own_promise: &str| {
        let body = format!(
            "br i1 %c, label %known, label %fork
            known:
              %first = load i32, ptr addrspace(3) %p
              store i32 %first, ptr addrspace(1) null
              br label %join
            fork:
              %zero = icmp eq i32 %i, 0
              br i1 %zero, label %join, label %other
            join:
              %fixed = load i32, ptr addrspace(3) %p, !invariant.load !{{}}
              ret i32 %fixed
            other:
              %old = load i32, ptr addrspace(3) %p {own_promise}
              ret i32 %old"
        );
        explained("gvn", &body).contains("miscompile")
    };
    assert!(warns(""));
    assert!(!warns(", !invariant.load !{}"));
}
