//! The results, as ARIA tabs. A view is one module and one entry in `VIEWS`.

mod calls;
mod changes;
pub mod checks;
mod compare;
mod diff;
mod filters;
mod flow;
mod footprint;
mod graph;
mod kernels;
mod lanes;
mod listing;
mod output;
mod partitions;
mod pipeline;
mod remarks;
mod rows;

use std::ops::RangeInclusive;
use std::rc::Rc;

use wavepass_api::views::Question;
use wavepass_api::{Command, Diagnostic, Extras, Position, Report, Settings};
use yew::prelude::*;

pub use self::filters::{Filter, menu as filter_menu};
pub use self::listing::{Listing, Part};
pub use self::rows::List;
use crate::query::{Answer, Query};
use crate::selection::{Selection, Spot};
use crate::{glue, problems};

/// How the last report without an error stands to the input and the arguments as they are now.
#[derive(Clone, Copy, PartialEq)]
pub enum Freshness {
    Current,
    Running,
    /// They give an error.
    Failed,
}

/// What every view draws from.
#[derive(Clone, PartialEq, Properties)]
pub struct ViewProps {
    /// The last report without an error.
    pub report: Rc<Report>,
    pub freshness: Freshness,
    /// The input and the arguments as they are now, for a view that makes a run of its own.
    pub query: Query,
    pub settings: Rc<Settings>,
    /// [`Work::split`](crate::Work::split).
    pub split: String,
    pub selection: Selection,
    pub filter: Filter,
    /// Moves the editor's cursor.
    pub on_reveal: Callback<Position>,
    pub on_action: Callback<Action>,
}

impl ViewProps {
    fn is_running(&self) -> bool {
        self.freshness == Freshness::Running
    }

    fn ask(&self, question: Question) -> Query {
        let mut query = self.query.clone();
        query.extras.question = Some(question);
        query
    }

    /// A callback that changes the selection.
    fn select<T: 'static>(&self, change: impl Fn(&mut Selection, T) + 'static) -> Callback<T> {
        let current = self.selection.clone();
        self.on_action.reform(move |input| {
            let mut selection = current.clone();
            change(&mut selection, input);
            Action::Select(selection)
        })
    }
}

/// What a view, or the editor, can ask of the page.
pub enum Action {
    /// Sets the arguments of `llvm-split`.
    Split(String),
    /// Starts a new draft with this input.
    Open(Rc<str>),
    /// Marks lines of the input, in place of earlier pins.
    Pin(Rc<[Diagnostic]>),
    Select(Selection),
    /// Selects, and moves the editor's cursor without giving it the focus.
    SelectAt(Selection, Option<Position>),
    /// Selects what the editor's cursor is on, and the function around it.
    Cursor(Option<String>, Spot),
    Filter(Filter),
    /// Opens the view of this name.
    View(&'static str),
    /// Uses the first command in these lines of the input.
    Pasted(RangeInclusive<u32>),
    Use(Command),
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

pub const VIEWS: &[View] = &[
    output::VIEW,
    diff::VIEW,
    remarks::VIEW,
    pipeline::VIEW,
    flow::VIEW,
    lanes::VIEW,
    calls::VIEW,
    kernels::VIEW,
    partitions::VIEW,
    compare::VIEW,
    checks::VIEW,
];

pub fn index_of(name: &str) -> usize {
    VIEWS.iter().position(|view| view.name == name).unwrap_or(0)
}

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

/// A view starts afresh when `draft` changes.
pub fn panel(open: usize, draft: u32, is_stale: bool, props: ViewProps) -> Html {
    html! {
        <div key={draft} id="view" role="tabpanel" aria-labelledby={tab_id(open)}
            class={classes!(is_stale.then_some("stale"))}>
            {(VIEWS[open].draw)(props.clone())}
            // These two have details of their own beside their lines.
            if ![flow::VIEW.name, lanes::VIEW.name].contains(&VIEWS[open].name) {
                <flow::Explanation view={props} is_below_output={VIEWS[open].name == output::VIEW.name} />
            }
        </div>
    }
}

/// A view that makes runs of its own, with their progress and their errors.
fn frame(answers: &[&Answer], props: &ViewProps, body: Html) -> Html {
    let failed = answers.iter().find(|answer| !answer.report.succeeded());
    html! {
        <div class="view" aria-busy={answers.iter().any(|answer| answer.is_pending).to_string()}>
            {body}
            {failed.map(|answer| problems::of_view(&answer.report, Some(&props.on_reveal)))}
        </div>
    }
}

fn tab_id(index: usize) -> String {
    format!("tab-{index}")
}
