//! Runs the input's RUN lines, for the marks in the editor and for the Checks view.

use std::rc::Rc;

use wavepass_api::{Report, RunLine, Severity, Status, Tool, Topic};
use yew::prelude::*;

use crate::query::{Query, use_answer};
use crate::views::{Action, Freshness, Part, Runs, ViewProps};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub view: ViewProps,
    /// The page's last run, whether or not it succeeded.
    pub latest: Rc<Report>,
}

/// Draws nothing, and tells the page. If the input has CHECK lines alone, they are tried on the
/// output, as if by one RUN line.
#[component]
pub fn Runner(Props { view, latest }: &Props) -> Html {
    let inputs = (view.query.clone(), view.report.clone(), view.freshness == Freshness::Failed);
    let query = use_memo(inputs, |(Query { ir, .. }, report, has_failed)| {
        let query = Query { ir: ir.clone(), tool: Tool::Lit, ..Query::default() };
        if ir.contains("RUN:") {
            return Some(query);
        }
        let has_checks = ir.contains("; CHECK") || ir.contains(";CHECK");
        (has_checks && report.settings.is_some() && !has_failed).then(|| {
            let text = Part::Printouts.text(report).into_owned() + &report.output;
            let (args, file) = (vec!["test.ll".to_owned()], Some(("-", text.into())));
            Query { tool: Tool::FileCheck, args, file, ..query }
        })
    });
    let answer = use_answer((*query).clone());
    let report = use_memo((answer.report.clone(), answer.query.clone()), |(answered, query)| {
        let mut report = Report::default();
        if let Some((_, text)) = query.as_ref().and_then(|query| query.file.as_ref()) {
            report.runs = vec![as_run_line(answered, text)];
        } else if answered.runs.is_empty() {
            report.diagnostics = answered.diagnostics.clone();
        } else {
            report.runs = answered.runs.clone();
        }
        report
    });
    let awaits_output =
        view.is_running() && Option::as_ref(&query).is_some_and(|it| it.file.is_some());
    let is_pending = answer.is_pending || awaits_output;
    let mut runs = Runs { report, is_pending, is_stale: false };

    // A typo in the IR leaves nothing to check, and the last verdicts stay until it is mended.
    let last_checked = use_mut_ref(|| None);
    let is_broken = latest.diagnostics.iter().any(|problem| {
        problem.severity == Severity::Error
            && matches!(problem.topic, Topic::Input | Topic::Syntax | Topic::Verifier)
    });
    if runs.report.runs.iter().any(|run| !run.checks.is_empty()) {
        last_checked.replace(Some(runs.report.clone()));
    } else if !(is_broken || view.is_running() || is_pending) {
        last_checked.take();
    } else if let Some(report) = last_checked.borrow().clone() {
        runs = Runs { report, is_pending: is_pending || view.is_running(), is_stale: true };
    }
    let on_action = view.on_action.clone();
    use_effect_with(runs, move |runs| on_action.emit(Action::Runs(runs.clone())));
    Html::default()
}

fn as_run_line(filecheck: &Report, checked: &str) -> RunLine {
    let mut run = RunLine::default();
    (run.text, run.checked) = ("FileCheck, on the output".to_owned(), checked.to_owned());
    run.status = if filecheck.succeeded() { Status::Passed } else { Status::Failed };
    (run.checks, run.diagnostics) = (filecheck.checks.clone(), filecheck.diagnostics.clone());
    run
}
