//! The triple, the processor and the wave size.

use std::rc::Rc;

use wavepass_api::{Catalogue, ProcessorInfo, Topic};
use yew::prelude::*;

use super::Props;
use super::picker::{Choice, Picker};
use crate::arguments::{self, Edit, RETARGET};

pub fn view(props: &Props) -> Html {
    let Props { catalogue, settings, report, on_edit, .. } = props;
    let input = report.input_target.clone().unwrap_or_default();
    let triple = settings.triple.as_ref().unwrap_or(&input.triple);
    let family = family_of(triple, catalogue);
    let or_none = |text: String| if text.is_empty() { "none".to_owned() } else { text };
    let value = |setting: &Option<String>| AttrValue::from(setting.clone().unwrap_or_default());
    html! {
        <>
            <div class="field">
                <label for="triple">{"Triple"}</label>
                <Picker id="triple" label="Triple" value={value(&settings.triple)}
                    placeholder={or_none(input.triple.clone())} choices={triples(catalogue)}
                    on_pick={on_edit.reform(Edit::Triple)} />
            </div>
            <div class="field">
                <label for="processor">{"Processor"}</label>
                <Picker id="processor" label="Processor" value={value(&settings.processor)}
                    placeholder={or_none(input.processors.join(", "))}
                    choices={processors(catalogue, family)}
                    on_pick={on_edit.reform(Edit::Processor)} />
            </div>
            {wave_size(props, family.is_none_or(|family| family == "amdgcn"))}
        </>
    }
}

/// The ways out of the faults that a target can have.
pub fn offers(props: &Props) -> Html {
    html!(<>{overridden(props)}{offered_triple(props)}</>)
}

fn family_of<'a>(triple: &str, catalogue: &'a Catalogue) -> Option<&'a str> {
    let architecture = triple.split('-').next();
    let known = catalogue.triples.iter().find(|known| known.name.split('-').next() == architecture);
    known.map(|known| known.family.as_str())
}

fn triples(catalogue: &Catalogue) -> Rc<[Choice]> {
    let choices = catalogue.triples.iter().map(|triple| Choice {
        value: triple.name.clone(),
        group: triple.family.clone(),
        detail: triple.description.clone(),
    });
    choices.collect()
}

fn processors(catalogue: &Catalogue, family: Option<&str>) -> Rc<[Choice]> {
    let fits = |processor: &&ProcessorInfo| family.is_none_or(|family| family == processor.family);
    let choices = catalogue.processors.iter().filter(fits).map(|processor| {
        let sizes = processor.wave_sizes.iter().map(|size| format!("wave{size}"));
        Choice {
            value: processor.name.clone(),
            group: processor.generation.clone(),
            detail: sizes.collect::<Vec<_>>().join(", "),
        }
    });
    choices.collect()
}

fn wave_size(props: &Props, applies: bool) -> Html {
    let current = arguments::wave_size(&props.settings);
    let choices = [("Default", None), ("32", Some(32)), ("64", Some(64))].map(|(label, size)| {
        html! {
            <label>
                <input type="radio" name="wave-size" checked={size == current}
                    disabled={!applies && size.is_some()}
                    onchange={props.on_edit.reform(move |_| Edit::WaveSize(size))} />
                {label}
            </label>
        }
    });
    html! {
        <div class="field" role="radiogroup" aria-labelledby="wave-size">
            <span id="wave-size">{"Wave size"}</span>
            <div class="segments">{for choices}</div>
        </div>
    }
}

/// The engine names a triple in its hint when the passes or the flags need one and there is none.
fn offered_triple(props: &Props) -> Html {
    let about_target = props.report.diagnostics.iter().filter(|it| it.topic == Topic::Target);
    let mut offers = about_target.filter_map(|it| it.hint.as_ref()?.split_once("-mtriple="));
    let Some((_, triple)) = offers.next_back() else { return Html::default() };
    let edit = Edit::Triple(triple.to_owned());
    html! {
        <p class="problem">
            {"The input names no triple. "}
            <button onclick={props.on_edit.reform(move |_| edit.clone())}>{format!("Use {triple}")}</button>
        </p>
    }
}

/// Says so when the input's attributes beat the processor chosen here, and offers the way out.
fn overridden(props: &Props) -> Html {
    let mut diagnostics = props.report.diagnostics.iter();
    let Some(notice) = diagnostics.find(|notice| notice.topic == Topic::TargetOverridden) else {
        return Html::default();
    };
    let onclick = props.on_edit.reform(|_| Edit::SetSwitch(RETARGET.to_owned()));
    html! {
        <p class="problem warning overridden" role="status">
            <b>{"note"}</b>{" "}{&notice.message}{" "}
            <button {onclick} title={format!("Adds {RETARGET}, which drops the attributes first")}>
                {"Retarget"}
            </button>
        </p>
    }
}
