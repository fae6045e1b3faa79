//! The input editor, as a component around CodeMirror.

use std::rc::Rc;

use wasm_bindgen::prelude::*;
use wavepass_api::{Diagnostic, Position, Report};
use yew::prelude::*;

use crate::glue::{self, to_js};

/// An order that is carried out once each time it is given, even with the same value as before.
#[derive(Debug, Default)]
pub struct Order<T>(Rc<T>);

impl<T> Order<T> {
    pub fn new(value: T) -> Self {
        Self(Rc::new(value))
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

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    /// The text to start from. The editor owns it from then on.
    pub open: Order<Rc<str>>,
    /// Where to move the cursor.
    pub reveal: Option<Order<Position>>,
    /// Whose diagnostics to underline.
    pub report: Rc<Report>,
    /// More to underline.
    pub pins: Rc<[Diagnostic]>,
    pub on_change: Callback<String>,
}

#[component]
pub fn Editor(props: &Props) -> Html {
    let node = use_node_ref();
    let editor = use_mut_ref(|| None::<glue::Editor>);
    let shown = use_mut_ref(|| None::<Props>);
    let (parent, props) = (node.clone(), props.clone());
    use_effect(move || {
        let Some(parent) = parent.cast() else { return };
        let mut editor = editor.borrow_mut();
        let editor = editor.get_or_insert_with(|| {
            let on_change = props.on_change.clone();
            let listener = Closure::<dyn Fn(String)>::new(move |text| on_change.emit(text));
            glue::Editor::new(&parent, &listener.into_js_value())
        });
        catch_up(editor, shown.replace(Some(props.clone())).as_ref(), &props);
    });
    html! { <div class="editor" data-testid="input" ref={node} /> }
}

fn catch_up(editor: &glue::Editor, old: Option<&Props>, new: &Props) {
    if old.is_none_or(|old| old.open != new.open) {
        editor.open(&new.open.0);
    }
    if old.is_none_or(|old| !Rc::ptr_eq(&old.report, &new.report) || old.pins != new.pins) {
        editor.mark(to_js(&[&new.report.diagnostics[..], &new.pins].concat()));
    }
    if let Some(position) = &new.reveal
        && old.is_none_or(|old| old.reveal != new.reveal)
    {
        editor.reveal(to_js(&*position.0));
    }
}
