//! Runs each file under `tests/` and compares the result with what `opt` was recorded to give.

mod wasm;

use libtest_mimic::{Arguments, Failed, Trial};
use similar::TextDiff;
use wavepass_driver::{Report, Request, Severity, Tool, Topic};
use wavepass_filetests::{Outcome, Run, TestFile, discover};

fn main() {
    let files = discover().expect("tests/ can be read");
    let trials = files.into_iter().map(|file| Trial::test(file.name.clone(), move || check(&file)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn check(file: &TestFile) -> Result<(), Failed> {
    let recording = std::fs::read_to_string(file.recording_path()).unwrap_or_default();
    let failure = |run: &Run| {
        let problem = match run.recorded(&recording) {
            Some(expected) => check_run(run, expected).err()?,
            None => format!("not recorded: run `cargo xtask record {}`", file.name),
        };
        Some(format!("{}\n{problem}", run.heading))
    };
    let failures: Vec<String> = file.runs.iter().filter_map(failure).collect();
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}

fn check_run(run: &Run, expected: &str) -> Result<(), String> {
    let args = ["-S", "-verify-each", "-verify-analysis-invalidation"]
        .into_iter()
        .chain(run.args.iter().map(String::as_str));
    let mut request = Request::new(run.ir.as_str(), args);
    if let Some(args) = run.split_args() {
        (request.tool, request.args) = (Tool::Split, args.to_vec());
    }
    let report = match std::env::var_os("WAVEPASS_WASM") {
        Some(_) => {
            wasm::run(&request).map_err(|error| format!("the wasm engine failed: {error}"))?
        }
        None => wavepass_driver::run(&request),
    };
    let messages: String = (report.diagnostics.iter())
        .map(|it| format!("{}: {} {}\n", it.severity, it.message, it.hint.as_deref().unwrap_or("")))
        .collect();
    let actual = run.render(&outcome(report));
    if actual != expected {
        let diff = TextDiff::from_lines(expected, actual.as_str());
        return Err(format!("{}{messages}", diff.unified_diff().header("opt", "wavepass")));
    }
    match run.expected_messages.iter().find(|text| !messages.contains(*text)) {
        Some(text) => Err(format!("no diagnostic contains '{text}':\n{messages}")),
        None => Ok(()),
    }
}

fn outcome(report: Report) -> Outcome {
    if let Some(error) = report.diagnostics.iter().find(|it| it.severity == Severity::Error) {
        let span = error.span.as_ref().filter(|_| error.topic == Topic::Syntax);
        return Outcome::Refused { line: span.map(|span| span.start.line) };
    }
    let printouts = report.printouts.into_iter().map(|printout| printout.text);
    let remarks = report.remarks.iter().map(|remark| format!("{remark}\n"));
    let is_shown = |name: &str| name == "-" || report.split.is_some();
    let piped = report.files.into_iter().filter(|file| is_shown(&file.name)).map(|file| file.text);
    let output = piped.chain([report.output]).collect();
    Outcome::Printed { output, errors: printouts.chain(remarks).collect() }
}
