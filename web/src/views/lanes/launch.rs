//! What the user has set of a launch, and the fields that set it.

use wavepass_api::shell_line;
use wavepass_api::views::Lanes;
use yew::prelude::*;

use crate::arguments;
use crate::widgets::{Menu, function_picker, typed};

/// What stands for an argument that keeps its default.
const DEFAULT: &str = "_";

/// The options of `run`, each by its name.
#[derive(Clone, Default, PartialEq)]
pub struct Launch(Vec<(String, String)>);

impl Launch {
    pub fn read(line: &str) -> Self {
        let words = arguments::words(line).unwrap_or_default();
        let options = words.iter().filter_map(|word| word.strip_prefix("--")?.split_once('='));
        Self(options.map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
    }

    pub fn words(&self) -> Vec<String> {
        self.0.iter().map(|(name, value)| format!("--{name}={value}")).collect()
    }

    pub fn line(&self) -> String {
        shell_line(self.words())
    }

    /// `index` counts the options of that name.
    fn get(&self, name: &str, index: usize) -> Option<&str> {
        let (_, value) = self.0.iter().filter(|(own, _)| own == name).nth(index)?;
        (value != DEFAULT).then_some(value)
    }

    pub fn with(mut self, name: &str, index: usize, value: String) -> Self {
        let count = self.0.iter().filter(|(own, _)| own == name).count();
        self.0.extend((count..=index).map(|_| (name.to_owned(), DEFAULT.to_owned())));
        if let Some((_, slot)) = self.0.iter_mut().filter(|(own, _)| own == name).nth(index) {
            *slot = value;
        }
        self
    }

    /// The wave size is the target's to settle, if it does.
    pub fn without_wave_size(mut self) -> Self {
        self.0.retain(|(name, _)| name != "wave-size");
        self
    }
}

/// A field shows what the run was given, until something is typed into it.
pub fn fields(launch: &Launch, lanes: &Lanes, on_change: &Callback<Launch>) -> Html {
    let setter = |name: &'static str, index: usize| {
        let launch = launch.clone();
        on_change.reform(move |value| launch.clone().with(name, index, value))
    };
    let field = |label: &str, class: &'static str, name: &'static str, index: usize, used: &str| {
        let value = launch.get(name, index).unwrap_or(used).to_owned();
        let size = value.len().clamp(3, 24).to_string();
        html! {
            <label class={classes!("field", class)}>
                <span>{label}</span>
                <input spellcheck="false" {size} {value}
                    placeholder={used.to_owned()}
                    oninput={setter(name, index).reform(|event: InputEvent| typed(&event))} />
            </label>
        }
    };
    let on_function = on_change.reform(|name| Launch::default().with("kernel", 0, name));
    let sizes = ["32", "64"].map(|size| (size.to_owned(), format!("Waves of {size}")));
    html! {
        <div class="tools launch" role="group" aria-label="Launch">
            if lanes.functions.len() > 1 {
                {function_picker(lanes.functions.iter(), &lanes.function, on_function)}
            }
            {field("Grid", "size", "grid", 0, &lanes.grid)}
            {field("Block", "size", "block", 0, &lanes.block)}
            if lanes.is_wave_size_open {
                <Menu label="Size of a wave" options={sizes.to_vec()} value={lanes.wave_size.to_string()}
                    onchange={setter("wave-size", 0).reform(|event: Event| typed(&event))} />
            }
            for (index, (name, used)) in lanes.arguments.iter().enumerate() {
                {field(name, "argument", "arg", index, used)}
            }
            if *launch != Launch::default() {
                <button onclick={on_change.reform(|_| Launch::default())}>{"Defaults"}</button>
            }
        </div>
    }
}
