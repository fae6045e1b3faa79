//! The button that checks the input against the output, and what it finds.

use wavepass_api::{Agreement, Report, Severity, Tool, Verdict};
use yew::prelude::*;

use crate::names;
use crate::query::{Query, use_answer};

pub struct Check {
    pub button: Html,
    pub findings: Html,
    pub is_pending: bool,
}

/// A result stays for as long as the input and the arguments do. `on_fault` gets the first difference.
#[hook]
pub fn use_check(query: &Query, on_fault: Callback<Verdict>) -> Check {
    let asked = use_state(|| None::<Query>);
    let wanted = Query { tool: Tool::Check, ..query.clone() };
    let answer = use_answer(asked.as_ref().filter(|&it| *it == wanted).cloned());
    let is_answered = answer.query.is_some() && !answer.is_pending;
    let fault = answer
        .report
        .verdicts
        .iter()
        .find(|it| is_answered && it.agreement == Agreement::Differs)
        .cloned();
    let on_found = on_fault.clone();
    use_effect_with(fault.clone(), move |fault| {
        fault.iter().for_each(|it| on_found.emit(it.clone()))
    });
    let onclick = move |_| {
        asked.set(Some(wanted.clone()));
        fault.iter().for_each(|it| on_fault.emit(it.clone()));
    };
    let findings = match (answer.is_pending, is_answered) {
        (true, _) => html!(<p>{"Checking…"}</p>),
        (_, true) => findings(&answer.report),
        _ => Html::default(),
    };
    Check {
        button: html! {
            <button {onclick} title="Runs the input and the output on many inputs, and compares them">
                {"Check the passes"}
            </button>
        },
        findings: html!(<div class="verdicts" role="status" data-testid="verdicts">{findings}</div>),
        is_pending: answer.is_pending,
    }
}

/// The worst verdict, and a count of the others.
fn findings(report: &Report) -> Html {
    let with = |agreement| report.verdicts.iter().filter(move |it| it.agreement == agreement);
    let worst = [Agreement::Differs, Agreement::Unsure, Agreement::Same]
        .into_iter()
        .find_map(|it| with(it).next());
    let Some(Verdict { function, agreement, message, pass, .. }) = worst else {
        let error = report.diagnostics.iter().find(|it| it.severity == Severity::Error);
        let has_no_pass = report.settings.as_ref().is_some_and(|it| it.passes.is_empty());
        let message = if has_no_pass {
            Some("There is no pass to check. Add one above.")
        } else {
            error.map(|it| &*it.message)
        };
        return html!(<p>{message}</p>);
    };
    let counts = [
        (Agreement::Same, "the same"),
        (Agreement::Differs, "different"),
        (Agreement::Unsure, "not known"),
    ]
    .map(|(agreement, words)| (with(agreement).count(), words));
    let counts: Vec<String> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, words)| format!("{count} {words}"))
        .collect();
    html! {
        <p class={classes!((*agreement == Agreement::Differs).then_some("differs"))}>
            <code>{names::view(function)}</code>{": "}{message}{"."}
            if let Some(pass) = pass {
                {" It first does after "}<code>{pass}</code>{"."}
            }
            if report.verdicts.len() > 1 {
                {format!(" Of {} functions: {}.", report.verdicts.len(), counts.join(", "))}
            }
        </p>
    }
}
