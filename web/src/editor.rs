//! The input editor, as a component around CodeMirror.

use std::rc::Rc;

use wasm_bindgen::prelude::*;
use wavepass_api::{Diagnostic, Position, Report};
use yew::prelude::*;

use crate::glue::{self, to_js};
use crate::selection::Spot;
use crate::views::{Action, checks};

/// An order that is carried out once each time it is given, even with the same value as before.
pub struct Order<T>(Rc<T>);

impl<T> Order<T> {
    pub fn new(value: T) -> Self {
        Self(Rc::new(value))
    }
}

impl<T> std::ops::Deref for Order<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Clone for Order<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Order<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

/// The mark beside a check: its line, its status as a word and as a sign, and the details.
pub type Verdict = (u32, &'static str, &'static str, String);

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    /// The editor starts from its text, and saves each edit to it.
    pub open: Order<glue::Draft>,
    /// Where to move the cursor, and whether to take the focus.
    pub reveal: Option<Order<(Position, bool)>>,
    /// An attribute to take off every function, as one edit.
    pub remove_attribute: Option<Order<&'static str>>,
    /// The cursor starts here, if this is a line of the input.
    pub selected: Option<Spot>,
    /// Whose diagnostics to underline.
    pub report: Rc<Report>,
    /// More to underline.
    pub pins: Rc<[Diagnostic]>,
    pub verdicts: Rc<Vec<Verdict>>,
    /// Whether they are of the text before it was broken. They then stay with their lines.
    pub are_verdicts_stale: bool,
    pub on_change: Callback<String>,
    pub on_action: Callback<Action>,
}

#[component]
pub fn Editor(props: &Props) -> Html {
    let node = use_node_ref();
    let editor = use_mut_ref(|| None::<glue::Editor>);
    let shown = use_mut_ref(|| None::<Props>);
    let class = classes!("editor", props.are_verdicts_stale.then_some("stale"));
    let (parent, props) = (node.clone(), props.clone());
    use_effect(move || {
        let Some(parent) = parent.cast() else { return };
        let mut editor = editor.borrow_mut();
        let editor = editor.get_or_insert_with(|| {
            let latest = shown.clone();
            let listener = Closure::<dyn Fn(String)>::new(move |text| {
                if let Some(props) = &*latest.borrow() {
                    props.on_change.emit(text);
                }
            });
            let editor = glue::Editor::new(&parent, &listener.into_js_value());
            listen(&editor, &props.on_action);
            editor
        });
        catch_up(editor, shown.replace(Some(props.clone())).as_ref(), &props);
    });
    html! { <div {class} data-testid="input" ref={node} /> }
}

fn listen(editor: &glue::Editor, on_action: &Callback<Action>) {
    let [on_move, on_paste, on_check] = [(); 3].map(|()| on_action.clone());
    let moved = move |line, function, argument: Option<i32>| {
        on_move.emit(Action::Cursor(function, argument.map_or(Spot::Input(line), Spot::Before)));
    };
    let pasted = move |first, last| on_paste.emit(Action::Pasted(first..=last));
    let clicked_check = move || on_check.emit(Action::View(checks::VIEW.name));
    editor.listen(
        &Closure::<dyn Fn(_, _, _)>::new(moved).into_js_value(),
        &Closure::<dyn Fn(_, _)>::new(pasted).into_js_value(),
        &Closure::<dyn Fn()>::new(clicked_check).into_js_value(),
    );
}

fn catch_up(editor: &glue::Editor, old: Option<&Props>, new: &Props) {
    if old.is_none_or(|old| old.open != new.open) {
        editor.open(&new.open);
        if let Some(Spot::Input(line)) = new.selected {
            let mut position = Position::default();
            position.line = line;
            editor.reveal(to_js(&position), false);
        }
    }
    if !new.are_verdicts_stale && old.is_none_or(|old| !Rc::ptr_eq(&old.verdicts, &new.verdicts)) {
        editor.mark_checks(to_js(&*new.verdicts));
    }
    if old.is_none_or(|old| !Rc::ptr_eq(&old.report, &new.report) || old.pins != new.pins) {
        editor.mark(to_js(&[&new.report.diagnostics[..], &new.pins].concat()));
    }
    if let Some(name) = &new.remove_attribute
        && old.is_some_and(|old| old.remove_attribute != new.remove_attribute)
    {
        editor.remove_attribute(name);
    }
    if let Some(Order(order)) = &new.reveal
        && old.is_none_or(|old| old.reveal != new.reveal)
    {
        editor.reveal(to_js(&order.0), order.1);
    }
}
