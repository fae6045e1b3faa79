//! The input pane's body: the editor, under the commands that its text holds.

mod commands;
mod reduce;
mod reduction;

use std::rc::Rc;

use wavepass_api::{Report, Severity, Status};
use yew::prelude::*;

pub use self::reduce::Reduce;
use crate::editor::{self, Editor, Verdict};
use crate::grade::Grade;
use crate::views::ViewProps;
use crate::views::checks::{line_of, outcome, use_runs};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub view: ViewProps,
    pub editor: editor::Props,
}

#[component]
pub fn Source(Props { view, editor }: &Props) -> Html {
    let mut answer = use_runs(view);
    // Verdicts stay while their text is edited, but not when another is opened.
    let of_last_text = use_memo(editor.open.clone(), |_| answer.report.clone());
    let none = use_memo((), |()| Report::default());
    if answer.is_pending && Rc::ptr_eq(&*of_last_text, &answer.report) {
        answer.report = none;
    }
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
    // Line 0 holds what has no place in the input.
    let placed = (0..).zip(marks).skip(1).filter_map(|(line, mark)| {
        let (grade, detail) = mark?;
        Some((line, grade.words(), grade.sign(), detail))
    });
    placed.collect()
}
