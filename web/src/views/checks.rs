//! What became of the input's RUN lines, and of each of FileCheck's directives.

use std::rc::Rc;

use wavepass_api::{Check, Report, RunLine, Severity, Span, Status, Tool};
use yew::prelude::*;

use super::listing::{Listing, Mark, Part};
use super::rows::Rows;
use super::{Action, Freshness, View, ViewProps, frame};
use crate::grade::Grade;
use crate::query::{Answer, Query, use_answer};
use crate::selection::{Selection, Spot};
use crate::widgets::{Menu, empty, typed};

pub const VIEW: View = View::new("Checks", |props| html!(<Checks ..props />));

/// Runs the input's RUN lines as they are written. If it has CHECK lines alone, they are tried on
/// the output, as if by one RUN line. The report has no diagnostics unless the engine failed.
#[hook]
pub fn use_runs(props: &ViewProps) -> Answer {
    let inputs = (props.query.clone(), props.report.clone(), props.freshness == Freshness::Failed);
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
        props.is_running() && Option::as_ref(&query).is_some_and(|it| it.file.is_some());
    Answer { report, is_pending: answer.is_pending || awaits_output, ..answer }
}

fn as_run_line(filecheck: &Report, checked: &str) -> RunLine {
    let mut run = RunLine::default();
    (run.text, run.checked) = ("FileCheck, on the output".to_owned(), checked.to_owned());
    run.status = if filecheck.succeeded() { Status::Passed } else { Status::Failed };
    (run.checks, run.diagnostics) = (filecheck.checks.clone(), filecheck.diagnostics.clone());
    run
}

/// What a check matched, or where its search ended.
pub fn outcome(check: &Check) -> String {
    let quoted =
        |span: &Span| span.line_text.as_deref().unwrap_or("(a long line)").trim().to_owned();
    let start = match &check.reason {
        Some(reason) => format!("{} failed: {reason}.", check.name),
        None if check.status == Status::Passed => format!("{} passed.", check.name),
        None => return format!("{} was not tried, since an earlier check failed.", check.name),
    };
    match (&check.matched, &check.searched) {
        (Some(span), _) => format!("{start} It matched line {}: {}", span.start.line, quoted(span)),
        (None, Some(span)) => {
            let (first, last) = lines(span);
            format!("{start} The search began at line {first} and ended at line {last}.")
        }
        (None, None) => start,
    }
}

/// The first and the last line that hold some of `span`.
fn lines(Span { start, end, .. }: &Span) -> (u32, u32) {
    (start.line, (end.line - u32::from(end.column == 1)).max(start.line))
}

pub fn line_of(check: &Check) -> Option<u32> {
    Some(check.span.as_ref()?.start.line)
}

#[component]
fn Checks(props: &ViewProps) -> Html {
    let answer = use_runs(props);
    // The RUN line and the check that were last picked here. The editor's cursor overrules them.
    let wanted = use_state(|| (None, None));
    let (report, runs) = (&answer.report, &answer.report.runs);
    if runs.is_empty() {
        let advice = match props.freshness {
            Freshness::Failed => "The run has failed, so there is no output to check.",
            _ => "The input has no RUN or CHECK line. Paste a lit test to see which checks pass.",
        };
        return frame(
            &[&answer],
            props,
            html!(if !answer.is_pending {
                { empty(advice) }
            }),
        );
    }
    let line = match props.selection.value {
        Some(Spot::Input(line)) => Some(line),
        _ => None,
    };
    let index = best(runs.len(), wanted.0, |index| {
        let run @ RunLine { span, checks, .. } = &runs[index];
        let own = checks.iter().find(|check| line.is_some() && line_of(check) == line);
        let is_at = line.is_some_and(|line| (span.start.line..=span.end.line).contains(&line));
        (is_at || own.is_some(), own.map_or(Grade::of_run(run), |it| Grade::of_check(it, run)))
    });
    let run = &runs[index];
    let selected = best(run.checks.len(), wanted.1, |index| {
        let check = &run.checks[index];
        (line.is_some() && line_of(check) == line, Grade::of_check(check, run))
    });

    let (set_run, set_check) = (wanted.setter(), wanted.setter());
    let onchange = props.select(move |selection, event| {
        set_run.set((typed(&event).parse().ok(), None));
        selection.value = None;
    });
    let (picked, drawn, old) = (report.clone(), report.clone(), props.selection.clone());
    let on_select = props.on_action.reform(move |row: usize| {
        set_check.set((Some(index), Some(row)));
        let position = picked.runs[index].checks[row].span.as_ref().map(|span| span.start);
        let value = position.map(|position| Spot::Input(position.line));
        Action::SelectAt(Selection { value, ..old.clone() }, position)
    });
    let draw = Callback::from(move |row: usize| check_row(&drawn.runs[index], row));
    let option = |(place, run): (usize, &RunLine)| {
        (place.to_string(), format!("{} {}", Grade::of_run(run).sign(), run.text))
    };
    let options: Vec<_> = runs.iter().enumerate().map(option).collect();
    let body = html! {
        <>
            <div class="tools">
                <Menu class="grow" label="RUN line" {options} value={index.to_string()} {onchange} />
            </div>
            <p class="summary">{summary(run)}</p>
            if let Some(check) = run.checks.get(selected) {
                <div class="timeline">
                    <Rows label="Checks" count={run.checks.len()} {selected} {draw} {on_select} />
                </div>
                {evidence(report, index, check)}
            }
        </>
    };
    frame(&[&answer], props, body)
}

/// Of `count` things, one at the cursor, or else the one wanted, or else the first to fail.
fn best(count: usize, wanted: Option<usize>, rate: impl Fn(usize) -> (bool, Grade)) -> usize {
    let rank = |&index: &usize| {
        let (is_at_cursor, grade) = rate(index);
        (is_at_cursor, wanted == Some(index), grade)
    };
    (0..count).rev().max_by_key(rank).unwrap_or(0)
}

fn summary(run: &RunLine) -> String {
    let grade = Grade::of_run(run);
    let verb = match grade {
        Grade::Skipped => "was ",
        Grade::InDoubt => "is ",
        _ => "",
    };
    let mut text = format!("This RUN line {verb}{}", grade.words());
    let error = run.diagnostics.iter().find(|it| it.severity == Severity::Error);
    let cause = error.filter(|_| run.checks.is_empty() && run.status == Status::Failed);
    for reason in run.reason.iter().chain(cause.map(|error| &error.message)) {
        text = text + ": " + reason;
    }
    text + "."
}

fn check_row(run: &RunLine, index: usize) -> Html {
    let check = &run.checks[index];
    let grade = Grade::of_check(check, run);
    let (word, sign) = (grade.words(), grade.sign());
    let text = check.span.as_ref().and_then(|span| span.line_text.as_ref()).unwrap_or(&check.name);
    html! {
        <>
            <span class="number">{line_of(check)}</span>{" "}
            <code>{text.trim_start_matches([';', ' '])}</code>{" "}
            <span class={classes!("verdict", word)}>{format!("{sign} {word}")}</span>
        </>
    }
}

fn evidence(report: &Rc<Report>, run: usize, check: &Check) -> Html {
    let place = check.matched.as_ref().or(check.searched.as_ref()).map(lines);
    html! {
        <>
            <p class="summary" data-testid="outcome" role="status">{outcome(check)}</p>
            <Listing {report} part={Part::Checked(run)}
                mark={place.map(|(first, last)| Mark::Lines(first - 1, last - 1))} />
        </>
    }
}
