//! What became of the input's RUN lines, and of each of FileCheck's directives.

use std::rc::Rc;

use wavepass_api::{Check, Report, RunLine, Severity, Span, Status};
use yew::prelude::*;

use super::listing::{Listing, Mark, Part};
use super::rows::Rows;
use super::{Action, Freshness, Runs, View, ViewProps, frame};
use crate::grade::Grade;
use crate::knobs::Knob;
use crate::query::Answer;
use crate::selection::{Selection, Spot};
use crate::widgets::{Menu, empty, typed};

pub const VIEW: View = View {
    applies: |props| !props.runs.report.runs.is_empty(),
    ..View::new("Checks", super::tabs::RESULT, |props| html!(<Checks ..props />))
};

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
    let Runs { report, is_pending, is_stale } = props.runs.clone();
    let answer = Answer { report, is_pending, query: None };
    // The RUN line and the check that were last picked here. The editor's cursor overrules them.
    let [wanted_run, wanted_check] = [Knob::RunLine, Knob::Check].map(|it| props.knobs.parsed(it));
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
    let index = best(runs.len(), wanted_run, |index| {
        let run @ RunLine { span, checks, .. } = &runs[index];
        let own = checks.iter().find(|check| line.is_some() && line_of(check) == line);
        let is_at = line.is_some_and(|line| (span.start.line..=span.end.line).contains(&line));
        (is_at || own.is_some(), own.map_or(Grade::of_run(run), |it| Grade::of_check(it, run)))
    });
    let run = &runs[index];
    let selected = best(run.checks.len(), wanted_check, |index| {
        let check = &run.checks[index];
        (line.is_some() && line_of(check) == line, Grade::of_check(check, run))
    });

    let (set_run, set_check) = (props.set(Knob::RunLine), props.set(Knob::Check));
    let want = Callback::from(move |(run, check)| {
        set_run.emit(run);
        set_check.emit(check);
    });
    let want_run = want.clone();
    let onchange = props.select(move |selection, event| {
        want_run.emit((typed(&event), String::new()));
        selection.value = None;
    });
    let (picked, drawn, old) = (report.clone(), report.clone(), props.selection.clone());
    let on_select = props.on_action.reform(move |row: usize| {
        want.emit((index.to_string(), row.to_string()));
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
            <p class="summary">{is_stale.then_some("Before the error in the IR: ")}{summary(run)}</p>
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
