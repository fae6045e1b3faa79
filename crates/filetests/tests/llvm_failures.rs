//! Input on which LLVM 22 crashes, aborts or miscompiles, and what wavepass says of it.

use wavepass_api::{Report, Request, Topic};

fn run(pass: &str, body: &str) -> Report {
    let ir = format!(
        "target triple = \"amdgcn--\"
        define void @f(i1 %c, i8 %x) convergent {{\n{body}\nend: ret void\n}}
        declare <2 x half> @_Z3cosDv2_Dh(<2 x half>)
        declare <2 x double> @_Z3cosDv2_d(<2 x double>)"
    );
    wavepass_driver::run(&Request::new(ir, ["-S".into(), format!("-passes={pass}")]))
}

/// The result is valid, and comes with a warning that holds `reason`.
#[track_caller]
fn assert_llvm_aborts(pass: &str, body: &str, reason: &str) {
    let report = run(pass, body);
    assert!(report.succeeded(), "{:?}", report.diagnostics);
    let warning = report.diagnostics.iter().find(|it| it.topic == Topic::LlvmAborts);
    assert!(
        warning.is_some_and(|it| it.message.contains(reason) && it.span.is_some()),
        "{warning:?}"
    );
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
fn structurizing_an_irreducible_cycle_gets_a_warning() {
    let body = "br i1 %c, label %a, label %b
        a: br label %b
        b: br i1 %c, label %a, label %end";
    let warns = |passes| {
        run(passes, body).diagnostics.iter().any(|it| it.message.contains("irreducible cycle"))
    };
    assert!(warns("structurizecfg"));
    assert!(!warns("fix-irreducible,structurizecfg"));
}

#[test]
fn a_phi_that_llvm_breaks_is_mended() {
    let body = "entry: br i1 %c, label %a, label %b
        a: %p = phi i8 [ 0, %entry ], [ 1, %b ], [ %x, %a ]
           br i1 %c, label %b, label %a
        b: br i1 %c, label %a, label %end";
    assert_llvm_aborts("fix-irreducible", body, "mended");
}

#[test]
fn a_function_that_llvm_both_miscompiles_and_breaks_gets_both_warnings() {
    let body = "entry: br i1 %c, label %b, label %a
        a: %p = phi i8 [ 0, %entry ], [ %q, %b ], [ %x, %a ]
           br i1 %c, label %a, label %b
        b: %q = phi i8 [ 1, %entry ], [ %p, %a ], [ 2, %latch ]
           br i1 %c, label %a, label %latch
        latch: br i1 %c, label %b, label %end";
    assert_llvm_aborts("fix-irreducible", body, "mended");
    let said = run("fix-irreducible", body).diagnostics;
    assert!(said.iter().any(|it| it.message.contains("changes what this code does")));
}

#[test]
fn a_value_stranded_by_an_edge_from_unreachable_code_gets_a_phi() {
    let body = "br i1 %c, label %b, label %a
        a: br label %b
        b: %sum = add i8 %x, 1
           br label %inner
        dead: br i1 %c, label %a, label %inner
        inner: %twice = add i8 %sum, %sum
           br i1 %c, label %a, label %end";
    assert_llvm_aborts("fix-irreducible", body, "unreachable code");
}

#[test]
fn a_lifetime_marker_outside_the_loop_keeps_its_alloca() {
    let body = "br label %head
        head: %slot = alloca i8, addrspace(5)
              br i1 %c, label %head, label %exit
        exit: call void @llvm.lifetime.end(ptr addrspace(5) %slot)
              br label %end";
    assert_llvm_aborts("lcssa", body, "marker");
}

#[test]
fn a_pointer_that_cannot_be_masked_in_its_space_is_cast() {
    for user in ["getelementptr i8, ptr %masked, i64 4", "select i1 %c, ptr %masked, ptr %flat"] {
        let body = format!(
            "%local = inttoptr i8 %x to ptr addrspace(3)
            %flat = addrspacecast ptr addrspace(3) %local to ptr
            %mask = sext i8 %x to i64
            %masked = call ptr @llvm.ptrmask(ptr %flat, i64 %mask)
            %address = {user}
            store i8 0, ptr %address
            br label %end"
        );
        assert_llvm_aborts("infer-address-spaces", &body, "cannot compute it");
    }
}

#[test]
fn a_loop_token_stays_first_in_its_block() {
    let body = r#"%outer = call token @llvm.experimental.convergence.anchor()
        br label %next
        next: %inner = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
        br label %end"#;
    assert_llvm_aborts("simplifycfg", body, "token");
}

#[test]
fn vectors_that_llvm_gives_the_wrong_type_are_folded() {
    for call in [
        "<2 x half> @_Z3cosDv2_Dh(<2 x half> <half 0.0, half -0.0>)",
        "fast <2 x double> @_Z3cosDv2_d(<2 x double> splat (double 2.0))",
    ] {
        assert_llvm_aborts(
            "amdgpu-simplifylib",
            &format!("%r = call {call} br label %end"),
            "wrong type",
        );
    }
}

#[test]
fn the_lowering_of_kernels_stays_valid() {
    let narrow = "define amdgpu_kernel void @k(ptr addrspace(1) %out, i8 range(i8 0, 4) %n) {
          store i8 %n, ptr addrspace(1) %out
          ret void
        }";
    let joined = "@x = addrspace(3) global i32 poison
        define void @f(i8 %n) {
        entry: switch i8 %n, label %end [ i8 0, label %end ]
        end: %p = phi ptr addrspace(3) [ @x, %entry ], [ @x, %entry ]
          ret void
        }
        define amdgpu_kernel void @k() { call void @f(i8 0)  ret void }";
    for (pass, ir) in
        [("amdgpu-lower-kernel-arguments", narrow), ("amdgpu-lower-module-lds", joined)]
    {
        let passes = format!("-passes={pass}");
        let args = [
            &passes,
            "-mtriple=amdgcn-amd-amdhsa",
            "-amdgpu-lower-module-lds-strategy=table",
            "-S",
        ];
        let report = wavepass_driver::run(&Request::new(ir, args));
        assert!(report.succeeded(), "{:?}", report.diagnostics);
        assert!(report.diagnostics.iter().any(|it| it.topic == Topic::LlvmAborts), "{pass}");
    }
}
