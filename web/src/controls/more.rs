//! The features, the options, and the switches that show the other side of an upstream change.

use std::rc::Rc;

use wavepass_api::{Catalogue, SwitchInfo};
use yew::prelude::*;

use super::Props;
use super::picker::{Choice, Picker, grouped};
use crate::arguments::{self, Edit, chooses_dump, switch_name};
use crate::widgets::{checkbox, remove_button};

/// Options that have a control of their own, or that are about files and terminals.
const NOT_OFFERED: [&str; 10] =
    ["passes", "p", "mtriple", "mcpu", "mattr", "o", "S", "f", "help", "version"];

/// The third such switch belongs to splitting, and stands in the Partitions view.
const DEPARTURES: [(&str, &str); 2] = [
    ("-wavepass-keep-amdgpu-load-metadata", "Keep AMDGPU load metadata"),
    ("-wavepass-simplifylib-folds-wavefrontsize", "simplifylib folds the wave size"),
];

/// Unless `shows_all`, only the groups in which something is set.
pub fn view(props: &Props, shows_all: bool) -> Html {
    let settings = &props.settings;
    let features = arguments::other_features(settings);
    let is_departure = |switch: &String| DEPARTURES.iter().any(|(name, _)| name == switch);
    let is_plain = |it: &String| it != "-S" && !chooses_dump(it) && !is_departure(it);
    let has_options = settings.switches.iter().any(is_plain) || !settings.refused.is_empty();
    html! {
        <div class="row more">
            if shows_all || !features.is_empty() {
                <div class="field">
                    <label for="features">{"Features"}</label>
                    <Picker id="features" label="Features" placeholder="+name,-name"
                        value={AttrValue::from(features)} choices={Rc::<[Choice]>::default()}
                        on_pick={props.on_edit.reform(Edit::Features)} />
                </div>
            }
            if shows_all || has_options {
                {options(props)}
            }
            if shows_all || settings.switches.iter().any(is_departure) {
                {departures(props)}
            }
        </div>
    }
}

fn options(Props { catalogue, settings, on_edit, .. }: &Props) -> Html {
    let chip = |switch: &String, is_refused: bool| {
        let known = catalogue.switches.iter().find(|known| known.name == switch_name(switch));
        let removal = Edit::RemoveSwitch(switch.clone());
        html! {
            <span class={classes!("chip", is_refused.then_some("refused"))}
                title={known.map(|known| known.description.clone())}>
                <code>{switch}</code>
                if is_refused { <small>{"refused"}</small> }
                {remove_button(switch, on_edit.reform(move |_| removal.clone()))}
            </span>
        }
    };
    let set = |typed: String| Edit::SetSwitch(format!("-{}", typed.trim().trim_start_matches('-')));
    html! {
        <div class="field chips">
            <label for="add-option">{"Options"}</label>
            {for settings.switches.iter().map(|switch| chip(switch, false))}
            {for settings.refused.iter().map(|word| chip(word, true))}
            <Picker id="add-option" label="Add an option" placeholder="Add an option"
                choices={choices(catalogue)} on_pick={on_edit.reform(set)} />
        </div>
    }
}

fn choices(catalogue: &Catalogue) -> Rc<[Choice]> {
    let is_offered = |switch: &&SwitchInfo| !NOT_OFFERED.contains(&switch.name.as_str());
    grouped(catalogue.switches.iter().filter(is_offered).map(|switch| {
        let is_ours = switch.name.starts_with("wavepass-");
        let value = switch.value.as_ref().map(|value| format!("<{value}> "));
        Choice {
            value: format!("-{}{}", switch.name, if value.is_some() { "=" } else { "" }),
            group: if is_ours { "wavepass only" } else { "opt" }.to_owned(),
            detail: value.unwrap_or_default() + &switch.description,
        }
    }))
}

fn departures(Props { catalogue, settings, on_edit, .. }: &Props) -> Html {
    let toggles = DEPARTURES.into_iter().filter_map(|(switch, label)| {
        let info = catalogue.switches.iter().find(|info| info.name == switch_name(switch))?;
        let on_toggle = on_edit.reform(move |on| match on {
            true => Edit::SetSwitch(switch.to_owned()),
            false => Edit::RemoveSwitch(switch.to_owned()),
        });
        let is_on = settings.switches.iter().any(|given| given == switch);
        Some(html!(<div title={info.description.clone()}>{checkbox(label, is_on, on_toggle)}</div>))
    });
    html! {
        <div class="field chips" role="group" aria-labelledby="departures">
            <span id="departures">{"Unlike LLVM"}</span>
            {for toggles}
        </div>
    }
}
