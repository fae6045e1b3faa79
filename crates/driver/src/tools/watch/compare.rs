//! Finds where two runs on one input part, or how the output differs from another module.
//!
//! The runs are compared function by function, after equal numbers of passes. The stamps of
//! `-mcpu` and `-mattr` are left out, or two targets would always part at once.

use rustc_hash::FxHashMap;
use wavepass_api::views::{Finding, OTHER_MODULE, Parting};
use wavepass_api::{Diagnostic, Report, Request, Topic};
use wavepass_ir::{Function, Module};
use wavepass_target::TargetFlags;
use wavepass_text::Printer;

use super::{Run, printed_name};
use crate::arguments::Arguments;
use crate::diff;
use crate::input::{other_file, paste};
use crate::passes::printing::Printing;
use crate::passes::run::Input;

/// What became of one function in one run.
#[derive(Default)]
struct History {
    name: String,
    /// The passes that saw it.
    passes: Vec<String>,
    /// Each of its texts, with the number of passes that had run when it appeared.
    texts: Vec<(usize, String)>,
}

impl History {
    fn text_after(&self, count: usize) -> &str {
        self.texts.iter().rfind(|(since, _)| *since <= count).map_or("", |(_, text)| text)
    }
}

pub(super) fn runs(mut runs: [Run; 2], only: Option<&str>) -> Result<Finding, Diagnostic> {
    let (ours, theirs) = (record(&mut runs[0], only)?, record(&mut runs[1], only)?);
    let partings = ours.iter().zip(&theirs).filter_map(|(a, b)| {
        let mut counts = 0..=a.passes.len().max(b.passes.len());
        Some((counts.find(|&count| a.text_after(count) != b.text_after(count))?, a, b))
    });
    let parting = partings.min_by_key(|(count, ..)| *count).map(|(count, a, b)| Parting {
        function: a.name.clone(),
        passes: [a, b].map(|side| side.passes.get(count.checked_sub(1)?).cloned()),
        diff: diff::steady(a.text_after(count), b.text_after(count)),
    });
    let [our_output, their_output] = runs.map(|run| output(run, only));
    if let Some(name) = only.filter(|_| ours.is_empty() && our_output.is_empty()) {
        return Err(no_such_function(name));
    }
    Ok(Finding::Compare(parting, diff::steady(&our_output, &their_output)))
}

pub(super) fn modules(
    mut ours: Run,
    request: &Request,
    only: Option<&str>,
) -> Result<Finding, Diagnostic> {
    // Its lines are not the editor's.
    let in_other = |mut error: Diagnostic| {
        let line = error.span.take().map(|span| format!(", line {}", span.start.line));
        error.message = format!("B{}: {}", line.unwrap_or_default(), error.message);
        error
    };
    ours.finish()?;
    let report = &mut Report::default();
    let text = paste::decode(other_file(request, OTHER_MODULE)?, report).map_err(in_other)?;
    let input = Input::new(request, &text);
    let mut theirs = input.start(Arguments::parse(&[])?, report).map_err(in_other)?;
    theirs.module.source_filename.clone_from(&ours.module.source_filename);
    let (ours, theirs) = (output(ours, only), output(theirs, only));
    match only.filter(|_| ours.is_empty() && theirs.is_empty()) {
        Some(name) => Err(no_such_function(name)),
        None => Ok(Finding::Compare(None, diff::steady(&ours, &theirs))),
    }
}

fn no_such_function(name: &str) -> Diagnostic {
    Diagnostic::error(Topic::Other, format!("the filters show only {name}, which neither side has"))
}

fn chosen(module: &Module, only: Option<&str>) -> Vec<Function> {
    let is_chosen = |&it: &Function| only.is_none_or(|name| printed_name(module, it) == name);
    module.definitions().filter(is_chosen).collect()
}

fn output(mut run: Run, only: Option<&str>) -> String {
    for function in run.module.functions().collect::<Vec<_>>() {
        TargetFlags::unstamp(&mut run.module, function);
    }
    let print = |function| Printing::new(&run.arguments.options).unit(&run.module, function);
    match only {
        None => print(None),
        Some(_) => chosen(&run.module, only).into_iter().map(Some).map(print).collect(),
    }
}

/// The history of each chosen function of the input.
fn record(run: &mut Run, only: Option<&str>) -> Result<Vec<History>, Diagnostic> {
    let functions = chosen(&run.module, only);
    let rows: FxHashMap<Function, usize> = functions.iter().copied().zip(0..).collect();
    let start = |&function: &Function| History {
        name: printed_name(&run.module, function),
        passes: Vec::new(),
        texts: vec![(0, text(&run.module, function))],
    };
    let mut histories: Vec<History> = functions.iter().map(start).collect();
    run.watch(&mut |moment, module| {
        let seen = if moment.function.is_some() { moment.function.as_slice() } else { &functions };
        for &function in seen.iter().filter(|_| moment.is_after) {
            let Some(&row) = rows.get(&function) else { continue };
            let history = &mut histories[row];
            history.passes.push(moment.step.text.to_owned());
            if moment.changed {
                history.texts.push((history.passes.len(), text(module, function)));
            }
        }
    })?;
    Ok(histories)
}

/// A function without its references to attribute groups, which the stamps add and renumber.
fn text(module: &Module, function: Function) -> String {
    if module.is_erased(function) {
        return String::new();
    }
    let printed = Printer::new(module).function_text(function);
    let mut pieces = printed.split(" #");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        text += if rest.len() == piece.len() { " #" } else { "" };
        text += rest;
    }
    text
}
