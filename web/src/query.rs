//! A view's own request to the engine.
//!
//! It runs in a worker of its own, which ends when the view closes. So a slow view never delays
//! the output, and its errors stay in the view.

use std::cell::Cell;
use std::rc::Rc;

use wavepass_api::worker::Reply;
use wavepass_api::{Diagnostic, Extras, InputFile, Report, Request, Tool, Topic};
use yew::prelude::*;

use crate::engine::{Engine, Event};

/// A request that is cheap to copy and to compare.
#[derive(Clone, Default)]
pub struct Query {
    pub ir: Rc<str>,
    pub tool: Tool,
    pub args: Vec<String>,
    pub extras: Extras,
    /// The name and the text of a file that the arguments name.
    pub file: Option<(&'static str, Rc<str>)>,
}

impl PartialEq for Query {
    fn eq(&self, other: &Self) -> bool {
        let Self { ir, tool, args, extras, file } = self;
        is_same_text(ir, &other.ir)
            && (tool, args, extras, file) == (&other.tool, &other.args, &other.extras, &other.file)
    }
}

/// `==` would read megabytes of a shared text at every drawing.
pub fn is_same_text(a: &Rc<str>, b: &Rc<str>) -> bool {
    Rc::ptr_eq(a, b) || a == b
}

impl Query {
    pub fn request(&self) -> Request {
        let mut request = Request::new(self.ir.as_bytes(), &self.args);
        request.tool = self.tool;
        request.extras = self.extras.clone();
        request.files.extend(self.file.iter().map(|it| InputFile::new(it.0, it.1.as_bytes())));
        request.accept_fragments = true;
        request
    }
}

#[derive(Clone, Default)]
pub struct Answer {
    /// The latest report. While another is pending, it is about an earlier query.
    pub report: Rc<Report>,
    /// The query that the report is about.
    pub query: Option<Query>,
    pub is_pending: bool,
}

/// Runs `query` whenever it changes.
#[hook]
pub fn use_answer(query: Option<Query>) -> Answer {
    let answered = use_state(Answer::default);
    let asked = use_mut_ref(|| None::<Query>);
    let engine = use_mut_ref(|| None::<Engine>);
    let setter = answered.setter();
    use_effect_with(query.clone(), move |query| {
        let Some(query) = query else { return };
        asked.replace(Some(query.clone()));
        let settings = Cell::new(None);
        let on_event = move |event| match event {
            Event::Reply(Reply::Settings(read)) => {
                settings.set(read.filter(|read| read.refused.is_empty()).map(|read| *read));
            }
            event => {
                let Some(mut report) = outcome(event) else { return };
                // A run that stops the engine has no report of its own, yet can be exported.
                report.settings = report.settings.or(settings.take());
                let query = asked.borrow().clone();
                setter.set(Answer { report: Rc::new(report), query, is_pending: false });
            }
        };
        let mut engine = engine.borrow_mut();
        engine.get_or_insert_with(|| Engine::start(on_event.into())).submit(query.request());
    });
    match query {
        Some(_) => Answer { is_pending: answered.query != query, ..(*answered).clone() },
        None => Answer::default(),
    }
}

/// Runs one request in a worker that ends with it.
pub fn ask_once(request: Request, on_report: impl Fn(Report) + 'static) {
    let engine = Rc::new(Cell::new(None));
    let running = engine.clone();
    let started = Engine::start(Callback::from(move |event| {
        if let Some(report) = outcome(event) {
            running.take();
            on_report(report);
        }
    }));
    started.submit(request);
    engine.set(Some(started));
}

/// The report that `event` ends a run with, if it ends one.
pub fn outcome(event: Event) -> Option<Report> {
    let (message, hint) = match event {
        Event::Reply(Reply::Catalogue(_) | Reply::Settings(_)) => return None,
        Event::Reply(Reply::Report(report)) => return Some(*report),
        Event::Reply(Reply::Panic(cause)) => (
            format!("the engine stopped: {cause}"),
            "This is a bug in wavepass. Your text is safe, and the next edit runs it again. \
             Export, at the top of the page, saves the input or writes a bug report.",
        ),
        Event::Unavailable(cause) => {
            (format!("the engine did not load: {cause}"), "Reload the page to try again.")
        }
    };
    Some(failure(Diagnostic::error(Topic::Other, message).with_hint(hint)))
}

pub fn failure(error: Diagnostic) -> Report {
    let mut report = Report::default();
    report.diagnostics.push(error);
    report
}
