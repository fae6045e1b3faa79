//! Where each part of the page stands.

use wavepass_api::Position;
use yew::html::Scope;
use yew::prelude::*;

use super::{App, Message, Reading};
use crate::arguments::{self, Edit};
use crate::command::Command;
use crate::controls::Controls;
use crate::header::{DraftRequest, Header};
use crate::knobs::{Knob, switched};
use crate::problems::{self, Place};
use crate::query::Query;
use crate::source::{Reduce, Source};
use crate::splitter::{share, splitter};
use crate::views::{self, Action, Freshness, ViewProps};
use crate::widgets::typed;
use crate::{editor, glue, input};

const USUAL_INPUT_WIDTH: u32 = 42;

pub struct Callbacks {
    edit: Callback<Edit>,
    reveal: Callback<Position>,
    action: Callback<Action>,
    draft: Callback<DraftRequest>,
    passes_off: Callback<String>,
}

impl Callbacks {
    pub fn new(link: &Scope<App>) -> Self {
        Self {
            edit: link.callback(|edit| {
                glue::set_edit_waiting(true);
                Message::Edit(edit)
            }),
            reveal: link.callback(Message::Reveal),
            action: link.callback(Message::Act),
            draft: link.callback(Message::Draft),
            passes_off: link.callback(|off| Message::Act(Action::Set(Knob::PassesOff, off))),
        }
    }
}

impl App {
    pub(super) fn layout(&self, link: &Scope<Self>) -> Html {
        let view = self.view_props();
        if glue::is_embedded() {
            return html!(<main class="pane embedded">{self.panel(&view)}</main>);
        }
        let header = Header {
            catalogue: &self.catalogue,
            scene: self.scene(),
            drafts: &self.drafts,
            current: self.draft.id(),
            filters: html!(<views::FilterMenu ..view.clone() />),
            on_example: link.callback(Message::OpenExample),
            on_draft: self.callbacks.draft.clone(),
            on_reduce: view.set(Knob::ReduceOpen).reform(|()| switched(true)),
        };
        let width = share(self.knobs.parsed(Knob::InputWidth), USUAL_INPUT_WIDTH);
        html! {
            <>
                {header.view()}
                <main>
                    if let Some(notice) = &self.notice {
                        <p class="problem warning notice" role="alert">
                            {notice}{" "}
                            <button onclick={link.callback(|_| Message::Notice(None))}>
                                {"Dismiss"}
                            </button>
                        </p>
                    }
                    {self.controls()}
                    <div class="panes columns" style={format!("--left: {width}%")}
                        data-maximised={self.knobs.text(Knob::Maximised).to_owned()}>
                        {self.input_pane(&view, link)}
                        {splitter("Width of the input", width, view.set(Knob::InputWidth))}
                        {self.results_pane(&view, link)}
                    </div>
                </main>
                {self.footer(link)}
            </>
        }
    }

    fn controls(&self) -> Html {
        html! {
            <section class="controls" aria-label="Controls">
                <Controls catalogue={&self.catalogue} settings={&self.settings} report={&self.latest}
                    is_understood={!matches!(self.reading, Reading::Refused)}
                    passes_off={self.knobs.text(Knob::PassesOff).to_owned()}
                    on_edit={&self.callbacks.edit} on_passes_off={&self.callbacks.passes_off} />
                {self.problems(Place::Controls)}
            </section>
        }
    }

    fn input_pane(&self, view: &ViewProps, link: &Scope<Self>) -> Html {
        let Callbacks { edit, reveal, action, .. } = &self.callbacks;
        let draft = self.draft.clone();
        let on_change = link.callback(move |text| Message::Typed(draft.clone(), text));
        let editor = editor::Props {
            open: self.draft.clone(),
            reveal: self.reveal.clone(),
            remove_attribute: self.remove_attribute.clone(),
            selected: self.selection.value,
            report: self.latest.clone(),
            pins: self.pins.clone(),
            verdicts: Default::default(),
            are_verdicts_stale: false,
            on_change,
            on_action: action.clone(),
        };
        let is_reducing = self.knobs.is_on(Knob::ReduceOpen);
        html! {
            <section class="pane input" aria-labelledby="input-title">
                <div class="bar">
                    <h2 id="input-title">{"Input"}</h2>
                    {input::open_button("Open file", link.callback(Message::FileRead))}
                    <button aria-expanded={is_reducing.to_string()}
                        onclick={view.set(Knob::ReduceOpen).reform(move |_| switched(!is_reducing))}>
                        {"Reduce"}
                    </button>
                    {maximiser("input", view)}
                </div>
                <Reduce key={view.input} ..view.clone() />
                <div>{input::dumps(&self.latest, &self.settings, edit, reveal)}</div>
                <Source view={view.clone()} {editor} />
                {self.problems(Place::Input)}
                {views::explanation_below_input(self.view, view)}
            </section>
        }
    }

    fn view_props(&self) -> ViewProps {
        let args = arguments::words(&self.work.args).unwrap_or_default();
        ViewProps {
            input: self.inputs,
            report: self.last_good.clone(),
            freshness: match self.started {
                Some(_) => Freshness::Running,
                None if self.latest.succeeded() => Freshness::Current,
                None => Freshness::Failed,
            },
            query: Query { ir: self.work.ir.clone(), args, ..Query::default() },
            settings: self.settings.clone(),
            split: self.work.split.clone(),
            other: self.work.other.clone(),
            has_kernels_to_split: self.has_kernels_to_split,
            runs: self.checked.clone(),
            selection: self.selection.clone(),
            knobs: self.knobs.clone(),
            filter: self.filter.clone(),
            on_reveal: self.callbacks.reveal.clone(),
            on_action: self.callbacks.action.clone(),
        }
    }

    fn results_pane(&self, view: &ViewProps, link: &Scope<Self>) -> Html {
        html! {
            <section class="pane results" aria-label="Results"
                aria-busy={self.started.is_some().to_string()}>
                <div class="bar">
                    {views::tabs(self.view, view, &link.callback(Message::OpenView))}
                    {maximiser("results", view)}
                </div>
                <div role="status">
                    if !self.latest.succeeded() && self.last_good.settings.is_some() {
                        <p class="stale-mark">{"Stale: this is the last result before the error."}</p>
                    }
                    {problems::departure(&self.last_good)}
                    {problems::optnone(&self.latest, link.callback(|_| Message::RemoveOptnone))}
                </div>
                {self.panel(view)}
                {self.problems(Place::Results)}
            </section>
        }
    }

    fn panel(&self, view: &ViewProps) -> Html {
        if self.catalogue.passes.is_empty() && self.latest.succeeded() {
            // `web/glue/engine.ts` moves it.
            return html! {
                <p id="view" class="empty">
                    <label>{"Loading the engine"}<progress id="engine-progress" /></label>
                </p>
            };
        }
        views::panel(self.view, !self.latest.succeeded(), view)
    }

    fn problems(&self, place: Place) -> Html {
        problems::list(&self.latest, place, &self.callbacks.reveal)
    }

    fn footer(&self, link: &Scope<Self>) -> Html {
        let status = match (self.started, self.elapsed) {
            (None, Some(elapsed)) => format!("{elapsed} ms"),
            (None, None) => String::new(),
            (Some(_), _) => "Running…".to_owned(),
        };
        let draft = self.draft.clone();
        let oninput = link.callback(move |event: InputEvent| {
            let line = typed(&event);
            draft.set_args(&line);
            Message::ArgumentsTyped(draft.clone(), line)
        });
        let is_refused =
            matches!(self.reading, Reading::Refused) || !self.settings.refused.is_empty();
        html! {
            <footer>
                {self.problems(Place::Arguments)}
                <div class="field">
                    <label for="arguments">{"Arguments"}</label>
                    <input id="arguments" value={self.work.args.clone()} {oninput} autocomplete="off"
                        autocapitalize="off" spellcheck="false" aria-invalid={is_refused.to_string()}
                        placeholder="opt's arguments, such as -passes=instcombine -mcpu=gfx1100" />
                </div>
                <div class="command">
                    <Command id="command" copy_label="Copy command" settings={&self.settings}
                        report={&self.latest} is_pending={self.started.is_some()} is_stale={is_refused} />
                    <span class="status">{status}</span>
                </div>
            </footer>
        }
    }
}

fn maximiser(pane: &'static str, view: &ViewProps) -> Html {
    let is_maximised = view.knobs.text(Knob::Maximised) == pane;
    let value = if is_maximised { "" } else { pane };
    let label = format!("Maximise the {pane}");
    html! {
        <button class="maximiser" aria-label={label.clone()} title={label}
            aria-pressed={is_maximised.to_string()}
            onclick={view.set(Knob::Maximised).reform(move |_| value.to_owned())} />
    }
}
