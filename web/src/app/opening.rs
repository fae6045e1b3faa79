//! Opens other work: a link, a file or a draft.

use std::ops::RangeInclusive;
use std::rc::Rc;

use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use yew::Context;

use super::{App, Message, Reading};
use crate::editor::Order;
use crate::glue::{self, Draft};
use crate::link::{self, Scene};
use crate::{Work, arguments, drafts, examples};

impl App {
    /// A visit whose address names nothing, or is damaged, starts with a draft.
    pub(super) fn open_address(
        &mut self,
        named: Result<Option<Scene>, String>,
        context: &Context<Self>,
    ) {
        match named {
            Ok(Some(scene)) => return self.open_scene(scene),
            Ok(None) => {}
            Err(problem) => self.notice = Some(problem),
        }
        if self.work == Work::default() {
            load_draft(None, context);
        }
    }

    pub(super) fn open_file(&mut self, text: String) {
        match link::read_file(&text) {
            Ok(Some(scene)) => self.open_scene(scene),
            Ok(None) => {
                self.open_input(text.into());
                self.pasted = Some(1..=u32::MAX);
            }
            Err(problem) => return self.notice = Some(problem),
        }
        self.draft.save();
    }

    /// Starts a new draft with another input, and the same arguments.
    pub(super) fn open_input(&mut self, ir: Rc<str>) {
        let args = arguments::without_dump(&self.work.args);
        self.open(Work { ir, args, ..self.work.clone() });
    }

    /// A paste that replaces the whole text is another input, and may be a session file.
    pub(super) fn take_paste(&mut self, lines: RangeInclusive<u32>) {
        let is_whole = *lines.start() == 1 && *lines.end() as usize >= self.work.ir.lines().count();
        self.pasted = Some(lines);
        if !is_whole {
            return;
        }
        match link::read_file(&self.work.ir) {
            Ok(Some(scene)) => {
                self.open_scene(scene);
                return self.draft.save();
            }
            Ok(None) => {}
            Err(problem) => self.notice = Some(problem),
        }
        let line = arguments::without_dump(&self.work.args);
        if line != self.work.args {
            self.reading = Reading::Pending(Vec::new());
            self.set_args(line);
        }
    }

    fn open_scene(&mut self, scene: Scene) {
        self.view = scene.view;
        self.open(scene.work);
        self.selection = scene.selection;
    }

    /// Starts a new draft, which is not saved until it is edited.
    pub(super) fn open(&mut self, work: Work) {
        self.show_draft(work.to_draft(), work);
    }

    /// One that the user has not chosen gives way to whatever they have begun in the meantime.
    pub(super) fn open_draft(&mut self, loaded: Result<Option<Draft>, String>, is_chosen: bool) {
        let is_blank = self.work == Work::default();
        match loaded {
            Ok(Some(draft)) if is_chosen || is_blank => {
                return self.show_draft(draft.clone(), Work::from(&draft));
            }
            Ok(_) => {}
            Err(problem) => self.notice = Some(problem),
        }
        if is_blank {
            self.open(examples::first().work());
        }
    }

    pub(super) fn delete_draft(&mut self) {
        let question = "Delete this draft from the browser? That cannot be undone.";
        if glue::window().confirm_with_message(question) == Ok(true) {
            let draft = Draft::clone(&self.draft);
            spawn_local(async move { _ = draft.remove().await });
            self.open(Work::default());
        }
    }

    fn show_draft(&mut self, draft: Draft, work: Work) {
        draft.show();
        (self.draft, self.work) = (Order::new(draft), work);
        self.openings += 1;
        (self.selection, self.pasted) = Default::default();
        self.reading = Reading::Pending(Vec::new());
        (self.latest, self.last_good) = Default::default();
        self.run();
    }
}

pub fn load_draft(id: Option<String>, context: &Context<App>) {
    let is_chosen = id.is_some();
    let loading = async move { Message::DraftLoaded(drafts::load(id).await, is_chosen) };
    context.link().send_future(loading);
}

pub fn read_address(context: &Context<App>) {
    let fragment = link::fragment();
    context.link().send_future(async move {
        let named = link::read(&fragment).await;
        Message::AddressRead(fragment, named)
    });
}

/// Changes the address without a `hashchange` event or an entry in the history.
pub fn replace_fragment(fragment: &str) {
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
