//! The tool `opt`, from its arguments to its output.

use wavepass_api::{Diagnostic, Report, Request, Topic, shell_line};
use wavepass_ir::{Arrange, Module, Triple};
use wavepass_passes::{Pipeline, PipelineError};

use crate::arguments::Arguments;
use crate::arguments::switches::{DISABLE_OUTPUT, DUMP, HELP, TEXT, VERSION};
use crate::catalogue::{help_text, passes_text, version_text};
use crate::load::Loader;
use crate::optimize::Optimizer;
use crate::printing::Printing;
use crate::spans::Spans;
use crate::{diff, paste, target};

/// Returns the module, if the run has one, for the caller to drop.
pub(crate) fn run(
    request: &Request,
    arguments: &Arguments,
    report: &mut Report,
) -> Result<Option<Module>, Diagnostic> {
    let options = &arguments.options;
    if !arguments.reads_input() {
        report.output = match (options.flag(&HELP), options.flag(&VERSION)) {
            (true, _) => help_text(),
            (_, true) => version_text(),
            _ => passes_text(),
        };
        return Ok(None);
    }
    note_arguments(arguments, report);
    // A bad pipeline is refused before the input, which names the target, is read.
    let mut pipeline = pipeline(request, arguments, b"")?;

    let text = paste::decode(&request.ir, report)?;
    let spans = Spans::new(&text);
    let loader =
        Loader { request, arguments, spans: &spans, runs_passes: !arguments.passes.is_empty() };
    let mut module = loader.load(&text, report)?;
    target::apply(&mut module, arguments, report);
    if !pipeline.left_out().is_empty() {
        pipeline = self::pipeline(request, arguments, &module.triple)?;
        mark_as_partial(pipeline.left_out(), report);
    }

    let printing = Printing::new(options);
    let extras = &request.extras;
    let baseline = (extras.baseline || extras.diff).then(|| printing.unit(&module, None));
    Optimizer::new(options, extras, &printing, &spans, report)?.run(&pipeline, &mut module)?;
    if !options.flag(&DISABLE_OUTPUT) {
        report.output = printing.unit(&module, None);
        if !options.flag(&TEXT) {
            let note = "wavepass writes no bitcode, so this is text, as with -S";
            report.diagnostics.push(Diagnostic::note(Topic::Output, note));
        }
    }
    if let Some(before) = baseline.as_ref().filter(|_| extras.diff) {
        let unprinted = report.output.is_empty().then(|| printing.unit(&module, None));
        report.diff = Some(diff::steady(before, unprinted.as_ref().unwrap_or(&report.output)));
    }
    report.baseline = baseline.filter(|_| extras.baseline);
    Ok(Some(module))
}

/// Says where the arguments are not ones that LLVM 22 would take.
pub(crate) fn note_arguments(arguments: &Arguments, report: &mut Report) {
    if arguments.has_old_flags {
        let modern = shell_line([format!("-passes={}", arguments.passes)]);
        let note = format!("opt 22 does not take passes as flags; it needs {modern}");
        report.diagnostics.push(Diagnostic::note(Topic::Arguments, note));
    }
    let mut given: Vec<_> = arguments.options.iter().map(|(switch, _)| switch).collect();
    given.arrange_by_key(|switch| switch.name);
    given.dedup_by_key(|switch| switch.name);
    for switch in given {
        if switch.departs_from_llvm() && switch.name != DUMP.name && arguments.options.flag(switch)
        {
            let note =
                format!("-{} is wavepass's own: the result may differ from LLVM 22's", switch.name);
            report.diagnostics.push(Diagnostic::note(Topic::Departure, note));
        }
    }
}

pub(crate) fn pipeline(
    request: &Request,
    arguments: &Arguments,
    triple: &[u8],
) -> Result<Pipeline, Diagnostic> {
    Pipeline::parse_for(&arguments.passes, &Triple::parse(triple))
        .map_err(|error| refusal(error, request, arguments))
}

fn mark_as_partial(left_out: &[String], report: &mut Report) {
    let message = format!(
        "the result is partial: of LLVM's default pipeline, wavepass left out {}",
        left_out.join(", ")
    );
    report.diagnostics.push(Diagnostic::warning(Topic::Partial, message));
    report.left_out = left_out.to_vec();
}

fn refusal(error: PipelineError, request: &Request, arguments: &Arguments) -> Diagnostic {
    let command =
        || format!("to use LLVM, run: {}", arguments.command(request.file_name.as_deref()));
    let hints: Vec<String> = error.hint.into_iter().chain(error.beyond_us.then(command)).collect();
    let mut diagnostic = Diagnostic::error(Topic::Pipeline, error.message);
    diagnostic.hint = (!hints.is_empty()).then(|| hints.join("; "));
    diagnostic
}
