//! The module as `llvm-split` divides it.

mod choices;
mod table;

use std::rc::Rc;

use wavepass_api::{Report, Split, Tool};
use yew::prelude::*;

use self::choices::Choices;
use self::table::Members;
use super::listing::{Listing, Part};
use super::{Action, View, ViewProps};
use crate::arguments::{self, with_dump};
use crate::command::Command;
use crate::knobs::Knob;
use crate::query::{Query, use_answer};
use crate::widgets::empty;
use crate::{glue, problems};

const DISABLE_OUTPUT: &str = "-disable-output";

pub const VIEW: View = View {
    applies: |props| !props.split.is_empty() || props.has_kernels_to_split && is_amdgcn(props),
    ..View::new("Partitions", super::tabs::COST, |props| html!(<Partitions ..props />))
};

#[component]
fn Partitions(props: &ViewProps) -> Html {
    let choices = Choices::read(&props.split);
    let open_part = props.knobs.parsed(Knob::OpenPart);
    let printing = use_answer(with_output(props));
    let printed = if printing.is_pending || printing.query.is_some() {
        &printing.report
    } else {
        &props.report
    };
    let module = use_memo((printed.clone(), props.query.clone()), |_| {
        module_to_split(printed, props).map(|ir| (ir.contains("!callees"), ir))
    });
    let query = |choices: &Choices| (*module).clone().map(|(_, ir)| query(ir, choices, props));
    let answer = use_answer(query(&choices));
    let has_lists = matches!(*module, Some((true, _)));
    let flipped = choices.ignoring_callees(!choices.ignores_callees);
    let other_side = use_answer(query(&flipped).filter(|_| has_lists));

    let is_busy = printing.is_pending || answer.is_pending;
    let (report, is_pending) = (&answer.report, is_busy || props.is_running());
    let other_split = other_side.report.split.as_ref().filter(|_| !other_side.is_pending);
    // Lines of the passes' output are not the editor's.
    let on_reveal = (!runs_passes(props)).then(|| props.on_reveal.clone());
    let body = match &report.split {
        _ if !is_amdgcn(props) => {
            empty("Splitting is for AMDGPU modules. Choose an amdgcn triple.")
        }
        None => Html::default(),
        Some(split) if split.functions.is_empty() => empty("The module defines no function."),
        Some(split) => html! {
            <>
                if is_pending {
                    <p class="summary">{"Running…"}</p>
                } else {
                    {summary(split, &choices, other_split)}
                }
                {bars(report, split, is_pending, props)}
                if let Some(index) = open_part.filter(|&index| index < split.parts.len()) {
                    <Listing {report} part={Part::File(index)} />
                } else {
                    <Members {report} view={props.clone()} on_reveal={on_reveal.clone()} />
                }
                <p class="tools last command">
                    <Command id="split-command" copy_label="Copy" is_piped={runs_passes(props)}
                        settings={Rc::new(report.settings.clone().unwrap_or_default())}
                        {report} {is_pending} />
                </p>
            </>
        },
    };
    html! {
        <div class="view" aria-busy={(is_busy || other_side.is_pending).to_string()}>
            {choices.controls(&props.on_action.reform(Action::Split))}
            {problems::departure(report)}
            {body}
            {problems::of_view(report, on_reveal.as_ref())}
        </div>
    }
}

fn runs_passes(props: &ViewProps) -> bool {
    props.report.settings.as_ref().is_some_and(|settings| !settings.passes.is_empty())
}

fn triple(props: &ViewProps) -> &str {
    let named = props.report.input_target.as_ref().map(|target| target.triple.as_str());
    named.filter(|triple| !triple.is_empty()).unwrap_or("amdgcn-amd-amdhsa")
}

fn is_amdgcn(props: &ViewProps) -> bool {
    triple(props).starts_with("amdgcn")
}

/// The page's run, made to print its module, if the arguments say not to.
fn with_output(props: &ViewProps) -> Option<Query> {
    let mut settings = props.report.settings.clone().filter(|_| runs_passes(props))?;
    let place = settings.switches.iter().position(|it| it.starts_with(DISABLE_OUTPUT))?;
    settings.switches.remove(place);
    let args = arguments::words(&arguments::line(&settings))?;
    Some(Query { args, ..props.query.clone() })
}

fn module_to_split(printed: &Report, props: &ViewProps) -> Option<Rc<str>> {
    printed.settings.as_ref().filter(|_| is_amdgcn(props))?;
    Some(if runs_passes(props) { printed.output.as_str().into() } else { props.query.ir.clone() })
}

fn query(ir: Rc<str>, choices: &Choices, props: &ViewProps) -> Query {
    let mut args = vec![format!("-mtriple={}", triple(props))];
    args.extend(props.settings.processor.iter().map(|name| format!("-mcpu={name}")));
    // A RUN line's arguments name the triple too.
    let words = choices.words();
    args.retain(|word| !words.contains(word));
    args.extend(words);
    if !runs_passes(props) {
        args = with_dump(&args, &props.settings);
    }
    let mut query = Query { ir, tool: Tool::Split, args, ..Query::default() };
    query.extras.bare_input = true;
    query
}

fn summary(split: &Split, choices: &Choices, other_side: Option<&Split>) -> Html {
    let total = |split: &Split| split.parts.iter().map(|part| part.cost).sum::<u64>();
    let saving = other_side.map(|other| {
        let verb = if choices.ignores_callees { "Heeding" } else { "Ignoring" };
        format!(" {verb} !callees, they would cost {}.", total(other))
    });
    html! {
        <p class="summary">
            {format!("The module costs {}, and its parts {} in all.", split.cost, total(split))}
            {saving}
            if split.parts.len() < choices.parts as usize {
                {format!(" Only {} of {} parts hold anything.", split.parts.len(), choices.parts)}
            }
        </p>
    }
}

fn bars(report: &Rc<Report>, split: &Split, is_pending: bool, props: &ViewProps) -> Html {
    let bar = |(index, part): (usize, &wavepass_api::Part)| {
        let (is_open, report) = (props.knobs.parsed(Knob::OpenPart) == Some(index), report.clone());
        let next = if is_open { String::new() } else { index.to_string() };
        let download = move |_| {
            let file = &report.files[index];
            glue::save_as(&format!("{}.ll", file.name), &file.text);
        };
        html! {
            <li>
                <code>{&part.file}</code>
                <meter aria-label={format!("Cost of {}", part.file)} max={split.cost.to_string()}
                    value={part.cost.to_string()} />
                <span class="figure">{part.cost}</span>
                <button aria-label={format!("Read {}", part.file)} aria-pressed={is_open.to_string()}
                    onclick={props.set(Knob::OpenPart).reform(move |_| next.clone())}>{"Read"}</button>
                <button aria-label={format!("Download {}", part.file)} onclick={download}
                    class="of-result" disabled={is_pending}>
                    {"Download"}
                </button>
            </li>
        }
    };
    html! { <ul class="bars" aria-label="Costs">{for split.parts.iter().enumerate().map(bar)}</ul> }
}
