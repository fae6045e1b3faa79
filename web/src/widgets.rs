//! Small pieces that several parts of the page share.

use gloo_timers::callback::Timeout;
use wasm_bindgen_futures::spawn_local;
use wavepass_api::{Position, Span};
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
