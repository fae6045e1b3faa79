//! Small pieces that several parts of the page share.

use gloo_timers::callback::Timeout;
use wasm_bindgen_futures::spawn_local;
use wavepass_api::{Position, Span};
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use crate::controls::{Choice, Picker};
use crate::{glue, names};

/// A button that moves the editor's cursor to `span`.
pub fn line_link(span: Option<&Span>, on_reveal: &Callback<Position>) -> Html {
    let Some(&Span { start, .. }) = span else { return Html::default() };
    position_link(&format!("line {}:{}", start.line, start.column), Some(start), on_reveal)
}

/// A name or other text that leads to a place in the input, if it has one.
pub fn position_link(text: &str, place: Option<Position>, on_reveal: &Callback<Position>) -> Html {
    let text = names::view(text);
    let Some(place) = place else { return text };
    html! { <button class="link" onclick={on_reveal.reform(move |_| place)}>{text}</button> }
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
    #[prop_or_default]
    pub disabled: bool,
}

#[component]
pub fn CopyButton(props: &CopyProps) -> Html {
    let outcome = use_state(|| None);
    let (text, set_outcome) = (props.text.clone(), outcome.setter());
    let onclick = move |_| {
        let (text, set_outcome) = (text.emit(()), set_outcome.clone());
        spawn_local(async move {
            show_copied(glue::copy_text(&text).await.is_ok(), set_outcome);
        });
    };
    html! {
        <button {onclick} class="of-result" disabled={props.disabled} aria-live="polite">
            {outcome.unwrap_or(props.label)}
        </button>
    }
}

/// Saves a result, unless a newer one is on its way.
pub fn download_button(
    file: &'static str,
    is_pending: bool,
    text: impl Fn() -> String + 'static,
) -> Html {
    let onclick = move |_| glue::save_as(file, &text());
    html! { <button class="of-result" disabled={is_pending} {onclick}>{"Download"}</button> }
}

#[derive(PartialEq, Properties)]
pub struct MenuProps {
    pub label: &'static str,
    #[prop_or_default]
    pub class: Classes,
    /// The value and the text of each option.
    pub options: Vec<(String, String)>,
    pub value: String,
    pub onchange: Callback<Event>,
}

/// A menu that always shows its `value`. An option that was once picked ignores `selected`.
#[component]
pub fn Menu(MenuProps { label, class, options, value, onchange }: &MenuProps) -> Html {
    let node = use_node_ref();
    let (menu, value) = (node.clone(), value.clone());
    use_effect(move || _ = menu.cast().map(|menu: HtmlSelectElement| menu.set_value(&value)));
    html! {
        <select ref={node} class={class.clone()} aria-label={*label} {onchange}>
            for (value, text) in options {
                <option value={value.clone()}>{text}</option>
            }
        </select>
    }
}

/// Changes a button's label for a moment.
pub fn show_copied(is_copied: bool, set_label: UseStateSetter<Option<&'static str>>) {
    set_label.set(Some(if is_copied { "Copied" } else { "Cannot copy" }));
    Timeout::new(1500, move || set_label.set(None)).forget();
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

pub fn search_field(label: &'static str, text: &str, on_type: Callback<String>) -> Html {
    html! {
        <input type="search" class="grow" aria-label={label} placeholder={label} spellcheck="false"
            value={text.to_owned()} oninput={on_type.reform(|event: InputEvent| typed(&event))} />
    }
}

/// The × of a chip.
pub fn remove_button(subject: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="remove" aria-label={format!("Remove {subject}")} {onclick}>{"×"}</button> }
}

/// A choice between two things.
pub fn either(labels: [&'static str; 2], is_second: bool, on_choose: Callback<bool>) -> Html {
    let choice = |value: bool| {
        html! {
            <label>
                <input type="radio" name={labels[0]} checked={is_second == value}
                    onchange={on_choose.reform(move |_| value)} />
                {labels[usize::from(value)]}
            </label>
        }
    };
    html! {
        <div class="segments" role="radiogroup" aria-label={labels.join(" or ")}>
            {for [false, true].map(choice)}
        </div>
    }
}

pub fn function_picker<'a>(
    names: impl Iterator<Item = &'a String>,
    current: &str,
    on_pick: Callback<String>,
) -> Html {
    let choice = |name: &String| Choice {
        value: name.clone(),
        group: "Functions".to_owned(),
        detail: names::demangled(name).unwrap_or_default(),
    };
    html! {
        <Picker id="function" label="Function" placeholder="Function"
            value={AttrValue::from(current.to_owned())}
            choices={names.map(choice).collect::<std::rc::Rc<[_]>>()} {on_pick} />
    }
}
