//! The default pipelines: what they hold, and what a run says of the passes that are absent.

use wavepass_driver::{Report, Request, Topic, run};

const NARROW_LOOP: &str = "target triple = \"nvptx64-nvidia-cuda\"
define void @f(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i8, ptr %p, i64 %i
  store i8 1, ptr %at
  %next = add i64 %i, 3
  %done = icmp uge i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}";

const OPENMP: &str = "!llvm.module.flags = !{!0}\n!0 = !{i32 7, !\"openmp\", i32 51}";

fn optimised(ir: &str, args: &str) -> Report {
    let report = run(&Request::new(ir, args.split(' ')));
    assert!(report.succeeded(), "{args}: {:?}", report.diagnostics);
    report
}

fn is_partial(report: &Report) -> bool {
    report.diagnostics.iter().any(|it| it.topic == Topic::Partial)
}

fn command(report: Report) -> String {
    report.settings.unwrap().command
}

#[test]
fn each_is_listed_as_llvm_lists_it() {
    for line in include_str!("default-pipelines.txt").lines().skip(1) {
        let (args, theirs) = line.split_once('\t').unwrap();
        let args = format!("{args} -print-pipeline-passes -disable-output -disable-verify");
        assert_eq!(optimised("", &args).output.trim_end(), theirs, "{args}");
    }
}

#[test]
fn a_pass_with_nothing_to_do_is_not_named() {
    let report = optimised(&NARROW_LOOP.replace("i8", "i64"), "-S -O3");
    assert!(report.left_out.is_empty() && !is_partial(&report));
    assert_eq!(command(report), "opt -passes='default<O3>' -S");
    for args in ["-S -O1", "-S -O3 -vectorize-loops=false", "-S -O3 -opt-disable=loop-vectorize"] {
        assert!(
            !optimised(NARROW_LOOP, args).left_out.contains(&"loop-vectorize".into()),
            "{args}"
        );
    }
}

#[test]
fn the_command_turns_off_what_could_have_applied() {
    let report = optimised(&format!("{NARROW_LOOP}\n{OPENMP}"), "-S -Oz");
    assert!(is_partial(&report));
    assert_eq!(report.left_out, ["openmp-opt"]);
    assert_eq!(command(report), "opt -opt-disable=openmp-opt -passes='default<Oz>' -S");
    let command = command(optimised(NARROW_LOOP, "-S -Os"));
    assert_eq!(command, "opt -opt-disable=loop-vectorize -passes='default<Os>' -S");
}

#[test]
fn the_command_keeps_a_bisection() {
    let command = command(optimised(NARROW_LOOP, "-S -Os -opt-bisect-limit=-1"));
    assert!(command.starts_with("opt -vectorize-loops=false -passes="), "{command}");
}

#[test]
fn a_required_pass_is_named_though_no_flag_turns_it_off() {
    let report = optimised("declare i1 @llvm.coro.done(ptr)", "-S -O0");
    assert_eq!(report.left_out, ["coro-cond"]);
    assert_eq!(command(report), "opt -passes='default<O0>' -S");
}

#[test]
fn an_absent_pass_cannot_be_named() {
    assert!(!run(&Request::new("", ["-S", "-passes=slp-vectorizer"])).succeeded());
}

#[test]
fn the_pipeline_for_a_cpu_is_partial() {
    assert!(is_partial(&optimised("", "-S -O2 -mtriple=aarch64")));
    assert!(!is_partial(&optimised("", "-S -O2 -mtriple=spirv64")));
}
