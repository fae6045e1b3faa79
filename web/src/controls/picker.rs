//! A text field with a searchable list of suggestions: an ARIA combobox.

use std::rc::Rc;

use web_sys::{HtmlInputElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

use crate::glue;

/// Typing narrows a longer list.
const MAX_LISTED: usize = 300;

#[derive(Clone, PartialEq)]
pub struct Choice {
    /// One that ends in `=` waits for a value to be typed.
    pub value: String,
    /// Neighbours with the same group stand under one heading.
    pub group: String,
    pub detail: String,
}

pub fn grouped(choices: impl Iterator<Item = Choice>) -> Rc<[Choice]> {
    let mut choices: Vec<_> = choices.collect();
    choices.sort_by(|a, b| a.group.cmp(&b.group));
    choices.into()
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub id: &'static str,
    pub label: &'static str,
    pub placeholder: AttrValue,
    /// The setting that the field shows. Without one, the field adds things and then clears.
    #[prop_or_default]
    pub value: Option<AttrValue>,
    pub choices: Rc<[Choice]>,
    /// Gets a choice's value, or whatever was typed.
    pub on_pick: Callback<String>,
}

pub enum Message {
    Open,
    Typed(String),
    Key(KeyboardEvent),
    Pick(String),
    Left,
}

#[derive(Default)]
pub struct Picker {
    is_open: bool,
    /// What was typed since the field last showed its setting.
    query: Option<String>,
    /// An index into the matching choices.
    active: Option<usize>,
    /// What is said of the choice that waits for its value.
    prompt: Option<String>,
}

impl Picker {
    fn matches<'a>(&self, props: &'a Props) -> Vec<&'a Choice> {
        let query = self.query.as_deref().unwrap_or_default().trim().to_lowercase();
        let has_query = |text: &String| text.to_lowercase().contains(&query);
        let fits = |c: &&Choice| [&c.value, &c.group, &c.detail].into_iter().any(has_query);
        props.choices.iter().filter(fits).take(MAX_LISTED).collect()
    }

    /// The choice that Enter takes: the one typed in full, the first that starts so, or the only one.
    fn best_match(&self, props: &Props) -> Option<usize> {
        let plain = |text: &str| text.trim().trim_matches(['-', '=']).to_lowercase();
        let query = self.query.as_deref().map(plain).filter(|query| !query.is_empty())?;
        let values: Vec<_> = self.matches(props).iter().map(|it| plain(&it.value)).collect();
        let holders: Vec<_> = (0..values.len()).filter(|&it| values[it].contains(&query)).collect();
        let exact = values.iter().position(|value| *value == query);
        exact.or_else(|| values.iter().position(|value| value.starts_with(&query))).or(
            match holders[..] {
                [only] => Some(only),
                _ => (values.len() == 1).then_some(0),
            },
        )
    }

    fn chosen(&mut self, props: &Props) -> Option<String> {
        let active = self.active.and_then(|active| self.matches(props).get(active).copied());
        active.map(|choice| choice.value.clone()).or(self.query.take())
    }

    /// A choice that takes a value stays in the field for it. Picked again, it goes without one.
    fn pick(&mut self, picked: Option<String>, props: &Props) {
        let choice = props.choices.iter().find(|choice| Some(&choice.value) == picked.as_ref());
        match choice.filter(|choice| choice.value.ends_with('=')) {
            Some(choice) if self.prompt.is_none() => {
                self.prompt = Some(format!("Type its value, and press Enter. {}", choice.detail));
                (self.is_open, self.query, self.active) = (false, picked, None);
            }
            Some(choice) => self.close(Some(choice.value.trim_end_matches('=').into()), props),
            None => self.close(picked, props),
        }
    }

    fn active_id(&self, props: &Props) -> Option<String> {
        self.active.map(|index| format!("{}-{index}", props.id))
    }

    fn press(&mut self, key: &str, props: &Props) {
        let count = self.matches(props).len();
        match key {
            "ArrowDown" | "ArrowUp" if count > 0 => {
                let (first, step) =
                    if key == "ArrowDown" { (0, 1) } else { (count - 1, count - 1) };
                self.active = Some(self.active.map_or(first, |active| (active + step) % count));
                self.is_open = true;
            }
            "Enter" => {
                let chosen = self.chosen(props);
                self.pick(chosen, props);
            }
            "Escape" => self.close(None, props),
            _ => {}
        }
    }

    fn close(&mut self, picked: Option<String>, props: &Props) {
        *self = Self::default();
        if let Some(value) = picked.filter(|value| props.value.is_some() || !value.is_empty()) {
            props.on_pick.emit(value);
        }
    }

    fn list(&self, context: &Context<Self>) -> Html {
        let matches: Vec<_> = self.matches(context.props()).into_iter().enumerate().collect();
        let groups = matches.chunk_by(|a, b| a.1.group == b.1.group).map(|group| {
            let name = &group[0].1.group;
            html! {
                <div role="group" aria-label={name.clone()}>
                    <div class="group" aria-hidden="true">{name}</div>
                    {for group.iter().map(|&(index, choice)| self.option(index, choice, context))}
                </div>
            }
        });
        // Pressing on the list must not take the focus from the field, which would close it.
        let onmousedown = |event: MouseEvent| event.prevent_default();
        let Props { id, label, .. } = context.props();
        html! {
            <div id={format!("{id}-list")} role="listbox" aria-label={*label} tabindex="-1"
                hidden={matches.is_empty()} {onmousedown}>
                {for groups}
            </div>
        }
    }

    fn option(&self, index: usize, choice: &Choice, context: &Context<Self>) -> Html {
        let is_active = self.active == Some(index);
        let value = choice.value.clone();
        html! {
            <div id={format!("{}-{index}", context.props().id)} role="option"
                aria-selected={is_active.to_string()}
                onclick={context.link().callback(move |_| Message::Pick(value.clone()))}>
                <code>{&choice.value}</code>{" "}<span>{&choice.detail}</span>
            </div>
        }
    }
}

impl Component for Picker {
    type Message = Message;
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self::default()
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let props = context.props();
        match message {
            Message::Open => self.is_open = true,
            Message::Typed(text) => {
                self.prompt.take_if(|_| !text.contains('='));
                (self.is_open, self.query) = (self.prompt.is_none(), Some(text));
                self.active = self.best_match(props);
            }
            Message::Key(event) => self.press(&event.key(), props),
            Message::Pick(value) => self.pick(Some(value), props),
            Message::Left => {
                let is_edited = props.value.is_some() && self.query.is_some();
                let typed = self.chosen(props).filter(|_| is_edited);
                self.close(typed, props);
            }
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (props, link) = (context.props(), context.link());
        let text = self.query.as_deref().or(props.value.as_deref()).unwrap_or_default();
        let oninput = link.callback(|event: InputEvent| {
            Message::Typed(event.target_unchecked_into::<HtmlInputElement>().value())
        });
        let onkeydown = link.callback(|event: KeyboardEvent| {
            if matches!(event.key().as_str(), "ArrowDown" | "ArrowUp") {
                event.prevent_default();
            }
            Message::Key(event)
        });
        let onfocus =
            |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
        html! {
            <div class="picker">
                <input id={props.id} role="combobox" aria-label={props.label} value={text.to_owned()}
                    placeholder={&props.placeholder} autocomplete="off" spellcheck="false"
                    aria-autocomplete="list" aria-expanded={self.is_open.to_string()}
                    aria-controls={format!("{}-list", props.id)}
                    aria-activedescendant={self.active_id(props)}
                    onclick={link.callback(|_| Message::Open)}
                    onblur={link.callback(|_| Message::Left)} {onfocus} {oninput} {onkeydown} />
                if self.is_open {
                    {self.list(context)}
                } else if let Some(prompt) = &self.prompt {
                    <p class="prompt" role="status">{prompt}</p>
                }
            </div>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        if let Some(option) = self.active_id(context.props()).and_then(|id| glue::element(&id)) {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            option.scroll_into_view_with_scroll_into_view_options(&options);
        }
    }
}
