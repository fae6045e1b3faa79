//! Toggles for the switches that show the other side of an upstream change.

use yew::prelude::*;

use super::Props;
use crate::arguments::{Edit, switch_name};
use crate::widgets::checkbox;

/// The third such switch belongs to splitting, and stands in the Partitions view.
const TOGGLES: [(&str, &str); 2] = [
    ("-wavepass-keep-amdgpu-load-metadata", "Keep AMDGPU load metadata"),
    ("-wavepass-simplifylib-folds-wavefrontsize", "simplifylib folds the wave size"),
];

pub fn view(Props { catalogue, settings, on_edit, .. }: &Props) -> Html {
    let toggles = TOGGLES.into_iter().filter_map(|(switch, label)| {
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
