//! The results, as ARIA tabs. A view is one module and one entry in `VIEWS`.

mod diff;
mod listing;
mod output;
mod partitions;
mod remarks;

use std::rc::Rc;

use wavepass_api::{Extras, Position, Report, Settings};
use yew::prelude::*;

use crate::glue;
use crate::query::Query;

/// What every view draws from.
#[derive(Clone, PartialEq, Properties)]
pub struct ViewProps {
    /// The last report without an error.
    pub report: Rc<Report>,
    /// The input and the arguments as they are now, for a view that makes a run of its own.
    pub query: Query,
    pub settings: Rc<Settings>,
    /// [`Work::split`](crate::Work::split).
    pub split: String,
    /// Moves the editor's cursor.
    pub on_reveal: Callback<Position>,
    pub on_action: Callback<Action>,
}

/// What a view can ask of the page.
pub enum Action {
    /// Sets the arguments of `llvm-split`.
    Split(String),
}

pub struct View {
    pub name: &'static str,
    /// Asks the main run for what only this view needs, while the view is open.
    pub ask: fn(&mut Extras),
    /// A count to show on the tab.
    count: fn(&Report) -> usize,
    draw: fn(ViewProps) -> Html,
}

impl View {
    const fn new(name: &'static str, draw: fn(ViewProps) -> Html) -> Self {
        Self { name, ask: |_| {}, count: |_| 0, draw }
    }
}

pub const VIEWS: &[View] = &[output::VIEW, diff::VIEW, remarks::VIEW, partitions::VIEW];

pub fn tabs(open: usize, report: &Report, on_open: &Callback<usize>) -> Html {
    let on_arrow = on_open.clone();
    let onkeydown = move |event: KeyboardEvent| {
        let next = match event.key().as_str() {
            "ArrowRight" => (open + 1) % VIEWS.len(),
            "ArrowLeft" => (open + VIEWS.len() - 1) % VIEWS.len(),
            "Home" => 0,
            "End" => VIEWS.len() - 1,
            _ => return,
        };
        event.prevent_default();
        on_arrow.emit(next);
        glue::element(&tab_id(next)).map(|tab| tab.focus());
    };
    let tabs = VIEWS.iter().enumerate().map(|(index, view)| {
        // An attribute, so that the tab's name stays the same.
        let count = Some((view.count)(report)).filter(|&count| count > 0);
        html! {
            <button role="tab" id={tab_id(index)} aria-controls="view"
                aria-selected={(index == open).to_string()} aria-label={view.name}
                tabindex={if index == open { "0" } else { "-1" }}
                data-count={count.map(|count| count.to_string())}
                onclick={on_open.reform(move |_| index)}>
                {view.name}
            </button>
        }
    });
    html! { <div role="tablist" aria-label="Results" {onkeydown}>{for tabs}</div> }
}

pub fn panel(open: usize, is_stale: bool, props: ViewProps) -> Html {
    html! {
        <div id="view" role="tabpanel" aria-labelledby={tab_id(open)}
            class={classes!(is_stale.then_some("stale"))}>
            {(VIEWS[open].draw)(props)}
        </div>
    }
}

fn tab_id(index: usize) -> String {
    format!("tab-{index}")
}
