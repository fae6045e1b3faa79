//! The input pane's body: the editor, under the commands that its text holds.

mod commands;
mod reduce;
mod reduction;
mod runs;

use std::rc::Rc;

use wavepass_api::{Diagnostic, Report, Severity, Status};
use yew::prelude::*;

pub use self::reduce::Reduce;
use self::runs::Runner;
use crate::editor::{self, Editor, Verdict};
use crate::grade::Grade;
use crate::views::ViewProps;
use crate::views::checks::{line_of, outcome};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub view: ViewProps,
    pub editor: editor::Props,
}

#[component]
pub fn Source(Props { view, editor }: &Props) -> Html {
    let runs = &view.runs;
    let reports = (runs.report.clone(), editor.report.clone());
    let verdicts = use_memo(runs.report.clone(), |report| verdicts(report));
    let pins =
        use_memo((reports, editor.pins.clone(), runs.is_stale), |(reports, pins, is_stale)| {
            let (checked, latest) = reports;
            // An error in the IR is underlined already.
            let is_new =
                |error: &&Diagnostic| latest.diagnostics.iter().all(|it| it.span != error.span);
            let errors = errors(checked).filter(|_| !is_stale).filter(is_new);
            pins.iter().chain(errors).cloned().collect::<Rc<[_]>>()
        });
    html! {
        <>
            <Runner key={view.input} view={view.clone()} latest={&editor.report} />
            {commands::view(&editor.report, view)}
            <Editor {verdicts} are_verdicts_stale={runs.is_stale} pins={(*pins).clone()} ..editor.clone() />
        </>
    }
}

/// What the RUN lines that failed have to say of the input.
fn errors(report: &Report) -> impl Iterator<Item = &Diagnostic> {
    let failed = report.runs.iter().filter(|run| run.status == Status::Failed || run.is_in_doubt);
    let said = failed.flat_map(|run| run.diagnostics.iter().map(move |said| (run, said)));
    // A check that is in doubt has its mark, and is no error.
    let certain = said.filter(|(run, _)| !run.is_in_doubt || run.checks.is_empty());
    certain.map(|(_, said)| said).filter(|said| said.severity == Severity::Error)
}

/// One mark for each RUN line and each check. Several RUN lines may try a check: the worst counts.
fn verdicts(report: &Report) -> Vec<Verdict> {
    let mut marks: Vec<Option<(Grade, String)>> = Vec::new();
    let mut add = |line: u32, grade: Grade, detail: String| {
        marks.resize(marks.len().max(line as usize + 1), None);
        let mark = &mut marks[line as usize];
        if mark.as_ref().is_none_or(|(old, _)| grade > *old) {
            *mark = Some((grade, detail));
        }
    };
    for run in &report.runs {
        let grade = Grade::of_run(run);
        add(run.span.start.line, grade, run.reason.as_deref().unwrap_or(grade.words()).to_owned());
        for check in &run.checks {
            add(line_of(check).unwrap_or(0), Grade::of_check(check, run), outcome(check));
        }
    }
    // A malformed check stops FileCheck before it tries any.
    for error in errors(report) {
        let is_comment = |text: &String| text.trim_start().starts_with(';');
        if let Some(span) = error.span.as_ref().filter(|it| it.line_text.iter().any(is_comment)) {
            add(span.start.line, Grade::Failed, error.message.clone());
        }
    }
    // Line 0 holds what has no place in the input.
    let placed = (0..).zip(marks).skip(1).filter_map(|(line, mark)| {
        let (grade, detail) = mark?;
        Some((line, grade.words(), grade.sign(), detail))
    });
    placed.collect()
}
