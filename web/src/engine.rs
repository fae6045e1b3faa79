//! Runs requests in a Web Worker, one at a time, the latest only.
//!
//! A busy worker reads no messages, so the only way to cancel a run is to end the worker and start
//! another. A trap is dealt with in the same way.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use wavepass_api::Request;
use wavepass_api::worker::Reply;
use web_sys::{ErrorEvent, MessageEvent};
use yew::Callback;

use crate::glue::{self, CompiledEngine};

/// How long an outdated run may go on. Most end sooner, which spares a restart.
const GRACE_MS: u32 = 60;

pub enum Event {
    /// A message about the latest request, or the catalogue.
    Reply(Reply),
    /// The engine could not be downloaded or started.
    Unavailable(String),
}

pub struct Engine(Rc<RefCell<State>>);

struct State {
    this: Weak<RefCell<State>>,
    on_event: Callback<Event>,
    /// Absent while it downloads.
    compiled: Option<Result<CompiledEngine, JsValue>>,
    worker: Option<Worker>,
    busy: bool,
    /// The request that waits for the worker. While there is one, replies are out of date.
    waiting: Option<Request>,
    grace: Option<Timeout>,
}

impl Engine {
    pub fn start(on_event: Callback<Event>) -> Self {
        let state = Rc::new_cyclic(|this| {
            RefCell::new(State {
                this: this.clone(),
                on_event,
                compiled: None,
                worker: None,
                busy: false,
                waiting: None,
                grace: None,
            })
        });
        let this = Rc::downgrade(&state);
        spawn_local(async move {
            let loaded = glue::load_engine().await;
            update(&this, |state| {
                state.compiled = Some(loaded.map(JsCast::unchecked_into));
                state.advance();
            });
        });
        Self(state)
    }

    /// Runs `request` in place of any earlier one.
    pub fn submit(&self, request: Request) {
        let mut state = self.0.borrow_mut();
        state.waiting = Some(request);
        state.advance();
    }
}

fn update(state: &Weak<RefCell<State>>, change: impl FnOnce(&mut State)) {
    if let Some(state) = state.upgrade() {
        change(&mut state.borrow_mut());
    }
}

impl State {
    fn advance(&mut self) {
        if self.waiting.is_none() {
            return;
        }
        if self.busy {
            let this = self.this.clone();
            let cancel = move || update(&this, Self::restart);
            self.grace.get_or_insert_with(|| Timeout::new(GRACE_MS, cancel));
        } else if let Err(error) = self.send_waiting() {
            self.give_up(&error);
        }
    }

    fn send_waiting(&mut self) -> Result<(), JsValue> {
        let Some(compiled) = self.compiled.clone().transpose()? else { return Ok(()) };
        let worker = match self.worker.take() {
            Some(worker) => worker,
            None => Worker::start(&compiled, &self.this)?,
        };
        worker.handle.post_message(&glue::to_js(&self.waiting.take()))?;
        self.worker = Some(worker);
        self.busy = true;
        Ok(())
    }

    fn receive(&mut self, reply: Reply) {
        let is_current = self.waiting.is_none();
        match reply {
            Reply::Catalogue(_) => return self.emit(Event::Reply(reply)),
            Reply::Settings(_) => {}
            Reply::Report(_) => self.finish_run(),
            Reply::Panic(_) => self.restart(),
        }
        if is_current {
            self.emit(Event::Reply(reply));
        }
    }

    fn finish_run(&mut self) {
        self.busy = false;
        self.grace = None;
        self.advance();
    }

    fn restart(&mut self) {
        self.worker = None;
        self.finish_run();
    }

    fn give_up(&self, error: &JsValue) {
        self.emit(Event::Unavailable(glue::describe(error)));
    }

    /// Deferred, because the listener may submit a request while we are still borrowed.
    fn emit(&self, event: Event) {
        let on_event = self.on_event.clone();
        spawn_local(async move { on_event.emit(event) });
    }
}

/// A running worker. Dropping it ends the worker and silences it.
struct Worker {
    handle: web_sys::Worker,
    _listeners: [EventListener; 2],
}

impl Worker {
    fn start(compiled: &CompiledEngine, state: &Weak<RefCell<State>>) -> Result<Self, JsValue> {
        let handle = web_sys::Worker::new(&compiled.script_url())?;
        handle.post_message(&compiled.module())?;
        let listen = |kind, read: fn(&web_sys::Event) -> Reply| {
            let state = state.clone();
            EventListener::new(&handle, kind, move |event| {
                update(&state, |state| state.receive(read(event)));
            })
        };
        let listeners = [listen("message", read_message), listen("error", read_trap)];
        Ok(Self { handle, _listeners: listeners })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.handle.terminate();
    }
}

fn read_message(event: &web_sys::Event) -> Reply {
    serde_wasm_bindgen::from_value(event.unchecked_ref::<MessageEvent>().data())
        .unwrap_or_else(|error| Reply::Panic(error.to_string()))
}

fn read_trap(event: &web_sys::Event) -> Reply {
    let message = event.dyn_ref().map(ErrorEvent::message);
    Reply::Panic(message.unwrap_or_else(|| "its worker did not start".to_owned()))
}
