//! The controls for the target and the pipeline. They edit the line of arguments.

mod more;
mod passes;
mod picker;
mod target;
mod tuning;

use std::rc::Rc;

use wavepass_api::{Catalogue, Report, Settings};
use yew::prelude::*;

pub use self::picker::{Choice, Picker};
use crate::arguments::Edit;

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    pub catalogue: Rc<Catalogue>,
    /// What the line meant when it was last understood.
    pub settings: Rc<Settings>,
    /// Whether it is understood now. If not, a control would overwrite what is being typed.
    pub is_understood: bool,
    /// [`Knob::PassesOff`](crate::knobs::Knob::PassesOff).
    pub passes_off: String,
    pub report: Rc<Report>,
    pub on_edit: Callback<Edit>,
    pub on_passes_off: Callback<String>,
}

#[component]
pub fn Controls(props: &Props) -> Html {
    let (shows_more, tuned) = (use_state_eq(|| false), use_state_eq(|| None));
    let (toggled, opener) = (shows_more.clone(), shows_more.setter());
    // A control that shows because it is set must not vanish as it is cleared.
    let on_edit = props.on_edit.reform(move |edit| {
        opener.set(true);
        edit
    });
    let row = passes::Row::new(props);
    html! {
        <fieldset disabled={!props.is_understood}>
            <legend class="visually-hidden">{"Target and passes"}</legend>
            <div class="row first">
                {target::view(props)}
                {passes::view(&row, &tuned, props)}
                <button aria-expanded={shows_more.to_string()} onclick={move |_| toggled.set(!*toggled)}
                    title="Features, options, and switches that depart from LLVM">
                    {"More"}
                </button>
            </div>
            if let Some(index) = tuned.filter(|&index| index < row.passes.len()) {
                <tuning::Tuning {row} {index} catalogue={&props.catalogue} on_choose={tuned.setter()} />
            }
            {more::view(&Props { on_edit, ..props.clone() }, *shows_more)}
            {target::offers(props)}
            {passes::offer(props)}
        </fieldset>
    }
}
