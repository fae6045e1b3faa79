//! Opens other work: a link, a file or a draft.

use std::ops::RangeInclusive;
use std::rc::Rc;

use wasm_bindgen::JsValue;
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
        let work = Work { ir, args, split: self.work.split.clone(), ..Work::default() };
        let mut knobs = self.knobs.clone();
        Rc::make_mut(&mut knobs).forget_input();
        self.open_scene(Scene { work, view: self.view, knobs, ..Scene::default() });
    }

    /// Drops what the page knows of the last input.
    fn begin_input(&mut self) {
        self.inputs += 1;
        (self.selection, self.checked, self.pins) = Default::default();
        glue::forget_scrolls();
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
        self.begin_input();
        Rc::make_mut(&mut self.knobs).forget_input();
        let line = arguments::without_dump(&self.work.args);
        if line != self.work.args {
            self.reading = Reading::Pending(Vec::new());
            self.set_args(line);
        }
    }

    /// Starts a new draft, which is not saved until it is edited.
    fn open_scene(&mut self, scene: Scene) {
        self.show_draft(scene.work.to_draft(), scene);
    }

    /// One that the user has not chosen gives way to whatever they have begun in the meantime.
    pub(super) fn open_draft(&mut self, loaded: Result<Option<Draft>, String>, is_chosen: bool) {
        let is_blank = self.work == Work::default();
        match loaded {
            Ok(Some(draft)) if is_chosen || is_blank => {
                let scene = Scene { work: Work::from(&draft), ..Scene::default() };
                return self.show_draft(draft.clone(), scene.with_outlook(&draft.outlook()));
            }
            Ok(_) => {}
            Err(problem) => self.notice = Some(problem),
        }
        if is_blank {
            self.open_scene(Scene { work: examples::first().work(), ..Scene::default() });
        }
    }

    pub(super) fn delete_draft(&mut self, id: &str) {
        let question = "Delete this draft from the browser? That cannot be undone.";
        if glue::window().confirm_with_message(question) == Ok(true) {
            glue::remove_draft(id);
            if self.draft.id() == id {
                self.open_scene(Scene::default());
            }
        }
    }

    fn show_draft(&mut self, draft: Draft, mut scene: Scene) {
        if let Some(outlook) = glue::take_outlook_before_reload() {
            scene = scene.with_outlook(&outlook);
        }
        draft.show();
        self.begin_input();
        (self.draft, self.pasted) = (Order::new(draft), None);
        Scene { work: self.work, view: self.view, selection: self.selection, knobs: self.knobs } =
            scene;
        // A draft that is saved at once must have it.
        self.draft.set_outlook(&self.scene().outlook());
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
