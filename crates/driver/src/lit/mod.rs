//! The tool `lit`: runs a test's RUN lines on the engine. Nothing is handed to a shell.

mod choices;
mod machine;
mod programs;

use wavepass_api::{Diagnostic, Report, Request, RunLine, Settings, Status, Topic};
use wavepass_filecheck::script;

pub(crate) use self::choices::choices;
use self::machine::{Machine, Stop};
use crate::paste;
use crate::spans::Spans;

/// What `%s` stands for in a test that has no name.
const UNNAMED: &str = "test.ll";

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
    let text = paste::decode(&request.ir, report)?;
    let (path, spans) = (request.file_name.as_deref().unwrap_or(UNNAMED), Spans::new(&text));
    let mut machine = Machine::new(path, &text, &request.files);
    for line in script::lines(&text).into_iter().filter(|line| line.is_run) {
        let mut run = RunLine::default();
        let outcome = (line.parse(path).map_err(Stop::Skipped))
            .and_then(|pipelines| machine.line(&pipelines, &mut run));
        (run.status, run.reason) = match outcome {
            Ok(()) => (Status::Passed, None),
            Err(Stop::Failed(reason)) => (Status::Failed, Some(reason)),
            Err(Stop::Skipped(reason)) => (Status::Skipped, Some(reason)),
        };
        (run.span, run.text) = (spans.of_range(line.place), line.text);
        report.runs.push(run);
    }
    let count = |status| report.runs.iter().filter(|run| run.status == status).count();
    let message = match (count(Status::Passed), count(Status::Failed)) {
        (0, 0) if report.runs.is_empty() => "the test has no RUN line".to_owned(),
        (0, 0) => "every RUN line was skipped".to_owned(),
        (_, 0) => return Ok(()),
        (passed, failed) => {
            format!("{failed} of the {} RUN lines that ran failed", passed + failed)
        }
    };
    Err(Diagnostic::error(Topic::Check, message))
}
