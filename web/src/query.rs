//! A view's own request to the engine.
//!
//! It runs in a worker of its own, which ends when the view closes. So a slow view never delays
//! the output, and its errors stay in the view.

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

pub struct Answer {
    /// The latest report. While another is pending, it is about an earlier query.
    pub report: Rc<Report>,
    pub is_pending: bool,
}

/// Runs `query` whenever it changes.
#[hook]
pub fn use_answer(query: Option<Query>) -> Answer {
    let answered = use_state(|| (None, Rc::<Report>::default()));
    let asked = use_mut_ref(|| None::<Query>);
    let engine = use_mut_ref(|| None::<Engine>);
    let setter = answered.setter();
    use_effect_with(query.clone(), move |query| {
        let Some(query) = query else { return };
        asked.replace(Some(query.clone()));
        let on_event = move |event| {
            if let Some(report) = outcome(event) {
                setter.set((asked.borrow().clone(), Rc::new(report)));
            }
        };
        let mut engine = engine.borrow_mut();
        engine.get_or_insert_with(|| Engine::start(on_event.into())).submit(query.request());
    });
    match query {
        Some(_) => Answer { report: answered.1.clone(), is_pending: answered.0 != query },
        None => Answer { report: Rc::default(), is_pending: false },
    }
}

/// The report that `event` ends a run with, if it ends one.
pub fn outcome(event: Event) -> Option<Report> {
    let (message, hint) = match event {
        Event::Reply(Reply::Catalogue(_) | Reply::Settings(_)) => return None,
        Event::Reply(Reply::Report(report)) => return Some(*report),
        Event::Reply(Reply::Panic(cause)) => (
            format!("the engine stopped: {cause}"),
            "This is a bug in wavepass. Your text is safe, and the next edit runs it again. \
             The command line says more about the cause.",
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
