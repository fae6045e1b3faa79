//! Where two runs on one input part, or how the output differs from another module.

use wavepass_api::views::{Finding, OTHER_MODULE, Parting, Question};
use wavepass_api::{Diagnostic, Diff, Report, Settings, Severity, Topic};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::changes::Changes;
use super::listing::Part;
use super::{Action, View, ViewProps};
use crate::knobs::Knob;
use crate::query::{Query, use_answer};
use crate::widgets::{empty, typed};
use crate::{arguments, input, names, problems};

pub const VIEW: View = View::new("Compare", super::tabs::CAUSE, |props| html!(<Compare ..props />));

#[component]
fn Compare(props: &ViewProps) -> Html {
    let mode = props.either(["Two commands", "Two modules"], Knob::CompareModules);
    let is_of_modules = props.knobs.is_on(Knob::CompareModules);
    html! {
        <>
            <div class="tools">
                {mode}
                if is_of_modules {
                    <span class="grow">{"A (−) is the output, and B (+) this module."}</span>
                    {open_button(props)}
                } else {
                    <button onclick={props.set(Knob::Compared).reform(|_| String::new())}>
                        {"Wave32 against wave64"}
                    </button>
                    {props.either(["Where they part", "At the end"], Knob::CompareAtEnd)}
                }
            </div>
            if is_of_modules { <Modules ..props.clone() /> } else { <Commands ..props.clone() /> }
        </>
    }
}

fn open_button(props: &ViewProps) -> Html {
    let on_open = |opened: input::Opened| opened.map_or_else(Action::Notice, Action::Other);
    input::open_button("Open B", props.on_action.reform(on_open))
}

#[component]
fn Modules(props: &ViewProps) -> Html {
    let query = Query {
        file: Some((OTHER_MODULE, props.other.clone())),
        ..props.ask(Question::CompareModules(props.filter.only.clone()))
    };
    let answer = use_answer((!props.other.is_empty()).then_some(query));
    let oninput = props.on_action.reform(|event: InputEvent| {
        Action::Other(event.target_unchecked_into::<HtmlTextAreaElement>().value())
    });
    let body = html! {
        <>
            <textarea class="other" aria-label="Module B" wrap="off" spellcheck="false" {oninput}
                placeholder="Paste a module, such as the output of your fork of LLVM."
                value={AttrValue::Rc(props.other.clone())} />
            <Changes view={props.clone()} report={&answer.report} part={Part::Finding}
                about="Lines from A to B" if_same="The two are the same. Target stamps do not count."
                is_pending={answer.is_pending} />
        </>
    };
    super::frame(&[&answer], props, body)
}

#[component]
fn Commands(props: &ViewProps) -> Html {
    // Until a line is edited, both follow the page's arguments.
    let edited = props.knobs.text(Knob::Compared).split_once('\n');
    let lines =
        edited.map_or_else(|| by_wave_size(&props.settings), |(a, b)| [a, b].map(Into::into));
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
    let ask = |other| props.ask(Question::Compare(other, props.filter.only.clone()));
    let answer = use_answer(words.map(|(args, other)| Query { args, ..ask(other) }));
    let is_pending = a.is_pending || b.is_pending || answer.is_pending;
    let field = |(side, name): (usize, &'static str)| {
        let both = lines.clone();
        let oninput = props.set(Knob::Compared).reform(move |event: InputEvent| {
            let mut both = both.clone();
            both[side] = typed(&event);
            both.join("\n")
        });
        html! {
            <label class="field whole">
                <span>{format!("{name} ({})", ["−", "+"][side])}</span>
                <input class="grow" aria-label={format!("Run {name}")} spellcheck="false"
                    value={lines[side].clone()} {oninput} />
            </label>
        }
    };
    let is_at_end = props.knobs.is_on(Knob::CompareAtEnd);
    let report = &answer.report;
    let body = html! {
        <>
            <div class="tools">
                {for ["A", "B"].into_iter().enumerate().map(field)}
            </div>
            if is_unclosed {
                {empty("A quotation mark is not closed.")}
            }
            if let Some(Finding::Compare(parting, at_end)) = &report.finding {
                <p class="summary" role="status">
                    if is_pending { {"Running…"} } else { {verdict(parting.as_ref(), at_end, props.filter.only.as_deref())} }
                </p>
                <Changes view={props.clone()} {report} about="Lines from A to B" if_same="The two outputs are the same."
                    {is_pending}
                    part={if parting.is_some() && !is_at_end { Part::Parting } else { Part::Finding }} />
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

fn verdict(parting: Option<&Parting>, at_end: &Diff, only: Option<&str>) -> String {
    let Some(Parting { function, passes, .. }) = parting else {
        return match (only.map(names::readable), at_end.text.is_empty()) {
            (None, true) => {
                "No function differs after any pass. Target stamps do not count.".into()
            }
            (None, false) => {
                "The code of the input's functions never differs, but the outputs do.".into()
            }
            (Some(name), true) => format!("{name} is the same after every pass."),
            (Some(name), false) => {
                format!("The code of {name} never differs, but its attributes do.")
            }
        };
    };
    let function = names::readable(function);
    match passes.each_ref().map(Option::as_deref) {
        [None, None] => format!("They part before any pass, as {function} is read."),
        [Some(a), Some(b)] if a == b => format!("They first part at {a}, in {function}."),
        passes => {
            let [a, b] = passes.map(|pass| pass.unwrap_or("nothing"));
            format!("They first part in {function}, where A runs {a} and B runs {b}.")
        }
    }
}
