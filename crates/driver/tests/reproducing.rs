//! Commands in the input, `filecheck` and `reduce`.

use wavepass_driver::{InputFile, Report, Request, Status, Tool, run};

const KERNEL: &str = r#"
target triple = "amdgcn-amd-amdhsa"
@table = internal addrspace(1) global i32 7

define internal i32 @helper(i32 %x) noinline {
  %y = mul nsw i32 %x, %x
  ret i32 %y
}

define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr %flat, i32 %n) {
entry:
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  store i32 %size, ptr addrspace(1) %out, !nontemporal !0
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %v = load i32, ptr addrspace(1) @table
  %h = call i32 @helper(i32 %v)
  %q = udiv i32 %h, %i
  store i32 %q, ptr %flat
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
!0 = !{i32 1}
"#;

fn request(tool: Tool, input: &str, args: &[&str]) -> Request {
    let mut request = Request::new(input, args.iter().copied());
    request.tool = tool;
    request
}

fn reduce(args: &[&str]) -> String {
    let report = run(&request(Tool::Reduce, KERNEL, args));
    assert!(report.succeeded(), "{:?}", report.diagnostics);
    assert!(run(&Request::new(report.output.as_str(), ["-S"])).succeeded());
    report.output
}

fn instructions(ir: &str) -> usize {
    ir.lines().filter(|line| line.starts_with("  ")).count()
}

#[test]
fn commands_become_choices() {
    let mut request = Request::new(
        "It fails with `opt-22 -sroa -S a.ll -o b.ll`, and opt should not.\n\
         me@box:~$ build/bin/opt -passes='print<uniformity>' \\\n\
         >   -disable-output < a.ll 2>&1 | less\n\
         ; RUN: llvm-as < %s | opt -mcpu gfx900 \\\n\
         ; RUN:   -p dce | llvm-dis | FileCheck %s\n\
         ; RUN: llc < %s\n\
         ; RUN: FileCheck %s < %t\n",
        ["-S"],
    );
    request.extras.commands = true;
    let commands = run(&request).commands;
    let choices: Vec<String> = commands.iter().map(|command| command.args.join(" ")).collect();
    let printing = "-passes=print<uniformity> -disable-output";
    assert_eq!(choices, ["-passes=sroa -S", printing, "-passes=dce -mcpu=gfx900", ""]);
    assert_eq!((commands[2].span.start.line, commands[2].span.end.line), (4, 5));
    assert!(commands[3].skipped.as_ref().unwrap().contains("'llc'"));
}

#[test]
fn filecheck_reports_each_check() {
    let mut request = request(Tool::FileCheck, "CHECK: b\nCHECK-NEXT: d\nCHECK: e\n", &[]);
    request.files.push(InputFile::new("-", "a b\nc\nd\n"));
    let checks = run(&request).checks;
    let statuses: Vec<Status> = checks.iter().map(|check| check.status).collect();
    assert_eq!(statuses, [Status::Passed, Status::Failed, Status::Skipped]);
    assert_eq!(checks[1].matched.as_ref().unwrap().start.line, 3);
}

#[test]
fn reduce_keeps_only_what_the_condition_needs() {
    let kept = reduce(&["--output-matches=udiv i32 %.*, %"]);
    assert_eq!(instructions(&kept), 2, "{kept}");
    assert!(kept.contains("udiv") && !kept.contains("@helper") && !kept.contains("noalias"));

    let kept = reduce(&["--remark=FlatAddrspaceAccesses = 1", "--", "-passes=kernel-info"]);
    assert!(instructions(&kept) == 2 && kept.contains("store"), "{kept}");

    let kept = reduce(&["--differs-with=-mcpu=gfx1100", "--", "-p=instcombine", "-mcpu=gfx900"]);
    assert!(instructions(&kept) == 3 && kept.contains("wavefrontsize"), "{kept}");
}

#[test]
fn reduce_keeps_the_same_check_failing() {
    let mut request = request(Tool::Reduce, KERNEL, &["--check-fails=checks"]);
    request.files.push(InputFile::new("checks", "CHECK: mul\nCHECK: fmul\n"));
    let kept = run(&request).output;
    assert!(instructions(&kept) == 2 && kept.contains("mul"), "{kept}");
}

fn reduce_while_failing(ir: &str, check: &str, args: &[&str]) -> Report {
    let mut request = request(Tool::Reduce, ir, &[&["--check-fails=checks"], args].concat());
    request.files.push(InputFile::new("checks", check));
    run(&request)
}

#[test]
fn reduce_keeps_what_a_check_found_in_place_of_its_line() {
    let ir = "define i32 @f(ptr %p) {\n  store i8 0, ptr %p\n  ret i32 42\n}";
    for check in ["CHECK: ret i32 1", "CHECK: @f\nCHECK-NEXT: ret i32 [[X:%.*]]{{$}}"] {
        let kept = reduce_while_failing(ir, check, &[]).output;
        assert!(instructions(&kept) == 1 && kept.contains("ret i32 42"), "{kept}");
    }
}

#[test]
fn reduce_keeps_the_line_that_a_check_wants_and_a_pass_removes() {
    let ir = "define void @f(ptr %p) {\n  %v = load i64, ptr %p\n  fence acquire\n  ret void\n}";
    let kept = reduce_while_failing(ir, "CHECK: load i64", &["--", "-passes=dce"]).output;
    assert!(instructions(&kept) == 2 && kept.contains("load i64"), "{kept}");
}

#[test]
fn reduce_takes_a_fragment() {
    let ir = "define void @f() { call void @g() ret void }";
    let mut request = request(Tool::Reduce, ir, &["--output-matches=call"]);
    request.accept_fragments = true;
    assert!(run(&request).output.contains("declare void @g()"));
}

#[test]
fn reduce_in_steps_ends_where_one_run_does() {
    let condition = "--output-matches=udiv i32 %.*, %";
    let (mut best, mut resume) = (KERNEL.to_owned(), Some("--steps=3".to_owned()));
    for _ in 0..500 {
        let Some(place) = &resume else { break };
        let report = run(&request(Tool::Reduce, &best, &[condition, "--steps=3", place]));
        assert!(report.output.contains("udiv"));
        (best, resume) = (report.output, report.reduction.unwrap().resume);
    }
    assert_eq!((best, resume), (reduce(&[condition]), None));
}

#[test]
fn reduce_refuses_what_it_cannot_keep() {
    for (args, complaint) in [
        (&[][..], "needs a condition"),
        (&["--output-matches=fdiv"], "does not hold"),
        (&["--test=true"], "only the command line"),
    ] {
        let report = run(&request(Tool::Reduce, KERNEL, args));
        assert!(report.diagnostics.last().unwrap().message.contains(complaint));
        assert!(report.output.is_empty());
    }
}

#[test]
fn a_gpu_pass_without_a_triple_is_offered_one() {
    let offers = |ir| {
        let report = run(&Request::new(ir, ["-S", "-passes=infer-address-spaces"]));
        report
            .diagnostics
            .iter()
            .any(|it| it.hint.as_ref().is_some_and(|it| it.contains("-mtriple")))
    };
    assert!(offers("") && !offers(KERNEL));
}
