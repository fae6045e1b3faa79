//! Runs a pipeline for any tool, and collects what it says and prints.

mod absences;
mod dumps;
pub(crate) mod explanations;
pub(crate) mod optimize;
pub(crate) mod printing;
mod remarks;
pub(crate) mod run;

use wavepass_api::{Diagnostic, Report, Request, Topic};
use wavepass_ir::{AttrKind, Module, Triple};
use wavepass_passes::{Pipeline, PipelineError, REGISTRY};

use crate::arguments::Arguments;
use crate::input::spans::Spans;

/// The pipeline that the arguments name, for a module with this triple.
pub(crate) fn pipeline(
    request: &Request,
    arguments: &Arguments,
    triple: &[u8],
) -> Result<Pipeline, Diagnostic> {
    REGISTRY
        .pipeline_for(&arguments.passes, &Triple::parse(triple), &arguments.options)
        .map_err(|error| refusal(error, request, arguments))
}

pub(crate) fn note_if_partial(pipeline: &Pipeline, report: &mut Report) {
    if pipeline.lacks_target() {
        let message =
            "the result is partial: wavepass lacks what LLVM's default pipeline does for a CPU";
        report.diagnostics.push(Diagnostic::warning(Topic::Partial, message));
    }
}

fn refusal(error: PipelineError, request: &Request, arguments: &Arguments) -> Diagnostic {
    let command =
        || format!("to use LLVM, run: {}", arguments.command(request.file_name.as_deref()));
    let hints: Vec<String> = error.hint.into_iter().chain(error.beyond_us.then(command)).collect();
    let mut diagnostic = Diagnostic::error(Topic::Pipeline, error.message);
    diagnostic.hint = (!hints.is_empty()).then(|| hints.join("; "));
    diagnostic
}

/// Nothing else would say why the passes have done nothing.
pub(crate) fn note_optnone(module: &Module, spans: &Spans) -> Option<Diagnostic> {
    let is_marked = |&function: &_| module.function_has_attr(function, AttrKind::OptimizeNone);
    let marked: Vec<_> = module.definitions().filter(is_marked).collect();
    let subject = match marked[..] {
        [] => return None,
        [only] => format!("@{} is", String::from_utf8_lossy(module.name(only))),
        _ => format!("{} functions are", marked.len()),
    };
    let message = format!("{subject} marked optnone, which most passes skip");
    let mut note = Diagnostic::note(Topic::Optnone, message);
    note.span = spans.of_origin(module.origin(marked[0]));
    Some(note.with_hint("clang adds it at -O0, unless it is given -Xclang -disable-O0-optnone"))
}
