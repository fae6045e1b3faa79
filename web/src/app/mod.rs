//! The state of the page, and how each event changes it.

mod commands;
mod layout;
mod opening;

use std::cell::Cell;
use std::ops::RangeInclusive;
use std::rc::Rc;

use gloo_events::EventListener;
use js_sys::Date;
use wavepass_api::worker::Reply;
use wavepass_api::{Catalogue, Diagnostic, Extras, Position, Report, Settings, Topic};
use yew::prelude::*;

use self::opening::{load_draft, read_address, replace_fragment};
use crate::arguments::{self, Edit};
use crate::editor::Order;
use crate::engine::{self, Engine};
use crate::glue::Draft;
use crate::header::DraftRequest;
use crate::input::{self, Opened};
use crate::knobs::Knobs;
use crate::link::Scene;
use crate::query::{self, Query};
use crate::selection::Selection;
use crate::views::{self, Action, Filter, Runs, VIEWS};
use crate::{Work, drafts, glue, link};

/// A larger input makes too many remarks to send while no view shows them.
const SMALL_INPUT: usize = 100_000;

pub enum Message {
    /// The draft has these two already: after a slow drawing, a reload can overtake a message.
    Typed(Order<Draft>, String),
    ArgumentsTyped(Order<Draft>, String),
    Edit(Edit),
    OpenView(usize),
    Act(Action),
    Reveal(Position),
    RemoveOptnone,
    AddressChanged,
    /// A fragment, and what it names.
    AddressRead(String, Result<Option<Scene>, String>),
    OpenExample(String),
    Draft(DraftRequest),
    /// With whether the user chose it.
    DraftLoaded(Result<Option<Draft>, String>, bool),
    Drafts(Vec<drafts::Summary>),
    FileRead(Opened),
    /// With the number of the run that it is about.
    Engine(u32, engine::Event),
    Notice(Option<String>),
}

/// How far the engine has got with the line of arguments.
enum Reading {
    /// Edits made with the controls wait here, to be applied to what the line turns out to mean.
    Pending(Vec<Edit>),
    Understood,
    Refused,
}

pub struct App {
    work: Work,
    /// The draft that edits are saved to.
    draft: Order<Draft>,
    /// Counts the inputs that have been opened, or pasted over the last.
    inputs: u32,
    drafts: Rc<[drafts::Summary]>,
    engine: Engine,
    /// Counts the runs that have been asked for.
    runs: Rc<Cell<u32>>,
    /// What the last of them asked for.
    extras: Extras,
    catalogue: Rc<Catalogue>,
    reading: Reading,
    settings: Rc<Settings>,
    latest: Rc<Report>,
    /// What the views show: the last report without an error.
    last_good: Rc<Report>,
    /// When the run in progress was asked for, and how long the last one took, in milliseconds.
    started: Option<f64>,
    elapsed: Option<f64>,
    view: usize,
    selection: Selection,
    knobs: Rc<Knobs>,
    /// What the knobs say of the filters.
    filter: Filter,
    checked: Runs,
    has_kernels_to_split: bool,
    /// The lines that were just pasted or opened, until their commands are known.
    pasted: Option<RangeInclusive<u32>>,
    /// A message about the page itself, such as a damaged link.
    notice: Option<String>,
    reveal: Option<Order<(Position, bool)>>,
    remove_attribute: Option<Order<&'static str>>,
    pins: Rc<[Diagnostic]>,
    /// Made once, so that a component whose data has not changed is not drawn again.
    callbacks: layout::Callbacks,
    _listeners: Vec<EventListener>,
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let link = context.link();
        let on_address = link.callback(|()| Message::AddressChanged);
        let mut listeners = Vec::from(input::accept_drops(link.callback(Message::FileRead)));
        listeners.push(EventListener::new(&glue::window(), "hashchange", move |_| {
            on_address.emit(());
        }));
        let on_failure = link.callback(|problem| Message::Notice(Some(problem)));
        drafts::watch(link.callback(Message::Drafts), on_failure);
        read_address(context);
        let (draft, runs) = (Work::default().to_draft(), Rc::new(Cell::new(0)));
        draft.show();
        let run = runs.clone();
        Self {
            work: Work::default(),
            draft: Order::new(draft),
            inputs: 0,
            drafts: Rc::default(),
            engine: Engine::start(link.callback(move |event| Message::Engine(run.get(), event))),
            runs,
            extras: Extras::default(),
            catalogue: Rc::default(),
            reading: Reading::Pending(Vec::new()),
            settings: Rc::default(),
            latest: Rc::default(),
            last_good: Rc::default(),
            started: None,
            elapsed: None,
            view: 0,
            selection: Selection::default(),
            knobs: Rc::default(),
            filter: Filter::default(),
            checked: Runs::default(),
            has_kernels_to_split: false,
            pasted: None,
            notice: None,
            reveal: None,
            remove_attribute: None,
            pins: Rc::default(),
            callbacks: layout::Callbacks::new(link),
            _listeners: listeners,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Typed(draft, _) | Message::ArgumentsTyped(draft, _) if draft != self.draft => {
            }
            Message::Typed(_, text) => {
                self.work.ir = text.into();
                self.run();
            }
            Message::ArgumentsTyped(_, line) => {
                self.work.args = line;
                self.pasted = None;
                self.reading = Reading::Pending(Vec::new());
                self.run();
            }
            Message::Edit(edit) => self.apply(edit),
            Message::OpenView(view) => self.open_view(view),
            Message::Act(action) => self.act(action),
            Message::Reveal(position) => self.reveal = Some(Order::new((position, true))),
            Message::RemoveOptnone => self.remove_attribute = Some(Order::new("optnone")),
            Message::AddressChanged => read_address(context),
            Message::AddressRead(fragment, _) if fragment != link::fragment() => {}
            Message::AddressRead(_, named) => self.open_address(named, context),
            Message::OpenExample(name) => {
                replace_fragment(&format!("#example={name}"));
                read_address(context);
            }
            Message::Draft(DraftRequest::Open(id)) => load_draft(Some(id), context),
            Message::Draft(DraftRequest::Delete(id)) => self.delete_draft(&id),
            Message::DraftLoaded(loaded, is_chosen) => self.open_draft(loaded, is_chosen),
            Message::Drafts(drafts) => self.drafts = drafts.into(),
            Message::FileRead(Ok(text)) => self.open_file(text),
            Message::FileRead(Err(problem)) => self.notice = Some(problem),
            Message::Engine(run, event) => self.receive(run, event),
            Message::Notice(notice) => self.notice = notice,
        }
        self.filter.follow(&self.knobs);
        if self.inputs > 0 {
            self.draft.set_outlook(&self.scene().outlook());
        }
        glue::set_edit_waiting(matches!(&self.reading, Reading::Pending(it) if !it.is_empty()));
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        self.layout(context.link())
    }
}

impl App {
    fn scene(&self) -> Scene {
        let (work, selection) = (self.work.clone(), self.selection.clone());
        Scene { work, view: self.view, selection, knobs: self.knobs.clone() }
    }

    fn open_view(&mut self, view: usize) {
        self.view = view;
        let mut needed = self.extras.clone();
        (VIEWS[view].ask)(&mut needed, self.work.ir.len());
        if needed != self.extras {
            self.run();
        }
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Split(line) => self.set_split(line),
            Action::Open(ir) => {
                self.open_input(ir);
                self.draft.save();
            }
            Action::Pin(pins) => self.pins = pins,
            Action::Select(selection) => self.selection = selection,
            Action::SelectAt(selection, position) => {
                self.reveal = position.map(|position| Order::new((position, false)));
                self.selection = selection;
            }
            Action::Cursor(function, spot) => {
                if let Some(name) = function {
                    self.selection.set_function(name);
                }
                self.selection.value = Some(spot);
            }
            Action::Set(knob, value) => Rc::make_mut(&mut self.knobs).set(knob, value),
            Action::Other(text) => {
                self.draft.set_other(&text);
                self.work.other = text.into();
            }
            Action::Notice(notice) => self.notice = Some(notice),
            Action::Runs(runs) => self.checked = runs,
            Action::View(name) => self.open_view(views::index_of(name)),
            Action::Pasted(lines) => self.take_paste(lines),
            Action::Use(command) => self.use_command(&command),
        }
    }

    fn apply(&mut self, edit: Edit) {
        // Even an edit that must wait shows in its control at once.
        arguments::apply(edit.clone(), Rc::make_mut(&mut self.settings), &self.catalogue);
        match &mut self.reading {
            Reading::Pending(edits) => edits.push(edit),
            Reading::Refused => {}
            Reading::Understood => self.set_args(arguments::line(&self.settings)),
        }
    }

    fn set_args(&mut self, line: String) {
        self.draft.set_args(&line);
        self.work.args = line;
        self.run();
    }

    fn set_split(&mut self, line: String) {
        self.draft.set_split(&line);
        self.work.split = line;
    }

    fn run(&mut self) {
        self.runs.update(|count| count + 1);
        let Some(words) = arguments::words(&self.work.args) else {
            self.reading = Reading::Refused;
            let error = Diagnostic::error(Topic::Arguments, "a quotation mark is not closed");
            return self.show(query::failure(error));
        };
        self.started = Some(Date::now());
        self.has_kernels_to_split = self.work.ir.matches("amdgpu_kernel").nth(1).is_some();
        let mut query = Query { ir: self.work.ir.clone(), args: words, ..Query::default() };
        let size = query.ir.len();
        (query.extras.commands, query.extras.bare_input) = (true, true);
        query.extras.all_remarks = size <= SMALL_INPUT;
        (VIEWS[self.view].ask)(&mut query.extras, size);
        self.extras = query.extras.clone();
        query.extras.all_remarks &= !query.args.iter().any(|word| word.contains("-pass-remarks"));
        self.engine.submit(query.request());
    }

    fn receive(&mut self, run: u32, event: engine::Event) {
        use engine::Event::Reply as Got;
        match event {
            Got(Reply::Catalogue(catalogue)) => {
                self.catalogue = Rc::new(catalogue);
                // The worker has just started, and the wait for it is no part of the run.
                self.started = self.started.map(|_| Date::now());
            }
            // The engine was never given such a line, so this reply is about an earlier one.
            Got(_) if arguments::words(&self.work.args).is_none() => {}
            Got(_) if run != self.runs.get() => {}
            Got(Reply::Settings(settings)) => self.understand(settings),
            event => {
                let Some(report) = query::outcome(event) else { return };
                self.show(report);
                self.use_pasted_command();
            }
        }
    }

    fn understand(&mut self, settings: Option<Box<Settings>>) {
        let Some(settings) = settings else {
            self.reading = Reading::Refused;
            return;
        };
        self.settings = settings.into();
        if let Reading::Pending(edits) = std::mem::replace(&mut self.reading, Reading::Understood) {
            edits.into_iter().for_each(|edit| self.apply(edit));
        }
    }

    fn show(&mut self, report: Report) {
        self.elapsed = self.started.take().map(|started| Date::now() - started);
        self.latest = Rc::new(report);
        // Not before, since it downloads what the first result does not need.
        glue::keep_offline();
        if self.latest.succeeded() {
            self.last_good = self.latest.clone();
        }
    }
}
