//! Errors, warnings and notes, each shown beside what it is about.

use wavepass_api::{Diagnostic, Position, Report, Topic};
use yew::prelude::*;

use crate::widgets::line_link;

/// Where on the page a diagnostic belongs.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Controls,
    Input,
    Results,
}

/// The diagnostics that belong in `place`.
pub fn list(report: &Report, place: Place, on_reveal: &Callback<Position>) -> Html {
    const MAX_SHOWN: usize = 100;
    let all = report.diagnostics.iter();
    let here: Vec<_> = all.filter(|problem| place_of(problem.topic) == Some(place)).collect();
    let hidden = here.len().saturating_sub(MAX_SHOWN);
    html! {
        <div class="problems" role="status">
            {for here.iter().take(MAX_SHOWN).map(|problem| view(problem, on_reveal))}
            if hidden > 0 {
                <p class="problem">{format!("and {hidden} more")}</p>
            }
        </div>
    }
}

fn place_of(topic: Topic) -> Option<Place> {
    match topic {
        // The first stands beside the processor. The second is about bitcode, which no page shows.
        Topic::TargetOverridden | Topic::Output => None,
        Topic::Arguments | Topic::Pipeline | Topic::Target => Some(Place::Controls),
        Topic::Input | Topic::Syntax | Topic::Verifier => Some(Place::Input),
        _ => Some(Place::Results),
    }
}

fn view(problem: &Diagnostic, on_reveal: &Callback<Position>) -> Html {
    let severity = problem.severity.to_string();
    html! {
        <p class={classes!("problem", &severity)}>
            <b>{severity}</b>{" "}
            {line_link(problem.span.as_ref(), on_reveal)}{" "}
            {&problem.message}
            if let Some(hint) = &problem.hint {
                <span class="hint">{hint}</span>
            }
        </p>
    }
}
