//! The form that shrinks the input while a condition holds.

use wavepass_api::{Report, shell_line};
use yew::prelude::*;

use super::commands::is_in_use;
use super::reduction::{CHECK_FAILS, Reduction};
use crate::knobs::Knob;
use crate::views::{Action, Listing, Part, ViewProps};
use crate::widgets::typed;
use crate::{arguments, engine, glue, problems, query};

struct Condition {
    name: &'static str,
    /// What its field holds, if it has one, and an example.
    field: &'static str,
    example: &'static str,
    /// The option of `wavepass reduce` that takes the field.
    option: &'static str,
}

#[rustfmt::skip]
const CONDITIONS: [Condition; 5] = [
    Condition { name: "the output matches", field: "Regular expression", example: "call .*barrier", option: "output-matches" },
    Condition { name: "a remark appears", field: "Regular expression", example: "FlatAddrspaceAccesses = [1-9]", option: "remark" },
    Condition { name: "the same check fails", field: "Arguments of FileCheck", example: "--check-prefix=GFX11", option: "check-arg" },
    Condition { name: "two targets differ", field: "The other target", example: "-mcpu=gfx900", option: "differs-with" },
    Condition { name: "the passes change the result", field: "", example: "", option: "changes-result" },
];
const CHECK: usize = 2;

pub enum Message {
    Start,
    Cancel,
    Engine(engine::Event),
}

#[derive(Default)]
pub struct Reduce {
    reduction: Option<Reduction>,
}

impl Component for Reduce {
    type Message = Message;
    type Properties = ViewProps;

    fn create(_: &Context<Self>) -> Self {
        Self::default()
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match (message, &mut self.reduction) {
            (Message::Start, _) => {
                let on_event = context.link().callback(Message::Engine);
                let start = |words| Reduction::start(&context.props().query, words, on_event);
                self.reduction = words(context.props()).map(start);
            }
            (Message::Cancel, Some(reduction)) => reduction.cancel(),
            (Message::Engine(event), Some(reduction)) => {
                query::outcome(event).into_iter().for_each(|report| reduction.receive(report));
            }
            _ => {}
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        html! {
            if context.props().knobs.is_on(Knob::ReduceOpen) {
                <section class="reduce" aria-label="Reduce">
                    {self.form(context)}
                    if let Some(reduction) = &self.reduction {
                        {result(reduction, context)}
                    }
                </section>
            }
        }
    }
}

/// An index into `CONDITIONS`.
fn condition(props: &ViewProps) -> usize {
    props.knobs.parsed(Knob::ReduceCondition).filter(|&it| it < CONDITIONS.len()).unwrap_or(0)
}

/// The condition as arguments of `wavepass reduce`, if its field is complete.
fn words(props: &ViewProps) -> Option<Vec<String>> {
    let (text, condition) = (props.knobs.text(Knob::ReduceField), condition(props));
    let Condition { field, option, .. } = &CONDITIONS[condition];
    if field.is_empty() {
        return Some(vec![format!("--{option}")]);
    }
    let values = if condition < CHECK { vec![text.to_owned()] } else { arguments::words(text)? };
    let values = values.iter().filter(|value| !value.is_empty());
    let mut words: Vec<String> = values.map(|value| format!("--{option}={value}")).collect();
    words.extend((condition == CHECK).then(|| CHECK_FAILS.to_owned()));
    (!words.is_empty()).then_some(words)
}

impl Reduce {
    fn form(&self, context: &Context<Self>) -> Html {
        let (link, props) = (context.link(), context.props());
        let chosen = condition(props);
        let is_running = self.reduction.as_ref().is_some_and(Reduction::is_running);
        let Condition { field, example, .. } = CONDITIONS[chosen];
        let onsubmit = link.callback(move |event: SubmitEvent| {
            event.prevent_default();
            if is_running { Message::Cancel } else { Message::Start }
        });
        let (set_field, of_check) = (props.set(Knob::ReduceField), filecheck_arguments(props));
        let oninput = set_field.reform(|event: InputEvent| typed(&event));
        let onchange = props.set(Knob::ReduceCondition).reform(move |event: Event| {
            let is_check = typed(&event).parse() == Ok(CHECK);
            set_field.emit(if is_check { of_check.clone() } else { String::new() });
            typed(&event)
        });
        // The second click of a double click would cancel what the first began.
        let onclick = |event: MouseEvent| {
            if event.detail() > 1 {
                event.prevent_default();
            }
        };
        html! {
            <form class="tools" {onsubmit}>
                <span>{"Shrink the input while"}</span>
                <select aria-label="Condition" {onchange}>
                    for (index, condition) in CONDITIONS.iter().enumerate() {
                        <option value={index.to_string()} selected={index == chosen}>
                            {condition.name}
                        </option>
                    }
                </select>
                if !field.is_empty() {
                    <input class="grow" aria-label={field} spellcheck="false" {oninput}
                        placeholder={format!("{field}, such as {example}")}
                        value={props.knobs.text(Knob::ReduceField).to_owned()} />
                }
                <button disabled={!is_running && words(props).is_none()} {onclick}>
                    {if is_running { "Cancel" } else { "Start" }}
                </button>
            </form>
        }
    }
}

/// Those of the RUN line whose arguments are in use, without its files.
fn filecheck_arguments(props: &ViewProps) -> String {
    let command = props.report.commands.iter().find(|command| is_in_use(command, props));
    let tail =
        command.and_then(|command| arguments::words(command.text.split_once("FileCheck")?.1));
    let words = tail.unwrap_or_default().into_iter().filter(|word| word != "%s");
    shell_line(words.take_while(|word| !["|", "&&", ";"].contains(&word.as_str())))
}

fn progress(reduction: &Reduction, best: Option<&Report>) -> String {
    let stage = best.and_then(|best| best.reduction.as_ref()).map(|it| it.stage.as_str());
    let state = match stage {
        None if reduction.is_running() => return "Trying the condition on the input…".to_owned(),
        None => return "Nothing was removed.".to_owned(),
        Some("") => "Done".to_owned(),
        Some(stage) if reduction.is_running() => format!("Removing {stage}"),
        Some(_) => "Stopped, with the best so far".to_owned(),
    };
    let (before, after) = (reduction.start.ir.len(), best.map_or(0, |best| best.output.len()));
    format!("{state}: {before} → {after} bytes, {} candidates tried.", reduction.candidates)
}

fn result(reduction: &Reduction, context: &Context<Reduce>) -> Html {
    let best = reduction.best.as_ref().map(|report| {
        let (opened, saved) = (report.clone(), report.clone());
        let open =
            context.props().on_action.reform(move |_| Action::Open(opened.output.as_str().into()));
        html! {
            <>
                <Listing {report} part={Part::Reduced} />
                <div class="tools last">
                    <button onclick={open} title="Opens it as a new draft">{"Use as input"}</button>
                    <button onclick={move |_| glue::save_as("reduced.ll", &saved.output)}>
                        {"Download"}
                    </button>
                </div>
            </>
        }
    });
    html! {
        <>
            if reduction.start != context.props().query {
                <p class="stale-mark">{"Stale: this is of an earlier input, or earlier arguments."}</p>
            }
            <p class="summary" role="status" aria-busy={reduction.is_running().to_string()}>
                {progress(reduction, reduction.best.as_deref())}
            </p>
            if let Some(report) = &reduction.failure {
                {problems::of_view(report, None)}
            }
            {best.unwrap_or_default()}
        </>
    }
}
