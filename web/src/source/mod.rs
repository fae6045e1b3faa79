//! The input pane's body: the editor, under the commands that its text holds.

mod commands;
mod reduce;
mod reduction;

use std::rc::Rc;

use wavepass_api::{Report, Severity, Status};
use yew::prelude::*;

pub use self::reduce::Reduce;
use crate::editor::{self, Editor, Verdict};
use crate::views::ViewProps;
use crate::views::checks::{line_of, outcome, use_runs, verdict};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub view: ViewProps,
    pub editor: editor::Props,
}

#[component]
pub fn Source(Props { view, editor }: &Props) -> Html {
    let answer = use_runs(view);
    let verdicts = use_memo(answer.report.clone(), |report| verdicts(report));
    let pins = use_memo((answer.report.clone(), editor.pins.clone()), |(report, pins)| {
        let failed = report.runs.iter().filter(|run| run.status == Status::Failed);
        let said = failed.filter(|run| !run.checks.is_empty()).flat_map(|run| &run.diagnostics);
        let errors = said.filter(|it| it.severity == Severity::Error);
        pins.iter().chain(errors).cloned().collect::<Rc<[_]>>()
    });
    html! {
        <>
            {commands::view(&editor.report, &answer, view)}
            <Editor {verdicts} pins={(*pins).clone()} ..editor.clone() />
        </>
    }
}

/// One mark for each RUN line and each check. Several RUN lines may try a check: the worst counts.
fn verdicts(report: &Report) -> Vec<Verdict> {
    let mut marks: Vec<Option<(Status, String)>> = Vec::new();
    let mut add = |line: u32, status: Status, detail: String| {
        marks.resize(marks.len().max(line as usize + 1), None);
        let is_worse =
            |old| old == Status::Skipped || (old, status) == (Status::Passed, Status::Failed);
        let mark = &mut marks[line as usize];
        if mark.as_ref().is_none_or(|old| is_worse(old.0)) {
            *mark = Some((status, detail));
        }
    };
    for run in &report.runs {
        let detail = run.reason.as_deref().unwrap_or(verdict(run.status).0);
        add(run.span.start.line, run.status, detail.to_owned());
        for check in &run.checks {
            add(line_of(check).unwrap_or(0), check.status, outcome(check));
        }
    }
    // Line 0 holds what has no place in the input.
    let placed = (0..).zip(marks).skip(1).filter_map(|(line, mark)| {
        let (status, detail) = mark?;
        let (word, sign) = verdict(status);
        Some((line, word, sign, detail))
    });
    placed.collect()
}
