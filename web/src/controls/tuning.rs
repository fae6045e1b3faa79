//! The settings of one pass: whether it runs, where, and with what parameters.

use std::rc::Rc;

use wavepass_api::{Catalogue, PassInfo};
use web_sys::HtmlElement;
use yew::prelude::*;

use super::passes::{Row, chip_id, describe};
use super::picker::{Choice, Picker};
use crate::arguments::pipeline;
use crate::glue;
use crate::widgets::checkbox;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub row: Row,
    pub index: usize,
    pub catalogue: Rc<Catalogue>,
    /// Hears where the pass has moved to, or that its settings are to close.
    pub on_choose: UseStateSetter<Option<usize>>,
}

#[component]
pub fn Tuning(&Props { ref row, index, ref catalogue, ref on_choose }: &Props) -> Html {
    let pass = &row.passes[index];
    let known = pipeline::info(&pass.text, catalogue);
    let node = use_node_ref();
    let panel = node.clone();
    use_effect_with(pipeline::name(&pass.text).to_owned(), move |_| {
        _ = panel.cast().map(|panel: HtmlElement| panel.focus());
    });
    let mover = |label: &'static str, to: Option<usize>| {
        let (to, on_choose) = (to.filter(|&to| to < row.passes.len()), on_choose.clone());
        let onclick = row.edit(move |passes, _| {
            passes.swap(index, to.unwrap_or(index));
            on_choose.set(to.or(Some(index)));
        });
        html!(<button aria-disabled={to.is_none().to_string()} {onclick}>{label}</button>)
    };
    let closer = on_choose.clone();
    let close = Callback::from(move |()| {
        _ = glue::element(&chip_id(index)).map(|chip| chip.focus());
        closer.set(None);
    });
    let onkeydown =
        close.filter_reform(|event: KeyboardEvent| (event.key() == "Escape").then_some(()));
    html! {
        <div class="row tuning" role="group" aria-label={format!("Settings of {}", pass.text)}
            tabindex="-1" ref={node} onkeydown={move |event| _ = onkeydown.emit(event)}>
            {checkbox("Run it", pass.is_on, row.edit(move |passes, on| passes[index].is_on = on))}
            {mover("Move earlier", index.checked_sub(1))}
            {mover("Move later", Some(index + 1))}
            {parameters(row, index, known)}
            <button onclick={close.reform(|_| ())}>{"Close"}</button>
            if let Some(known) = known {
                <small>{describe(known)}</small>
            }
        </div>
    }
}

fn parameters(row: &Row, index: usize, known: Option<&PassInfo>) -> Html {
    let text = &row.passes[index].text;
    let rewrite = |edit: fn(&str, &str) -> String| {
        row.edit(move |passes, typed: String| {
            passes[index].text = edit(&passes[index].text, &typed)
        })
    };
    // A nested pipeline is edited whole, and so is a name that holds brackets of its own.
    let (label, value, on_pick) = match text.ends_with(')') || text.starts_with("print<") {
        true => ("Pass", text.as_str(), rewrite(|_, typed| typed.replace(' ', ""))),
        false => ("Parameters", pipeline::parameters(text), rewrite(pipeline::with_parameters)),
    };
    let offered: Rc<[Choice]> =
        known.iter().flat_map(|it| &it.parameters).flat_map(|it| forms(it)).collect();
    html! {
        <div class="field">
            <label for="parameters">{label}</label>
            <Picker id="parameters" {label} placeholder="none" {on_pick}
                value={AttrValue::from(value.to_owned())} choices={Rc::<[Choice]>::default()} />
            if !offered.is_empty() {
                <Picker id="add-parameter" label="Add a parameter" placeholder="Add a parameter"
                    choices={offered} on_pick={rewrite(pipeline::with_parameter)} />
            }
        </div>
    }
}

/// The ways to write a parameter that the catalogue gives as `[no-]name` or `name=N`.
fn forms(parameter: &str) -> Vec<Choice> {
    let values = match (parameter.strip_prefix("[no-]"), parameter.split_once('=')) {
        (Some(name), _) => vec![name.to_owned(), format!("no-{name}")],
        (_, Some((name, _))) => vec![format!("{name}=")],
        _ => vec![parameter.to_owned()],
    };
    let choice = |value| Choice { value, group: "Parameters".to_owned(), detail: String::new() };
    values.into_iter().map(choice).collect()
}
