//! Finds where two runs on one input part.
//!
//! The runs are compared function by function, after equal numbers of passes. The stamps of
//! `-mcpu` and `-mattr` are left out, or two targets would always part at once.

use rustc_hash::FxHashMap;
use wavepass_api::Diagnostic;
use wavepass_api::views::{Finding, Parting};
use wavepass_ir::{Function, Module};
use wavepass_target::TargetFlags;
use wavepass_text::Printer;

use super::{Run, printed_name};
use crate::diff;
use crate::passes::printing::Printing;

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

pub(super) fn find([first, second]: [Run; 2]) -> Result<Finding, Diagnostic> {
    let ((ours, our_output), (theirs, their_output)) = (record(first)?, record(second)?);
    let partings = ours.iter().zip(&theirs).filter_map(|(a, b)| {
        let mut counts = 0..=a.passes.len().max(b.passes.len());
        Some((counts.find(|&count| a.text_after(count) != b.text_after(count))?, a, b))
    });
    let parting = partings.min_by_key(|(count, ..)| *count).map(|(count, a, b)| Parting {
        function: a.name.clone(),
        passes: [a, b].map(|side| side.passes.get(count.checked_sub(1)?).cloned()),
        diff: diff::steady(a.text_after(count), b.text_after(count)),
    });
    Ok(Finding::Compare(parting, diff::steady(&our_output, &their_output)))
}

/// The history of each function of the input, and the output.
fn record(mut run: Run) -> Result<(Vec<History>, String), Diagnostic> {
    let functions: Vec<Function> = run.module.definitions().collect();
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
    for function in run.module.functions().collect::<Vec<_>>() {
        TargetFlags::unstamp(&mut run.module, function);
    }
    Ok((histories, Printing::new(&run.arguments.options).unit(&run.module, None)))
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
