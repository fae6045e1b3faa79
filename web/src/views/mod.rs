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
mod tabs;

use std::ops::RangeInclusive;
use std::rc::Rc;

use wavepass_api::views::Question;
use wavepass_api::{Command, Diagnostic, Extras, Position, Report, Settings};
use yew::prelude::*;

pub use self::filters::{Filter, FilterMenu};
pub use self::listing::{Listing, Part};
pub use self::rows::List;
pub use self::tabs::tabs;
use crate::knobs::{Knob, Knobs, switched};
use crate::query::{Answer, Query};
use crate::selection::{Selection, Spot};
use crate::widgets::{checkbox, either};
use crate::{glue, problems};

/// How the last report without an error stands to the input and the arguments as they are now.
#[derive(Clone, Copy, PartialEq)]
pub enum Freshness {
    Current,
    Running,
    /// They give an error.
    Failed,
}

/// What became of the input's RUN lines.
#[derive(Clone, Default, PartialEq)]
pub struct Runs {
    /// It has no diagnostics unless the engine failed.
    pub report: Rc<Report>,
    pub is_pending: bool,
    /// Whether it is from before the IR was broken.
    pub is_stale: bool,
}

/// What every view draws from.
#[derive(Clone, PartialEq, Properties)]
pub struct ViewProps {
    /// Changes when another input takes the place of this one.
    pub input: u32,
    /// The last report without an error.
    pub report: Rc<Report>,
    pub freshness: Freshness,
    /// The input and the arguments as they are now, for a view that makes a run of its own.
    pub query: Query,
    pub settings: Rc<Settings>,
    /// [`Work::split`](crate::Work::split).
    pub split: String,
    /// [`Work::other`](crate::Work::other).
    pub other: Rc<str>,
    pub has_kernels_to_split: bool,
    pub runs: Runs,
    pub selection: Selection,
    pub knobs: Rc<Knobs>,
    pub filter: Filter,
    /// Moves the editor's cursor.
    pub on_reveal: Callback<Position>,
    pub on_action: Callback<Action>,
}

impl ViewProps {
    pub fn is_running(&self) -> bool {
        self.freshness == Freshness::Running
    }

    fn ask(&self, question: Question) -> Query {
        let mut query = self.query.clone();
        query.extras.question = Some(question);
        query
    }

    pub fn set(&self, knob: Knob) -> Callback<String> {
        self.on_action.reform(move |value| Action::Set(knob, value))
    }

    fn switch(&self, knob: Knob) -> Callback<bool> {
        self.set(knob).reform(switched)
    }

    fn checkbox(&self, label: &'static str, knob: Knob) -> Html {
        checkbox(label, self.knobs.is_on(knob), self.switch(knob))
    }

    fn either(&self, labels: [&'static str; 2], knob: Knob) -> Html {
        either(labels, self.knobs.is_on(knob), self.switch(knob))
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
    Set(Knob, String),
    /// Sets the second module of Compare.
    Other(String),
    Notice(String),
    Runs(Runs),
    /// Opens the view of this name.
    View(&'static str),
    /// Uses the first command in these lines of the input.
    Pasted(RangeInclusive<u32>),
    Use(Command),
}

pub struct View {
    pub name: &'static str,
    /// The heading of its tab.
    question: &'static str,
    /// Asks the main run, on an input of this size, for what only this view needs.
    pub ask: fn(&mut Extras, usize),
    /// Whether it has a tab while it is not open.
    applies: fn(&ViewProps) -> bool,
    /// A count to show on the tab.
    count: fn(&Report) -> usize,
    draw: fn(ViewProps) -> Html,
}

impl View {
    const fn new(name: &'static str, question: &'static str, draw: fn(ViewProps) -> Html) -> Self {
        Self { name, question, ask: |_, _| {}, applies: |_| true, count: |_| 0, draw }
    }
}

pub const VIEWS: &[View] = &[
    output::VIEW,
    diff::VIEW,
    remarks::VIEW,
    checks::VIEW,
    pipeline::VIEW,
    compare::VIEW,
    flow::VIEW,
    lanes::VIEW,
    calls::VIEW,
    kernels::VIEW,
    partitions::VIEW,
];

pub fn index_of(name: &str) -> usize {
    VIEWS.iter().position(|view| view.name == name).unwrap_or(0)
}

/// A view starts afresh for each input.
pub fn panel(open: usize, is_stale: bool, props: &ViewProps) -> Html {
    let tab = (!glue::is_embedded()).then(|| tabs::tab_id(open));
    html! {
        <div key={props.input} id="view" role={tab.as_ref().map(|_| "tabpanel")} aria-labelledby={tab}
            class={classes!("panel", is_stale.then_some("stale"))}>
            {(VIEWS[open].draw)(props.clone())}
        </div>
    }
}

/// It stands there so as to take no room from the view, unless the view has its own.
pub fn explanation_below_input(open: usize, props: &ViewProps) -> Html {
    html! {
        if ![output::VIEW.name, flow::VIEW.name, lanes::VIEW.name].contains(&VIEWS[open].name) {
            <flow::Explanation key={props.input} ..props.clone() />
        }
    }
}

/// A view that makes runs of its own, with their progress and their errors.
fn frame(answers: &[&Answer], props: &ViewProps, body: Html) -> Html {
    let failed = answers.iter().find(|answer| !answer.report.succeeded());
    html! {
        <div class="view" aria-busy={answers.iter().any(|answer| answer.is_pending).to_string()}>
            {body}
            if let Some(answer) = failed {
                {problems::of_view(&answer.report, Some(&props.on_reveal))}
            }
        </div>
    }
}
