//! The passes, as a row of chips.

use std::rc::Rc;

use wavepass_api::{Catalogue, PassInfo, Share};
use yew::prelude::*;

use super::Props;
use super::picker::{Choice, Picker, grouped};
use crate::arguments::{Edit, pipeline};
use crate::widgets::remove_button;

/// What a chip that is being dragged holds its place under.
const DRAGGED: &str = "application/x-wavepass-pass";

const DEFAULT_PIPELINES: [&str; 8] = [
    "default<O0>",
    "default<O1>",
    "default<O2>",
    "default<O3>",
    "default<Os>",
    "default<Oz>",
    "lto-pre-link<O3>",
    "lto<O3>",
];

#[derive(Clone, PartialEq)]
pub struct Pass {
    pub text: String,
    pub is_on: bool,
}

/// The passes of the arguments, and among them those that are switched off.
#[derive(Clone, PartialEq)]
pub struct Row {
    pub passes: Vec<Pass>,
    on_edit: Callback<Edit>,
    on_off: Callback<String>,
}

impl Row {
    pub fn new(props: &Props) -> Self {
        let running = pipeline::split(&props.settings.passes, &props.catalogue).into_iter();
        let mut passes: Vec<_> = running.map(|it| Pass { text: it.into(), is_on: true }).collect();
        for (place, text) in props.passes_off.split(' ').filter_map(|it| it.split_once(':')) {
            let place = place.parse().unwrap_or(0).min(passes.len());
            passes.insert(place, Pass { text: text.into(), is_on: false });
        }
        Self { passes, on_edit: props.on_edit.clone(), on_off: props.on_passes_off.clone() }
    }

    /// A callback that changes the row.
    pub fn edit<T: 'static>(&self, change: impl Fn(&mut Vec<Pass>, T) + 'static) -> Callback<T> {
        let row = self.clone();
        Callback::from(move |input| {
            let mut passes = row.passes.clone();
            change(&mut passes, input);
            let off = passes.iter().enumerate().filter(|(_, pass)| !pass.is_on);
            let off: Vec<_> = off.map(|(place, pass)| format!("{place}:{}", pass.text)).collect();
            row.on_off.emit(off.join(" "));
            passes.retain(|pass| pass.is_on);
            row.on_edit.emit(Edit::Passes(passes.into_iter().map(|pass| pass.text).collect()));
        })
    }
}

pub fn chip_id(index: usize) -> String {
    format!("pass-{index}")
}

/// `tuned` is the pass whose settings are open.
pub fn view(row: &Row, tuned: &UseStateHandle<Option<usize>>, props: &Props) -> Html {
    let chips = (0..row.passes.len()).map(|index| chip(row, index, tuned, &props.catalogue));
    html! {
        <div class="field chips passes">
            <label for="add-pass">{"Passes"}</label>
            {for chips}
            <Picker id="add-pass" label="Add a pass" placeholder="Add a pass"
                choices={choices(&props.catalogue)} on_pick={props.on_edit.reform(Edit::AddPass)} />
        </div>
    }
}

fn chip(
    row: &Row,
    index: usize,
    tuned: &UseStateHandle<Option<usize>>,
    catalogue: &Catalogue,
) -> Html {
    let Pass { text, is_on } = &row.passes[index];
    let known = pipeline::info(text, catalogue);
    let is_tuned = **tuned == Some(index);
    let [toggler, remover, dropper] = [(); 3].map(|()| tuned.setter());
    let on_remove = row.edit(move |passes, _| {
        remover.set(None);
        passes.remove(index);
    });
    let ondragstart = move |event: DragEvent| {
        _ = event.data_transfer().map(|data| data.set_data(DRAGGED, &index.to_string()));
    };
    let ondrop = row.edit(move |passes, event: DragEvent| {
        let from = event.data_transfer().and_then(|data| data.get_data(DRAGGED).ok()?.parse().ok());
        if let Some(from) = from.filter(|&from: &usize| from < passes.len()) {
            dropper.set(None);
            let pass = passes.remove(from);
            passes.insert(index, pass);
        }
    });
    html! {
        <span class={classes!("chip", (!is_on).then_some("off"))} title={known.map(describe)}
            draggable="true" {ondragstart} {ondrop}
            ondragover={|event: DragEvent| event.prevent_default()}>
            <button class="name" id={chip_id(index)} aria-expanded={is_tuned.to_string()}
                onclick={move |_| toggler.set((!is_tuned).then_some(index))}>
                <code>{text}</code>
                if !is_on {
                    <small>{"off"}</small>
                } else if let Some(pass) = known.filter(|pass| pass.left_out.is_some()) {
                    <small>{"subset"}{pass.shares.first().map(|it| format!(", {}", percentage(it)))}</small>
                }
            </button>
            {remove_button(text, on_remove)}
        </span>
    }
}

/// The cure, when `instcombine` has stopped at its own check.
pub fn offer(Props { report, settings, on_edit, .. }: &Props) -> Html {
    const PARAMETER: &str = "no-verify-fixpoint";
    let mut hints = report.diagnostics.iter().filter_map(|problem| problem.hint.as_ref());
    if !hints.any(|hint| hint.contains(&format!("instcombine<{PARAMETER}>"))) {
        return Html::default();
    }
    let edited = pipeline::with_parameter_on_each(&settings.passes, "instcombine", PARAMETER);
    html! {
        <p class="problem">
            {"instcombine stopped at its own check, which the default pipelines turn off. "}
            <button onclick={on_edit.reform(move |_| Edit::Passes(vec![edited.clone()]))}>
                {format!("Use <{PARAMETER}>")}
            </button>
        </p>
    }
}

fn percentage(share: &Share) -> String {
    format!("{}.{}%", share.per_mille() / 10, share.per_mille() % 10)
}

pub fn describe(pass: &PassInfo) -> String {
    let mut text = format!("{}.", pass.description);
    if let Some(left_out) = &pass.left_out {
        text += &format!("\nIt leaves out {left_out}.");
    }
    for Share { equal, total, unit, inputs, .. } in &pass.shares {
        text += &format!("\nOn {inputs}, {equal} of {total} {unit} came out as from LLVM.");
    }
    text
}

fn choices(catalogue: &Catalogue) -> Rc<[Choice]> {
    let defaults = DEFAULT_PIPELINES.map(|name| Choice {
        value: name.to_owned(),
        group: "Default pipelines".to_owned(),
        detail: String::new(),
    });
    let passes = catalogue.passes.iter().map(|pass| {
        let share = |share: &Share| format!(", {} on {}", percentage(share), share.inputs);
        let (group, note) = match pass.left_out {
            None => ("Exact", String::new()),
            Some(_) => (
                "Subset, with how often the result is LLVM's",
                format!("(subset{}) ", pass.shares.iter().map(share).collect::<String>()),
            ),
        };
        Choice { value: pass.name.clone(), group: group.into(), detail: note + &pass.description }
    });
    grouped(defaults.into_iter().chain(passes))
}
