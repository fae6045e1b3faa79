//! The list of drafts, to open, rename and delete them.

use std::rc::Rc;

use js_sys::Date;
use wasm_bindgen::JsValue;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::drafts::Summary;
use crate::widgets::typed;
use crate::{glue, names};

/// Each has the id of a draft.
pub enum Request {
    Open(String),
    Delete(String),
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub drafts: Rc<[Summary]>,
    pub current: String,
    pub on_request: Callback<Request>,
}

#[component]
pub fn Drafts(props: &Props) -> Html {
    let (renamed, field) = (use_state_eq(|| None::<String>), use_node_ref());
    let node = field.clone();
    use_effect_with((*renamed).clone(), move |_| {
        if let Some(field) = node.cast::<HtmlInputElement>() {
            _ = field.focus();
            field.select();
        }
    });
    html! {
        <>
            <button popovertarget="drafts">{"Drafts"}</button>
            <div id="drafts" popover="auto">
                <ul aria-label="Drafts">
                    {for props.drafts.iter().map(|draft| row(draft, &renamed, &field, props))}
                </ul>
                <small>{"What you edit or open is saved here, in this browser alone."}</small>
            </div>
        </>
    }
}

fn row(
    draft: &Summary,
    renamed: &UseStateHandle<Option<String>>,
    field: &NodeRef,
    props: &Props,
) -> Html {
    let name = draft.name.clone().unwrap_or_else(|| names::readable(&draft.title));
    let saved = Date::new(&draft.saved.into()).to_locale_string("default", &JsValue::UNDEFINED);
    let request = |make: fn(String) -> Request| {
        let id = draft.id.clone();
        props.on_request.reform(move |_| make(id.clone()))
    };
    let (id, [starter, ender]) = (draft.id.clone(), [(); 2].map(|()| renamed.setter()));
    let on_start = move |_| starter.set(Some(id.clone()));
    let id = draft.id.clone();
    let onchange = move |event: Event| glue::rename_draft(&id, typed(&event).trim());
    let onkeydown = |event: KeyboardEvent| {
        if event.key() == "Enter" {
            // Or else the key would go on to press the button that gets the focus.
            event.prevent_default();
            glue::focus_beside(&event.target_unchecked_into());
        }
    };
    html! {
        <li key={draft.id.as_str()} aria-current={(draft.id == props.current).then_some("true")}>
            if renamed.as_ref() == Some(&draft.id) {
                <input class="grow" aria-label="Name of the draft" ~defaultValue={name.clone()}
                    ref={field} {onchange} {onkeydown} onblur={move |_| ender.set(None)} />
            } else {
                <button class="open" popovertarget="drafts" onclick={request(Request::Open)}>
                    <b>{&name}</b>{" "}<small>{String::from(saved)}</small>
                </button>
            }
            <button aria-label={format!("Rename {name}")} onclick={on_start}>{"Rename"}</button>
            <button aria-label={format!("Delete {name}")} onclick={request(Request::Delete)}>
                {"Delete"}
            </button>
        </li>
    }
}
