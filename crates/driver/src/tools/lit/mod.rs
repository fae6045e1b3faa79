//! The tool `lit`: runs a test's RUN lines on the engine. Nothing is handed to a shell.
//!
//! A line passes or fails only if it would under lit. Where that is not known, it is skipped.

mod choices;
mod engine;
mod files;
mod machine;
mod programs;
mod utilities;

use std::ops::Range;

use wavepass_api::{Diagnostic, Report, Request, RunLine, Settings, Status, Topic};
use wavepass_filecheck::script::{Line, Script, Truth};

pub(crate) use self::choices::choices;
use self::files::Files;
use self::machine::{Machine, Unjudged};
use crate::input::paste;
use crate::input::spans::Spans;

/// What `%s` stands for in a test that has no name.
const UNNAMED: &str = "test.ll";

/// How many fenced blocks of one input may be tests.
const MAX_TESTS: usize = 100;

pub(crate) fn settings(request: &Request) -> Result<Settings, Diagnostic> {
    if let Some(word) = request.args.first() {
        let message = format!("lit takes no arguments but the test, and found '{word}'");
        return Err(Diagnostic::error(Topic::Arguments, message));
    }
    let mut settings = Settings::default();
    settings.reads_input = true;
    Ok(settings)
}

pub(crate) fn run(request: &Request, report: &mut Report) -> Result<(), Diagnostic> {
    let mut text = paste::decode(&request.ir, report)?.into_owned();
    paste::keep_new_side(&mut text);
    let spans = Spans::new(&text);
    let has_script = |block: &Range<usize>| !Script::read(&text[block.clone()]).lines.is_empty();
    let mut blocks = paste::fenced_modules(&text);
    let has_several = blocks.len() > 1;
    blocks.retain(has_script);
    if !has_several || blocks.is_empty() {
        report.runs = run_test(request, &text, &spans);
    } else if blocks.len() > MAX_TESTS {
        let message = format!("the input holds more tests than the limit of {MAX_TESTS}");
        return Err(Diagnostic::error(Topic::Input, message));
    } else {
        for block in blocks {
            report.runs.extend(run_test(request, &paste::only(&text, block), &spans));
        }
    }
    summary(&report.runs).map_or(Ok(()), |message| Err(Diagnostic::error(Topic::Check, message)))
}

fn run_test(request: &Request, test: &[u8], spans: &Spans) -> Vec<RunLine> {
    let (script, path) = (Script::read(test), request.file_name.as_deref().unwrap_or(UNNAMED));
    let mut files = Files::new(path, test, &request.files);
    let mut settled = (script.fault.map(|fault| (Status::Failed, fault)))
        .or(script.unsupported.map(|reason| (Status::Skipped, reason)));
    let is_run = settled.is_none();
    let mut runs = Vec::new();
    for line in script.lines {
        let mut run = RunLine::default();
        match settled.clone() {
            Some((status, reason)) => (run.status, run.reason) = (status, Some(reason)),
            None => run_line(&line, path, Machine { test, files: &mut files, run: &mut run }),
        }
        if line.text.starts_with("export ") {
            settled.get_or_insert((Status::Skipped, "an earlier line sets its environment".into()));
        }
        (run.span, run.text) = (spans.of_range(line.place), line.text);
        runs.push(run);
    }
    if is_run {
        expect_failure(&mut runs, script.expects_failure);
    }
    runs
}

fn run_line(line: &Line, path: &str, mut machine: Machine) {
    let outcome = line.parse(path).map_err(Unjudged::Skipped).and_then(|it| machine.line(&it));
    let Machine { files, run, .. } = machine;
    run.is_in_doubt = matches!(outcome, Err(Unjudged::InDoubt(_)));
    (run.status, run.reason) = match outcome {
        Ok(None) => {
            let subset = run.diagnostics.iter().find(|it| it.topic == Topic::Subset);
            (Status::Passed, subset.map(|note| note.message.clone()))
        }
        Ok(failure) => (Status::Failed, failure),
        Err(Unjudged::Skipped(why) | Unjudged::InDoubt(why)) => (Status::Skipped, Some(why)),
    };
    if run.status != Status::Passed {
        // With its substitutions unknown, a line may name any temporary file.
        files.distrust(line.expanded.as_deref().unwrap_or("%t"));
    }
}

/// Under `XFAIL:`, lit passes the test if a line fails, and fails it if none does.
fn expect_failure(runs: &mut [RunLine], is_expected: Truth) {
    let first_failure = runs.iter().position(|run| run.status == Status::Failed);
    let all_passed = runs.iter().all(|run| run.status == Status::Passed);
    for (index, run) in runs.iter_mut().enumerate() {
        let (status, reason) = match (&is_expected, first_failure) {
            (Ok(false), _) => return,
            (Err(unknown), _) => (Status::Skipped, format!("under XFAIL, {unknown}")),
            (_, Some(failure)) if index == failure => {
                let reason = run.reason.take().unwrap_or_default();
                (Status::Passed, format!("{reason}, as XFAIL expects"))
            }
            (_, Some(failure)) if index > failure => {
                (Status::Skipped, "lit stops at the failure that XFAIL expects".to_owned())
            }
            _ if all_passed => {
                (Status::Failed, "XFAIL expects a failure, but no line fails".into())
            }
            (_, None) if run.status == Status::Passed => (
                Status::Skipped,
                "XFAIL expects a failure, which may be in another line".to_owned(),
            ),
            _ => continue,
        };
        (run.status, run.reason, run.is_in_doubt) = (status, Some(reason), false);
    }
}

/// Why the test does not succeed.
fn summary(runs: &[RunLine]) -> Option<String> {
    let count = |status| runs.iter().filter(|run| run.status == status).count();
    Some(match (count(Status::Passed), count(Status::Failed)) {
        _ if runs.is_empty() => "the test has no RUN line".to_owned(),
        (_, 0) if runs.iter().any(|run| run.is_in_doubt) => {
            "a RUN line went wrong here, although it may not under LLVM".to_owned()
        }
        (0, 0) => "every RUN line was skipped".to_owned(),
        (_, 0) => return None,
        (passed, failed) => {
            format!("{failed} of the {} RUN lines that ran failed", passed + failed)
        }
    })
}
