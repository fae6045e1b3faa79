//! The passes and the options, as rows of chips.

use std::rc::Rc;

use wavepass_api::{Catalogue, PassInfo, Share, SwitchInfo};
use yew::prelude::*;

use super::picker::{Choice, Picker};
use super::{Props, departures};
use crate::arguments::{self, Edit, switch_name};

/// Options that have a control of their own, or that are about files and terminals.
const NOT_OFFERED: [&str; 10] =
    ["passes", "p", "mtriple", "mcpu", "mattr", "o", "S", "f", "help", "version"];

pub fn view(props: &Props) -> Html {
    let Props { catalogue, settings, on_edit, .. } = props;
    let passes =
        arguments::passes(&settings.passes).into_iter().enumerate().map(|(index, pass)| {
            let is_it =
                |it: &&PassInfo| it.name == pass || pass.split('<').next() == Some(&it.name);
            let known = catalogue.passes.iter().find(is_it);
            chip(
                pass,
                known.and_then(|pass| subset_note(pass, 1)),
                known.map(describe),
                on_edit.reform(move |_| Edit::RemovePass(index)),
            )
        });
    let switches = settings.switches.iter().map(|switch| {
        let known = catalogue.switches.iter().find(|known| known.name == switch_name(switch));
        let removal = Edit::RemoveSwitch(switch.clone());
        let description = known.map(|known| known.description.clone());
        chip(switch, None, description, on_edit.reform(move |_| removal.clone()))
    });
    html! {
        <div class="row">
            <div class="field chips">
                <label class="lead" for="add-pass">{"Passes"}</label>
                {for passes}
                <Picker id="add-pass" label="Add a pass" placeholder="Add a pass"
                    choices={pass_choices(catalogue)} on_pick={on_edit.reform(Edit::AddPass)} />
            </div>
            <div class="field chips">
                <label for="add-option">{"Options"}</label>
                {for switches}
                <Picker id="add-option" label="Add an option" placeholder="Add an option"
                    choices={switch_choices(catalogue)} on_pick={on_edit.reform(set_switch)} />
            </div>
            {departures::view(props)}
        </div>
    }
}

fn set_switch(typed: String) -> Edit {
    Edit::SetSwitch(format!("-{}", typed.trim().trim_start_matches('-')))
}

fn chip(
    text: &str,
    note: Option<String>,
    title: Option<String>,
    onclick: Callback<MouseEvent>,
) -> Html {
    html! {
        <span class="chip" {title}>
            <code>{text}</code>
            if let Some(note) = note { <small>{note}</small> }
            <button aria-label={format!("Remove {text}")} {onclick}>{"×"}</button>
        </span>
    }
}

/// How often a subset gives what LLVM's pass does, by the lowest `count` of its shares.
fn subset_note(pass: &PassInfo, count: usize) -> Option<String> {
    pass.left_out.as_ref()?;
    let shares = pass.shares.iter().take(count);
    let shares = shares.map(|share| format!(", {} on {}", percentage(share), share.inputs));
    Some("subset".to_owned() + &shares.collect::<String>())
}

fn percentage(share: &Share) -> String {
    format!("{}.{}%", share.per_mille() / 10, share.per_mille() % 10)
}

fn describe(pass: &PassInfo) -> String {
    let mut text = format!("{}.", pass.description);
    if let Some(left_out) = &pass.left_out {
        text += &format!("\nIt leaves out {left_out}.");
    }
    for Share { equal, total, unit, inputs, .. } in &pass.shares {
        text += &format!("\nOn {inputs}, {equal} of {total} {unit} came out as from LLVM.");
    }
    text
}

fn pass_choices(catalogue: &Catalogue) -> Rc<[Choice]> {
    let group = |pass: &PassInfo| match pass.left_out {
        Some(_) => "Subset, with how often the result is LLVM's",
        None => "Exact",
    };
    let note = |pass| subset_note(pass, usize::MAX).map(|note| format!("({note}) "));
    grouped(catalogue.passes.iter().map(|pass| Choice {
        value: pass.name.clone(),
        group: group(pass).to_owned(),
        detail: note(pass).unwrap_or_default() + &pass.description,
    }))
}

fn switch_choices(catalogue: &Catalogue) -> Rc<[Choice]> {
    let is_offered = |switch: &&SwitchInfo| !NOT_OFFERED.contains(&switch.name.as_str());
    grouped(catalogue.switches.iter().filter(is_offered).map(|switch| Choice {
        value: format!("-{}{}", switch.name, if switch.value.is_some() { "=" } else { "" }),
        group:
            if switch.name.starts_with("wavepass-") { "wavepass only" } else { "opt" }.to_owned(),
        detail: switch.description.clone(),
    }))
}

fn grouped(choices: impl Iterator<Item = Choice>) -> Rc<[Choice]> {
    let mut choices: Vec<_> = choices.collect();
    choices.sort_by(|a, b| a.group.cmp(&b.group));
    choices.into()
}
