//! Input on which LLVM 22 crashes or aborts, so that there is nothing to record.

use wavepass_driver::{Report, Request};

fn run(pass: &str, body: &str) -> Report {
    let ir = format!("define void @f(i1 %c, i8 %x) {{\n{body}\nend: ret void\n}}");
    wavepass_driver::run(&Request::new(ir, ["-S".into(), format!("-passes={pass}")]))
}

#[test]
fn a_switch_that_needs_redirecting_is_refused_with_a_hint() {
    let body = "switch i8 %x, label %a [ i8 0, label %b ]
        a: switch i8 %x, label %b [ i8 0, label %spin ]
        b: br label %a
        spin: switch i8 %x, label %spin [ i8 0, label %end ]";
    for pass in ["fix-irreducible", "unify-loop-exits"] {
        let report = run(pass, body);
        assert!(!report.succeeded(), "{pass}");
        assert_eq!(report.diagnostics[0].hint.as_deref(), Some("run lower-switch first"));
    }
}

#[test]
fn a_phi_that_llvm_breaks_is_mended() {
    let report = run(
        "fix-irreducible",
        "entry: br i1 %c, label %a, label %b
        a: %p = phi i8 [ 0, %entry ], [ 1, %b ], [ %x, %a ]
           br i1 %c, label %b, label %a
        b: br i1 %c, label %a, label %end",
    );
    assert!(report.succeeded());
    assert!(report.diagnostics[0].message.contains("mended"));
}

#[test]
fn a_lifetime_marker_outside_the_loop_keeps_its_alloca() {
    let report = run(
        "lcssa",
        "br label %head
        head: %slot = alloca i8
              br i1 %c, label %head, label %exit
        exit: call void @llvm.lifetime.end.p0(ptr %slot)
              br label %end",
    );
    assert_eq!(report.diagnostics, []);
}
