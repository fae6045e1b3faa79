//! The arguments of `llvm-split` that the view's controls stand for.

use wavepass_api::shell_line;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::arguments::IGNORE_CALLEES;
use crate::widgets::{checkbox, typed};

const MOST_PARTS: u32 = 16;

#[derive(Clone)]
pub struct Choices {
    pub parts: u32,
    pub ignores_callees: bool,
    others: Vec<String>,
}

impl Choices {
    pub fn read(line: &str) -> Self {
        let mut choices = Self { parts: 2, ignores_callees: false, others: Vec::new() };
        for word in shlex::split(line).unwrap_or_else(|| vec![line.to_owned()]) {
            match word.strip_prefix("-j=").and_then(|count| count.parse().ok()) {
                Some(parts) => choices.parts = parts,
                None if word == IGNORE_CALLEES => choices.ignores_callees = true,
                None => choices.others.push(word),
            }
        }
        choices
    }

    pub fn words(&self) -> Vec<String> {
        let mut words = vec![format!("-j={}", self.parts)];
        words.extend(self.ignores_callees.then(|| IGNORE_CALLEES.to_owned()));
        words.extend(self.others.iter().cloned());
        words
    }

    pub fn ignoring_callees(&self, ignores_callees: bool) -> Self {
        Self { ignores_callees, ..self.clone() }
    }

    /// `on_line` gets the line that [`read`](Self::read) takes.
    pub fn controls(&self, on_line: &Callback<String>) -> Html {
        let on_choices = on_line.reform(|choices: Self| shell_line(choices.words()));
        let [slid, toggled, extended] = [(); 3].map(|()| self.clone());
        let oninput = on_choices.reform(move |event: InputEvent| {
            let parts = event.target_unchecked_into::<HtmlInputElement>().value_as_number();
            Self { parts: parts as u32, ..slid.clone() }
        });
        let onchange = on_choices.reform(move |event: Event| Self {
            others: Self::read(&typed(&event)).others,
            ..extended.clone()
        });
        let on_toggle = on_choices.reform(move |on| toggled.ignoring_callees(on));
        html! {
            <div class="tools">
                <label class="field">
                    {"Parts"}
                    <input type="range" min="1" max={self.parts.max(MOST_PARTS).to_string()}
                        aria-label="Parts" value={self.parts.to_string()} {oninput} />
                    <b>{self.parts}</b>
                </label>
                {checkbox("Ignore !callees", self.ignores_callees, on_toggle)}
                <input class="grow" aria-label="More options of llvm-split" spellcheck="false"
                    placeholder="More options of llvm-split" value={shell_line(&self.others)}
                    {onchange} />
            </div>
        }
    }
}
