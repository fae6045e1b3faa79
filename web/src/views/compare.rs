//! Two runs on one input: where they first part, and how they end.

use wavepass_api::views::{Finding, Parting, Question};
use wavepass_api::{Diagnostic, Diff, Report, Settings, Severity, Topic};
use yew::prelude::*;

use super::changes::Changes;
use super::listing::Part;
use super::{View, ViewProps};
use crate::query::{Query, use_answer};
use crate::widgets::{either, empty, typed};
use crate::{arguments, problems};

pub const VIEW: View = View::new("Compare", |props| html!(<Compare ..props />));

#[component]
fn Compare(props: &ViewProps) -> Html {
    // Until a line is edited, both follow the page's arguments.
    let edited = use_state(|| None::<[String; 2]>);
    let is_at_end = use_state(|| false);
    let lines = (*edited).clone().unwrap_or_else(|| by_wave_size(&props.settings));
    let read = |line| Some(arguments::with_dump(&arguments::words(line)?, &props.settings));
    let words = read(&lines[0]).zip(read(&lines[1]));
    let is_unclosed = words.is_none();
    let alone = |args: &Vec<String>| {
        let args = [&["-disable-output".to_owned()], &args[..]].concat();
        Query { args, ..props.query.clone() }
    };
    // Each side also runs alone, for what its arguments would be told on their own line.
    let a = use_answer(words.as_ref().map(|(args, _)| alone(args)));
    let b = use_answer(words.as_ref().map(|(_, args)| alone(args)));
    let answer = use_answer(
        words.map(|(args, other)| Query { args, ..props.ask(Question::Compare(other)) }),
    );
    let is_pending = a.is_pending || b.is_pending || answer.is_pending;
    let field = |(side, name): (usize, &'static str)| {
        let (edited, both) = (edited.clone(), lines.clone());
        let oninput = move |event: InputEvent| {
            let mut both = both.clone();
            both[side] = typed(&event);
            edited.set(Some(both));
        };
        html! {
            <label class="field whole">
                <span>{format!("{name} ({})", ["−", "+"][side])}</span>
                <input class="grow" aria-label={format!("Run {name}")} spellcheck="false"
                    value={lines[side].clone()} {oninput} />
            </label>
        }
    };
    let (reset, set_at_end) = (edited.clone(), is_at_end.setter());
    let report = &answer.report;
    let body = html! {
        <>
            <div class="tools">
                {for ["A", "B"].into_iter().enumerate().map(field)}
                <button onclick={move |_| reset.set(None)}>{"Wave32 against wave64"}</button>
                {either(["Where they part", "At the end"], *is_at_end, Callback::from(move |on| set_at_end.set(on)))}
            </div>
            if is_unclosed {
                {empty("A quotation mark is not closed.")}
            }
            if let Some(Finding::Compare(parting, at_end)) = &report.finding {
                <p class="summary" role="status">
                    if is_pending { {"Running…"} } else { {verdict(parting.as_ref(), at_end)} }
                </p>
                <Changes {report} about="Lines from A to B" if_same="The two outputs are the same."
                    {is_pending}
                    part={if parting.is_some() && !*is_at_end { Part::Parting } else { Part::Finding }} />
            }
        </>
    };
    let mut problems = merged(&a.report, &b.report);
    if problems.iter().all(|problem| problem.severity != Severity::Error) {
        problems.extend_from_slice(&report.diagnostics);
    }
    html! {
        <div class="view" aria-busy={is_pending.to_string()}>
            {body}
            {problems::all(problems.iter(), Some(&props.on_reveal))}
        </div>
    }
}

/// What the two runs said, each with its side, but for the notes that stand below the editor.
fn merged(a: &Report, b: &Report) -> Vec<Diagnostic> {
    let only_b = b.diagnostics.iter().filter(|it| !a.diagnostics.contains(it));
    let of_a = a
        .diagnostics
        .iter()
        .map(|it| (if b.diagnostics.contains(it) { "A and B" } else { "A" }, it));
    let said = of_a.chain(only_b.map(|it| ("B", it)));
    let said = said.filter(|(_, it)| (it.topic, it.severity) != (Topic::Input, Severity::Note));
    let named = said.map(|(side, diagnostic)| {
        let mut diagnostic = diagnostic.clone();
        diagnostic.message = format!("{side}: {}", diagnostic.message);
        diagnostic
    });
    named.collect()
}

fn by_wave_size(settings: &Settings) -> [String; 2] {
    [32, 64].map(|size| {
        let mut settings = settings.clone();
        settings.switches.retain(|switch| !arguments::chooses_dump(switch));
        arguments::set_wave_size(&mut settings, Some(size));
        arguments::line(&settings)
    })
}

fn verdict(parting: Option<&Parting>, at_end: &Diff) -> String {
    let Some(Parting { function, passes, .. }) = parting else {
        return match at_end.text.is_empty() {
            true => "No function differs after any pass. Target stamps do not count.".to_owned(),
            false => {
                "The code of the input's functions never differs, but the outputs do.".to_owned()
            }
        };
    };
    match passes.each_ref().map(Option::as_deref) {
        [None, None] => format!("They part before any pass, as {function} is read."),
        [Some(a), Some(b)] if a == b => format!("They first part at {a}, in {function}."),
        passes => {
            let [a, b] = passes.map(|pass| pass.unwrap_or("nothing"));
            format!("They first part in {function}, where A runs {a} and B runs {b}.")
        }
    }
}
