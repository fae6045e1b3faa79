//! Errors, warnings and notes, each shown beside what it is about.

use wavepass_api::{Diagnostic, Position, Report, Severity, Topic};
use yew::prelude::*;

use crate::widgets::line_link;

const MAX_SHOWN: usize = 100;
/// A longer warning or note shows one line until it is opened.
const LONGEST_UNFOLDED: usize = 200;

/// Where on the page a diagnostic belongs.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Arguments,
    Controls,
    Input,
    Results,
}

/// The diagnostics that belong in `place`.
pub fn list(report: &Report, place: Place, on_reveal: &Callback<Position>) -> Html {
    let all = report.diagnostics.iter();
    let here: Vec<_> = all.filter(|problem| place_of(problem.topic) == Some(place)).collect();
    let hidden = here.len().saturating_sub(MAX_SHOWN);
    html! {
        <div class="problems" role="status">
            {for here.iter().take(MAX_SHOWN).map(|problem| view(problem, Some(on_reveal)))}
            if hidden > 0 {
                <p class="problem">{format!("and {hidden} more")}</p>
            }
        </div>
    }
}

fn place_of(topic: Topic) -> Option<Place> {
    match topic {
        // These have places of their own.
        Topic::TargetOverridden | Topic::Departure | Topic::Optnone => None,
        // It is about writing bitcode, which no page does.
        Topic::Output => None,
        Topic::Arguments => Some(Place::Arguments),
        Topic::Pipeline | Topic::Target => Some(Place::Controls),
        Topic::Input | Topic::Syntax | Topic::Verifier => Some(Place::Input),
        _ => Some(Place::Results),
    }
}

fn view(problem: &Diagnostic, on_reveal: Option<&Callback<Position>>) -> Html {
    let severity = problem.severity.to_string();
    let class = classes!("problem", &severity);
    let is_long = problem.message.len() > LONGEST_UNFOLDED;
    if is_long && problem.severity != Severity::Error && problem.span.is_none() {
        return html! {
            <details {class}>
                <summary><b>{severity}</b>{" "}{&problem.message}</summary>
                <span class="hint">{problem.hint.clone()}</span>
            </details>
        };
    }
    html! {
        <p {class}>
            <b>{severity}</b>{" "}
            {on_reveal.map(|on_reveal| line_link(problem.span.as_ref(), on_reveal))}{" "}
            {&problem.message}
            if let Some(hint) = &problem.hint {
                <span class="hint">{hint}</span>
            }
        </p>
    }
}

/// The mark on a result that a `-wavepass-*` switch has made differ from LLVM's.
pub fn departure(report: &Report) -> Html {
    let notes = report.diagnostics.iter().filter(|note| note.topic == Topic::Departure);
    let mark = |note: &Diagnostic| html!(<p class="stale-mark"><b>{"Departs from LLVM 22. "}</b>{&note.message}</p>);
    html!({for notes.map(mark)})
}

/// Says that the passes skip functions, and offers the cure.
pub fn optnone(report: &Report, onclick: Callback<MouseEvent>) -> Html {
    let note = report.diagnostics.iter().find(|note| note.topic == Topic::Optnone);
    let Some(note) = note else { return Html::default() };
    html! {
        <p class="stale-mark" title={note.hint.clone()}>
            {&note.message}{". "}<button {onclick}>{"Remove optnone"}</button>
        </p>
    }
}

/// What went wrong in a view's own run. The main run has already shown the notes.
pub fn of_view(report: &Report, on_reveal: Option<&Callback<Position>>) -> Html {
    let problems = report.diagnostics.iter().filter(|problem| problem.severity != Severity::Note);
    all(problems, on_reveal)
}

pub fn all<'a>(
    problems: impl Iterator<Item = &'a Diagnostic>,
    on_reveal: Option<&Callback<Position>>,
) -> Html {
    html! {
        <div class="problems" role="status">
            {for problems.take(MAX_SHOWN).map(|problem| view(problem, on_reveal))}
        </div>
    }
}
