//! The tool `filecheck`, from its arguments to its checks.

use wavepass_api::{Check, Diagnostic, Report, Request, Settings, Span, Status, Topic, shell_line};
use wavepass_filecheck::{HELP, Options, Outcome, Verdict};

use crate::arguments::STANDARD_STREAM;
use crate::input::spans::Spans;
use crate::input::{other_file, paste};

pub(crate) fn options(args: &[String]) -> Result<Options, Diagnostic> {
    let error = |message| Diagnostic::error(Topic::Arguments, message);
    Options::parse(args).map_err(error)
}

pub(crate) fn checked_file(options: &Options) -> &str {
    options.input_file.as_deref().unwrap_or(STANDARD_STREAM)
}

pub(crate) fn settings(request: &Request) -> Result<Settings, Diagnostic> {
    let options = options(&request.args)?;
    let mut settings = Settings::default();
    settings.reads_input = !options.help;
    settings.other_files.extend(settings.reads_input.then(|| checked_file(&options).to_owned()));
    settings.input_file = options.check_file;
    settings.command = format!("FileCheck {}", shell_line(&request.args));
    Ok(settings)
}

pub(crate) fn run(request: &Request, report: &mut Report) -> Result<(), Diagnostic> {
    let options = options(&request.args)?;
    if options.help {
        report.output = HELP.to_owned();
        return Ok(());
    }
    if let Some(option) = options.cosmetic.first() {
        let note = format!("--{option} has no effect: wavepass does not list the checked text");
        report.diagnostics.push(Diagnostic::note(Topic::Arguments, note));
    }
    let check_file = paste::decode(&request.ir, report)?;
    let text = paste::decode(other_file(request, checked_file(&options))?, report)?;
    check(&check_file, &text, &options, report)
}

/// Fills in the report's checks, with an error for each that fails.
pub(crate) fn check(
    check_file: &[u8],
    text: &[u8],
    options: &Options,
    report: &mut Report,
) -> Result<(), Diagnostic> {
    let (in_checks, in_text) = (Spans::new(check_file), Spans::new(text));
    let outcomes = wavepass_filecheck::check(check_file, text, options).map_err(|error| {
        let mut diagnostic = Diagnostic::error(Topic::Syntax, error.message);
        diagnostic.span = error.place.map(|place| in_checks.of_range(place));
        diagnostic
    })?;
    for Outcome { name, place, verdict, matched, searched } in outcomes {
        let mut check = Check::default();
        check.name = name;
        check.span = place.map(|range| in_checks.of_range(range));
        check.matched = matched.map(|range| in_text.of_range(range));
        check.searched = searched.map(|range| in_text.of_range(range));
        (check.status, check.reason) = match verdict {
            Verdict::Passed => (Status::Passed, None),
            Verdict::Failed(reason) => (Status::Failed, Some(reason)),
            Verdict::NotReached => (Status::Skipped, None),
        };
        report.diagnostics.extend(diagnostic(&check, options.verbose));
        report.checks.push(check);
    }
    Ok(())
}

fn diagnostic(check: &Check, verbose: bool) -> Option<Diagnostic> {
    let name = &check.name;
    let mut diagnostic = match &check.reason {
        Some(reason) => Diagnostic::error(Topic::Check, format!("{name}: {reason}")),
        None if verbose && check.status == Status::Passed => {
            Diagnostic::note(Topic::Check, format!("{name}: passed"))
        }
        None => return None,
    };
    let place = |Span { start, line_text, .. }: &Span| {
        let quoted = line_text.as_deref().map_or("(a long line)", str::trim);
        format!("{}:{} of the checked text: {quoted}", start.line, start.column)
    };
    diagnostic.span.clone_from(&check.span);
    diagnostic.hint = match (&check.matched, &check.searched) {
        (Some(matched), _) => Some(format!("it matched at {}", place(matched))),
        (None, Some(searched)) => {
            Some(format!("the search ran to line {} from {}", searched.end.line, place(searched)))
        }
        (None, None) => None,
    };
    Some(diagnostic)
}
