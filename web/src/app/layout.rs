//! Where each part of the page stands.

use wavepass_api::Position;
use yew::html::Scope;
use yew::prelude::*;

use super::{App, Message, Reading};
use crate::arguments::{self, Edit};
use crate::command::Command;
use crate::controls::Controls;
use crate::header::Header;
use crate::problems::{self, Place};
use crate::query::Query;
use crate::source::{Reduce, Source};
use crate::views::{self, Action, Freshness, ViewProps};
use crate::{editor, glue, input};

pub struct Callbacks {
    edit: Callback<Edit>,
    reveal: Callback<Position>,
    action: Callback<Action>,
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
        }
    }
}

impl App {
    pub(super) fn layout(&self, link: &Scope<Self>) -> Html {
        let header = Header {
            catalogue: &self.catalogue,
            scene: self.scene(),
            drafts: &self.drafts,
            on_example: link.callback(Message::OpenExample),
            on_draft: link.callback(Message::OpenDraft),
        };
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
                    {self.controls(link)}
                    <div class="panes">{self.input_pane(link)}{self.results_pane(link)}</div>
                </main>
                {self.footer()}
            </>
        }
    }

    fn controls(&self, link: &Scope<Self>) -> Html {
        let draft = self.draft.clone();
        let on_line = link.callback(move |line: String| {
            draft.set_args(&line);
            Message::ArgumentsTyped(draft.clone(), line)
        });
        html! {
            <section class="controls" aria-label="Controls">
                <Controls catalogue={&self.catalogue} line={self.work.args.clone()}
                    settings={&self.settings} report={&self.latest}
                    is_understood={!matches!(self.reading, Reading::Refused)}
                    {on_line} on_edit={&self.callbacks.edit} />
                {self.problems(Place::Controls)}
            </section>
        }
    }

    fn input_pane(&self, link: &Scope<Self>) -> Html {
        let Callbacks { edit, reveal, action, .. } = &self.callbacks;
        let (draft, id) = (self.draft.clone(), self.draft.id());
        let on_change = link.callback(move |text| Message::Typed(draft.clone(), text));
        let editor = editor::Props {
            open: self.draft.clone(),
            reveal: self.reveal.clone(),
            remove_attribute: self.remove_attribute.clone(),
            selected: self.selection.value,
            report: self.latest.clone(),
            pins: self.pins.clone(),
            verdicts: Default::default(),
            on_change,
            on_action: action.clone(),
        };
        html! {
            <section class="pane" aria-labelledby="input-title">
                <div class="bar">
                    <h2 id="input-title">{"Input"}</h2>
                    if self.drafts.iter().any(|draft| draft.id == id) {
                        <button onclick={link.callback(|_| Message::DeleteDraft)}>
                            {"Delete draft"}
                        </button>
                    }
                    {input::open_button(link.callback(Message::FileRead))}
                    <Reduce ..self.view_props() />
                </div>
                <div>{input::dumps(&self.latest, &self.settings, edit, reveal)}</div>
                <Source view={self.view_props()} {editor} />
                {self.problems(Place::Input)}
            </section>
        }
    }

    fn view_props(&self) -> ViewProps {
        let args = arguments::words(&self.work.args).unwrap_or_default();
        ViewProps {
            report: self.last_good.clone(),
            freshness: match self.started {
                Some(_) => Freshness::Running,
                None if self.latest.succeeded() => Freshness::Current,
                None => Freshness::Failed,
            },
            query: Query { ir: self.work.ir.clone(), args, ..Query::default() },
            settings: self.settings.clone(),
            split: self.work.split.clone(),
            selection: self.selection.clone(),
            filter: self.filter.clone(),
            on_reveal: self.callbacks.reveal.clone(),
            on_action: self.callbacks.action.clone(),
        }
    }

    fn results_pane(&self, link: &Scope<Self>) -> Html {
        let (is_stale, props) = (!self.latest.succeeded(), self.view_props());
        html! {
            <section class="pane" aria-label="Results" aria-busy={self.started.is_some().to_string()}>
                <div class="bar">
                    {views::tabs(self.view, &self.last_good, &link.callback(Message::OpenView))}
                    {views::filter_menu(&props)}
                </div>
                <div role="status">
                    if is_stale && self.last_good.settings.is_some() {
                        <p class="stale-mark">{"Stale: this is the last result before the error."}</p>
                    }
                    {problems::departure(&self.last_good)}
                    {problems::optnone(&self.latest, link.callback(|_| Message::RemoveOptnone))}
                </div>
                {views::panel(self.view, self.openings, is_stale, props)}
                {self.problems(Place::Results)}
            </section>
        }
    }

    fn problems(&self, place: Place) -> Html {
        problems::list(&self.latest, place, &self.callbacks.reveal)
    }

    fn footer(&self) -> Html {
        let status = match (self.started, self.elapsed) {
            (None, Some(elapsed)) => format!("{elapsed} ms"),
            (None, None) => String::new(),
            (Some(_), _) => "Running…".to_owned(),
        };
        html! {
            <footer>
                <Command id="command" copy_label="Copy command" settings={&self.settings}
                    report={&self.latest} is_pending={self.started.is_some()}
                    is_stale={matches!(self.reading, Reading::Refused)} />
                <span class="status">{status}</span>
            </footer>
        }
    }
}
