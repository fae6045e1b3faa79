//! The filters that every pane obeys. `web/glue/filters.ts` applies them to text.

use yew::prelude::*;

use super::ViewProps;
use crate::glue::{self, to_js};
use crate::knobs::{Knob, Knobs};
use crate::names::{self, bare, printed};
use crate::widgets::{checkbox, typed};

/// Links hold these labels for ever.
const KINDS: [&str; 4] = [DEBUG_INFO, "Attributes", "Metadata", DECLARATIONS];
pub const DEBUG_INFO: &str = "Debug info";
pub const DECLARATIONS: &str = "Declarations";

const MAX_SUGGESTED: usize = 2000;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Filter {
    hidden: Vec<&'static str>,
    /// The one function to show, as the IR prints it.
    pub only: Option<String>,
}

impl Filter {
    pub fn hides(&self, kind: &str) -> bool {
        self.hidden.contains(&kind)
    }

    /// `function` may lack its `@` and its quotes.
    pub fn keeps(&self, function: &str) -> bool {
        self.only.as_ref().is_none_or(|only| bare(only) == bare(function))
    }

    /// A line of IR without the attributes and the metadata that are hidden.
    pub fn line(&self, text: &str) -> String {
        if self.hidden.is_empty() { text.to_owned() } else { glue::without_pieces(text) }
    }

    /// What a view says if the filters leave it nothing.
    pub fn nothing_left(&self) -> Html {
        crate::widgets::empty(&match &self.only {
            Some(name) => format!("The filters show only {name}, and there is nothing of it here."),
            None => "The filters hide all that is here.".to_owned(),
        })
    }

    /// Becomes what `knobs` say, and tells the listings and the editor.
    pub fn follow(&mut self, knobs: &Knobs) {
        let hidden = KINDS.into_iter().filter(|kind| knobs.text(Knob::Hidden).contains(kind));
        let only = Some(printed(knobs.text(Knob::OnlyFunction).trim())).filter(|name| name != "@");
        let wanted = Self { hidden: hidden.collect(), only };
        if wanted != *self {
            *self = wanted;
            glue::set_filters(to_js(&self.hidden), self.only.as_deref().unwrap_or_default());
        }
    }
}

#[component]
pub fn FilterMenu(props: &ViewProps) -> Html {
    let filter = &props.filter;
    let toggle = |kind| {
        let old = filter.hidden.clone();
        let on_toggle = props.set(Knob::Hidden).reform(move |hide: bool| {
            let others = old.iter().copied().filter(|&other| other != kind);
            others.chain(hide.then_some(kind)).collect::<Vec<_>>().join(",")
        });
        checkbox(kind, filter.hides(kind), on_toggle)
    };
    // The text is searched only when the field is entered, since it may be large.
    let suggested = use_state(Vec::new);
    let (ir, suggest) = (props.query.ir.clone(), suggested.setter());
    let onfocus = move |_| suggest.set(glue::defined_names(&ir));
    let oninput = props.set(Knob::OnlyFunction).reform(|event: InputEvent| typed(&event));
    let count = filter.hidden.len() + usize::from(filter.only.is_some());
    html! {
        <>
            <button popovertarget="filters" aria-label="Filters"
                data-count={(count > 0).then(|| count.to_string())}>{"Filters"}</button>
            <div id="filters" popover="auto" role="group" aria-label="Hide in every pane">
                <b>{"Hide in every pane"}</b>
                {for KINDS.map(toggle)}
                <input aria-label="Only this function" placeholder="Only this function"
                    list="function-names" autocomplete="off" spellcheck="false" {onfocus} {oninput}
                    value={props.knobs.text(Knob::OnlyFunction).to_owned()} />
                <datalist id="function-names">
                    for name in suggested.iter().take(MAX_SUGGESTED) {
                        <option value={name.clone()} label={names::demangled(name)} />
                    }
                </datalist>
                <small>{"The input keeps its text. Copy and Download give the whole output."}</small>
            </div>
        </>
    }
}
