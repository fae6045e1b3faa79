//! The filters that every pane obeys. `web/glue/filters.ts` applies them to text.

use yew::prelude::*;

use super::{Action, ViewProps};
use crate::glue::{self, to_js};
use crate::widgets::{checkbox, typed};

pub const DEBUG_INFO: &str = "Debug info";
pub const DECLARATIONS: &str = "Declarations";
const KINDS: [&str; 4] = [DEBUG_INFO, "Attributes", "Metadata", DECLARATIONS];

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Filter {
    hidden: Vec<&'static str>,
    /// The name of the one function to show, as typed.
    typed: String,
    /// That name as the IR prints it.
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

    /// Tells the listings and the editor, and then the views, whose lines pass through the same code.
    fn applied(self) -> Action {
        glue::set_filters(to_js(&self.hidden), self.only.as_deref().unwrap_or_default());
        Action::Filter(self)
    }
}

fn bare(name: &str) -> &str {
    name.strip_prefix('@').unwrap_or(name).trim_matches('"')
}

/// A function's name as the IR prints it, but for escapes.
pub fn printed(name: &str) -> String {
    let name = bare(name);
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    if is_plain { format!("@{name}") } else { format!("@\"{name}\"") }
}

pub fn menu(ViewProps { filter, on_action, .. }: &ViewProps) -> Html {
    let toggle = |kind| {
        let old = filter.clone();
        let on_toggle = on_action.reform(move |hide: bool| {
            let others = old.hidden.iter().copied().filter(|&other| other != kind);
            Filter { hidden: others.chain(hide.then_some(kind)).collect(), ..old.clone() }.applied()
        });
        checkbox(kind, filter.hides(kind), on_toggle)
    };
    let hidden = filter.hidden.clone();
    let oninput = on_action.reform(move |event: InputEvent| {
        let typed = typed(&event);
        let only = Some(printed(typed.trim())).filter(|name| name != "@");
        Filter { hidden: hidden.clone(), typed, only }.applied()
    });
    let count = filter.hidden.len() + usize::from(filter.only.is_some());
    html! {
        <>
            <button popovertarget="filters" aria-label="Filters"
                data-count={(count > 0).then(|| count.to_string())}>{"Filters"}</button>
            <div id="filters" popover="auto" role="group" aria-label="Hide in every pane">
                <b>{"Hide in every pane"}</b>
                {for KINDS.map(toggle)}
                <input aria-label="Only this function" placeholder="Only this function"
                    spellcheck="false" value={filter.typed.clone()} {oninput} />
                <small>{"The input keeps its text. Copy and Download give the whole output."}</small>
            </div>
        </>
    }
}
