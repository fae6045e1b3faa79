//! The state of the page, and how each event changes it.

mod commands;
mod layout;
mod unsaved;

use std::ops::RangeInclusive;
use std::rc::Rc;

use gloo_events::EventListener;
use js_sys::Date;
use wasm_bindgen::JsValue;
use wavepass_api::worker::Reply;
use wavepass_api::{Catalogue, Diagnostic, Position, Report, Settings, Topic};
use yew::prelude::*;

use self::unsaved::Unsaved;
use crate::arguments::{self, Edit};
use crate::editor::Order;
use crate::engine::{self, Engine};
use crate::input::{self, Opened};
use crate::link::Scene;
use crate::query::{self, Query};
use crate::selection::Selection;
use crate::views::{self, Action, Filter, VIEWS};
use crate::{Work, drafts, examples, glue, link};

pub enum Message {
    Typed(Rc<str>, Unsaved),
    ArgumentsTyped(String),
    Edit(Edit),
    OpenView(usize),
    Act(Action),
    Reveal(Position),
    AddressChanged,
    /// A fragment, and what it names.
    AddressRead(String, Result<Option<Scene>, String>),
    OpenExample(String),
    OpenDraft(String),
    DraftLoaded(String, Option<Work>),
    FileRead(Opened),
    Engine(engine::Event),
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
    draft_id: String,
    drafts: Vec<drafts::Summary>,
    engine: Engine,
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
    /// Opening other work clears it.
    selection: Selection,
    filter: Filter,
    /// The lines that were just pasted or opened, until their commands are known.
    pasted: Option<RangeInclusive<u32>>,
    /// A message about the page itself, such as a damaged link.
    notice: Option<String>,
    open: Order<Rc<str>>,
    reveal: Option<Order<(Position, bool)>>,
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
        read_address(context);
        Self {
            work: Work::default(),
            draft_id: drafts::new_id(),
            drafts: drafts::list(),
            engine: Engine::start(link.callback(Message::Engine)),
            catalogue: Rc::default(),
            reading: Reading::Pending(Vec::new()),
            settings: Rc::default(),
            latest: Rc::default(),
            last_good: Rc::default(),
            started: None,
            elapsed: None,
            view: 0,
            selection: Selection::default(),
            filter: Filter::default(),
            pasted: None,
            notice: None,
            open: Order::default(),
            reveal: None,
            pins: Rc::default(),
            callbacks: layout::Callbacks::new(link),
            _listeners: listeners,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Typed(text, _unsaved) => {
                self.work.ir = text;
                self.edited(context);
            }
            Message::ArgumentsTyped(line) => {
                self.work.args = line;
                self.pasted = None;
                self.reading = Reading::Pending(Vec::new());
                self.edited(context);
            }
            Message::Edit(edit) => self.apply(edit, context),
            Message::OpenView(view) => self.open_view(view),
            Message::Act(action) => self.act(action, context),
            Message::Reveal(position) => self.reveal = Some(Order::new((position, true))),
            Message::AddressChanged => read_address(context),
            Message::AddressRead(fragment, _) if fragment != link::fragment() => {}
            Message::AddressRead(_, named) => self.open_address(named, context),
            Message::OpenExample(name) => {
                replace_fragment(&format!("#example={name}"));
                read_address(context);
            }
            Message::OpenDraft(id) => context.link().send_future(async move {
                let work = drafts::load(&id).await;
                Message::DraftLoaded(id, work)
            }),
            Message::DraftLoaded(id, work) => self.open_draft(id, work, context),
            Message::FileRead(Ok(text)) => self.open_file(text, context),
            Message::FileRead(Err(problem)) => self.notice = Some(problem),
            Message::Engine(event) => self.receive(event, context),
            Message::Notice(notice) => self.notice = notice,
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        self.layout(context.link())
    }
}

impl App {
    /// A visit whose address names nothing, or is damaged, starts with the newest draft.
    fn open_address(&mut self, named: Result<Option<Scene>, String>, context: &Context<Self>) {
        match named {
            Ok(Some(scene)) => return self.open_scene(scene),
            Ok(None) => {}
            Err(problem) => self.notice = Some(problem),
        }
        match self.drafts.first() {
            _ if self.work != Work::default() => {}
            Some(newest) => context.link().send_message(Message::OpenDraft(newest.id.clone())),
            None => self.open(examples::first().work()),
        }
    }

    fn open_file(&mut self, text: String, context: &Context<Self>) {
        match link::read_file(&text) {
            Ok(Some(scene)) => self.open_scene(scene),
            Ok(None) => {
                self.open(Work { ir: text.into(), ..self.work.clone() });
                self.pasted = Some(1..=u32::MAX);
            }
            Err(problem) => return self.notice = Some(problem),
        }
        self.save(context);
    }

    fn scene(&self) -> Scene {
        Scene { work: self.work.clone(), view: self.view, selection: self.selection.clone() }
    }

    fn open_scene(&mut self, scene: Scene) {
        self.view = scene.view;
        self.open(scene.work);
        self.selection = scene.selection;
    }

    /// Starts a new draft, which is not saved until it is edited.
    fn open(&mut self, work: Work) {
        self.open = Order::new(work.ir.clone());
        self.work = work;
        (self.selection, self.pasted) = Default::default();
        self.draft_id = drafts::new_id();
        self.reading = Reading::Pending(Vec::new());
        (self.latest, self.last_good) = Default::default();
        self.run();
    }

    fn open_draft(&mut self, id: String, work: Option<Work>, context: &Context<Self>) {
        let Some(work) = work else {
            self.notice = Some("That draft could not be read from this browser.".to_owned());
            if self.work == Work::default() {
                self.open(examples::first().work());
            }
            return;
        };
        self.open(work);
        self.draft_id = id;
        // A reload opens the newest draft, so this one must become it.
        if self.drafts.first().is_none_or(|newest| newest.id != self.draft_id) {
            self.save(context);
        }
        replace_fragment("");
    }

    fn open_view(&mut self, view: usize) {
        let before = self.query(Vec::new()).extras;
        self.view = view;
        if self.query(Vec::new()).extras != before {
            self.run();
        }
    }

    fn act(&mut self, action: Action, context: &Context<Self>) {
        match action {
            Action::Split(line) => self.work.split = line,
            Action::Open(ir) => self.open(Work { ir, ..self.work.clone() }),
            Action::Pin(pins) => return self.pins = pins,
            Action::Select(selection) => return self.selection = selection,
            Action::SelectAt(selection, position) => {
                self.reveal = position.map(|position| Order::new((position, false)));
                return self.selection = selection;
            }
            Action::Cursor(function, spot) => {
                if let Some(name) = function {
                    self.selection.set_function(name);
                }
                return self.selection.value = Some(spot);
            }
            Action::Filter(filter) => return self.filter = filter,
            Action::View(name) => return self.open_view(views::index_of(name)),
            Action::Pasted(lines) => return self.pasted = Some(lines),
            Action::Use(command) => return self.use_command(&command, context),
        }
        self.save(context);
    }

    fn apply(&mut self, edit: Edit, context: &Context<Self>) {
        // Even an edit that must wait shows in its control at once.
        arguments::apply(edit.clone(), Rc::make_mut(&mut self.settings), &self.catalogue);
        match &mut self.reading {
            Reading::Pending(edits) => edits.push(edit),
            Reading::Refused => {}
            Reading::Understood => {
                self.work.args = arguments::line(&self.settings);
                self.edited(context);
            }
        }
    }

    fn edited(&mut self, context: &Context<Self>) {
        self.run();
        self.save(context);
    }

    fn save(&mut self, context: &Context<Self>) {
        let saving = drafts::save(&self.draft_id, &self.work);
        self.drafts = drafts::list();
        // Otherwise a reload would show the link again, and not the edits.
        replace_fragment("");
        context.link().send_future_batch(async move {
            let error = async { saving?.await }.await.err()?;
            let notice = format!("Your work is not being saved: {}", glue::describe(&error));
            Some(Message::Notice(Some(notice)))
        });
    }

    fn run(&mut self) {
        let Some(words) = arguments::words(&self.work.args) else {
            self.reading = Reading::Refused;
            let error = Diagnostic::error(Topic::Arguments, "a quotation mark is not closed");
            return self.show(query::failure(error));
        };
        self.started = Some(Date::now());
        self.engine.submit(self.query(words).request());
    }

    fn query(&self, args: Vec<String>) -> Query {
        let mut query = Query { ir: self.work.ir.clone(), args, ..Query::default() };
        query.extras.all_remarks = !query.args.iter().any(|word| word.contains("-pass-remarks"));
        query.extras.commands = true;
        (VIEWS[self.view].ask)(&mut query.extras);
        query
    }

    fn receive(&mut self, event: engine::Event, context: &Context<Self>) {
        use engine::Event::Reply as Got;
        match event {
            Got(Reply::Catalogue(catalogue)) => {
                self.catalogue = Rc::new(catalogue);
                // The worker has just started, and the wait for it is no part of the run.
                self.started = self.started.map(|_| Date::now());
            }
            // The engine was never given such a line, so this reply is about an earlier one.
            Got(_) if arguments::words(&self.work.args).is_none() => {}
            Got(Reply::Settings(settings)) => self.understand(settings, context),
            event => {
                let Some(report) = query::outcome(event) else { return };
                self.show(report);
                self.use_pasted_command(context);
            }
        }
    }

    fn understand(&mut self, settings: Option<Settings>, context: &Context<Self>) {
        let Some(settings) = settings else {
            self.reading = Reading::Refused;
            return;
        };
        self.settings = Rc::new(settings);
        if let Reading::Pending(edits) = std::mem::replace(&mut self.reading, Reading::Understood) {
            edits.into_iter().for_each(|edit| self.apply(edit, context));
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

fn read_address(context: &Context<App>) {
    let fragment = link::fragment();
    context.link().send_future(async move {
        let named = link::read(&fragment).await;
        Message::AddressRead(fragment, named)
    });
}

/// Changes the address without a `hashchange` event or an entry in the history.
fn replace_fragment(fragment: &str) {
    let location = glue::window().location();
    if location.hash().is_ok_and(|hash| hash != fragment) {
        let page = location.pathname().unwrap_or_default() + &location.search().unwrap_or_default();
        let address = page + fragment;
        // A sandboxed frame may refuse, and the page works all the same.
        let _ = glue::window()
            .history()
            .and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&address)));
    }
}
