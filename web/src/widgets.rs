//! Small pieces that several parts of the page share.

use gloo_timers::callback::Timeout;
use wasm_bindgen_futures::spawn_local;
use wavepass_api::{Position, Span};
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use crate::glue;

/// A button that moves the editor's cursor to `span`.
pub fn line_link(span: Option<&Span>, on_reveal: &Callback<Position>) -> Html {
    let Some(&Span { start, .. }) = span else { return Html::default() };
    html! {
        <button class="link" onclick={on_reveal.reform(move |_| start)}>
            {format!("line {}:{}", start.line, start.column)}
        </button>
    }
}

/// What a view says when it has nothing to show.
pub fn empty(message: &str) -> Html {
    html! { <p class="empty">{message}</p> }
}

#[derive(PartialEq, Properties)]
pub struct CopyProps {
    pub label: &'static str,
    /// Asked only on a click, since the text may be large.
    pub text: Callback<(), String>,
}

#[component]
pub fn CopyButton(props: &CopyProps) -> Html {
    let outcome = use_state(|| None);
    let (text, set_outcome) = (props.text.clone(), outcome.setter());
    let onclick = move |_| {
        let (text, set_outcome) = (text.emit(()), set_outcome.clone());
        spawn_local(async move {
            let copied = glue::copy_text(&text).await.is_ok();
            set_outcome.set(Some(if copied { "Copied" } else { "Cannot copy" }));
            Timeout::new(1500, move || set_outcome.set(None)).forget();
        });
    };
    html! { <button {onclick} aria-live="polite">{outcome.unwrap_or(props.label)}</button> }
}

/// The value of the text field or the menu that `event` happened on.
pub fn typed(event: &Event) -> String {
    match event.target_dyn_into::<HtmlSelectElement>() {
        Some(menu) => menu.value(),
        None => event.target_unchecked_into::<HtmlInputElement>().value(),
    }
}

pub fn checkbox(label: &'static str, checked: bool, on_toggle: Callback<bool>) -> Html {
    let onchange = on_toggle.reform(move |_| !checked);
    html! { <label class="check"><input type="checkbox" {checked} {onchange} />{label}</label> }
}

/// How many of a table's `total` rows to draw, and the button that draws more.
#[hook]
pub fn use_paging(total: usize) -> (usize, Html) {
    const PAGE: usize = 100;
    let limit = use_state(|| PAGE);
    let shown = total.min(*limit);
    let button = html! {
        if shown < total {
            <button class="more" onclick={move |_| limit.set(shown + PAGE)}>
                {format!("Show more ({} left)", total - shown)}
            </button>
        }
    };
    (shown, button)
}
