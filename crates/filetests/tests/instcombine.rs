//! What `instcombine` offers beyond LLVM, and so cannot be recorded from it.

use wavepass_api::{Report, Request};

const HINTED_LOAD: &str = "
define float @f(ptr %p) {
  %v = load i32, ptr %p, !amdgpu.last.use !{}, !my.note !{}
  %r = bitcast i32 %v to float
  ret float %r
}";

fn run(option: Option<&str>) -> Report {
    wavepass_driver::run(&Request::new(
        HINTED_LOAD,
        ["-passes=instcombine", "-S"].into_iter().chain(option),
    ))
}

fn reports_drop(report: &Report, kind: &str) -> bool {
    report
        .diagnostics
        .iter()
        .any(|note| note.message.contains(&format!("dropped !{kind} from load %v")))
}

#[test]
fn amdgpu_hints_are_dropped_by_default() {
    let report = run(None);
    assert!(report.output.contains("load float, ptr %p, align 4\n"));
    assert!(reports_drop(&report, "amdgpu.last.use"));
}

#[test]
fn the_switch_keeps_amdgpu_hints_and_nothing_else() {
    let report = run(Some("-wavepass-keep-amdgpu-load-metadata"));
    assert!(report.output.contains("load float, ptr %p, align 4, !amdgpu.last.use !0\n"));
    assert!(!reports_drop(&report, "amdgpu.last.use"));
    assert!(reports_drop(&report, "my.note"));
}

#[test]
fn remarks_name_the_rule() {
    let messages: Vec<String> = run(Some("-pass-remarks=instcombine"))
        .remarks
        .into_iter()
        .map(|remark| remark.message)
        .collect();
    assert_eq!(messages, ["load %v: load_as_cast_type"]);
}

#[test]
fn remarks_name_the_rules_of_the_simplifier() {
    let source = "define i8 @f(i8 %x) {\n  %same = xor i8 %x, 0\n  ret i8 %same\n}";
    for pass in ["instcombine", "instsimplify"] {
        let args = [format!("-passes={pass}"), format!("-pass-remarks={pass}"), "-S".to_owned()];
        let report = wavepass_driver::run(&Request::new(source, args));
        let messages: Vec<&str> = report.remarks.iter().map(|remark| &*remark.message).collect();
        assert_eq!(messages, ["xor %same: xor_trivially"]);
    }
}
