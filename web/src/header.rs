//! The top of the page: its name, the menus that open other work, and sharing.

use std::rc::Rc;

use js_sys::Date;
use wasm_bindgen::JsValue;
use wavepass_api::Catalogue;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use crate::drafts::Summary;
use crate::examples::EXAMPLES;
use crate::link::Scene;
use crate::share::Share;

pub struct Header<'a> {
    pub catalogue: &'a Rc<Catalogue>,
    pub scene: Scene,
    pub drafts: &'a [Summary],
    pub on_example: Callback<String>,
    pub on_draft: Callback<String>,
}

impl Header<'_> {
    pub fn view(self) -> Html {
        let examples = EXAMPLES.iter().map(|example| (example.name, example.title().to_owned()));
        let drafts = self.drafts.iter().map(|draft| (draft.id.as_str(), draft_label(draft)));
        html! {
            <header>
                <h1>{"wavepass"}</h1>
                <p class="tagline">
                    {format!("LLVM {} ", self.catalogue.llvm_version)}<code>{"opt"}</code>
                    {" for GPU code. Your IR stays in this browser."}
                </p>
                {menu("Gallery", examples.collect(), self.on_example)}
                {menu("Drafts", drafts.collect(), self.on_draft)}
                <Share scene={self.scene} catalogue={self.catalogue} />
            </header>
        }
    }
}

fn draft_label(draft: &Summary) -> String {
    let saved = Date::new(&draft.saved.into()).to_locale_string("default", &JsValue::UNDEFINED);
    format!("{} ({})", draft.title, String::from(saved))
}

fn menu(label: &'static str, items: Vec<(&str, String)>, on_pick: Callback<String>) -> Html {
    let onchange = move |event: Event| {
        let select: HtmlSelectElement = event.target_unchecked_into();
        let value = select.value();
        select.set_value("");
        on_pick.emit(value);
    };
    html! {
        <select class="menu" aria-label={label} disabled={items.is_empty()} {onchange}>
            <option value="" selected=true hidden=true>{label}</option>
            for (value, text) in items {
                <option value={value.to_owned()}>{text}</option>
            }
        </select>
    }
}
