//! The controls for the target and the pipeline, and the line of arguments that they edit.

mod departures;
mod picker;
mod pipeline;
mod target;

use std::rc::Rc;

use wavepass_api::{Catalogue, Report, Settings};
use web_sys::HtmlInputElement;
use yew::prelude::*;

pub use self::picker::{Choice, Picker};
use crate::arguments::Edit;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub catalogue: Rc<Catalogue>,
    pub line: AttrValue,
    /// What the line meant when it was last understood.
    pub settings: Rc<Settings>,
    /// Whether it is understood now. If not, a control would overwrite what is being typed.
    pub is_understood: bool,
    pub report: Rc<Report>,
    pub on_line: Callback<String>,
    pub on_edit: Callback<Edit>,
}

#[component]
pub fn Controls(props: &Props) -> Html {
    let oninput = props
        .on_line
        .reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value());
    html! {
        <>
            <fieldset disabled={!props.is_understood}>
                <legend class="visually-hidden">{"Target and passes"}</legend>
                {target::view(props)}
                {pipeline::view(props)}
            </fieldset>
            <div class="row">
                <label class="lead" for="arguments">{"Arguments"}</label>
                <input id="arguments" value={&props.line} {oninput} autocomplete="off"
                    autocapitalize="off" spellcheck="false"
                    placeholder="opt's arguments, such as -passes=instcombine -mcpu=gfx1100"
                    aria-invalid={(!props.is_understood).to_string()} />
            </div>
        </>
    }
}
