//! The top of the page: what it is, the menus that open other work, and sharing.

mod drafts;
mod share;

use std::rc::Rc;

use wavepass_api::Catalogue;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use self::drafts::Drafts;
pub use self::drafts::Request as DraftRequest;
use self::share::Share;
use crate::drafts::Summary;
use crate::examples::GALLERY;
use crate::link::Scene;

pub struct Header<'a> {
    pub catalogue: &'a Rc<Catalogue>,
    pub scene: Scene,
    pub drafts: &'a Rc<[Summary]>,
    /// The id of the draft on the page.
    pub current: String,
    pub filters: Html,
    pub on_example: Callback<String>,
    pub on_draft: Callback<DraftRequest>,
    pub on_reduce: Callback<()>,
}

impl Header<'_> {
    pub fn view(self) -> Html {
        html! {
            <header>
                <h1>{"wavepass"}</h1>
                <p class="tagline">
                    {"A re-implementation of "}<code>{"opt"}</code>{" for GPU code, "}
                    <a href="manual/conformance.html" target="_blank">{"checked against LLVM 22"}</a>
                    {". Your IR stays in this browser."}
                </p>
                {gallery(self.on_example)}
                <Drafts drafts={self.drafts} current={self.current} on_request={self.on_draft} />
                {self.filters}
                <Share scene={self.scene} catalogue={self.catalogue} on_reduce={self.on_reduce} />
                <a href="manual/page.html" target="_blank">{"Manual"}</a>
            </header>
        }
    }
}

fn gallery(on_pick: Callback<String>) -> Html {
    let onchange = move |event: Event| {
        let select: HtmlSelectElement = event.target_unchecked_into();
        let value = select.value();
        select.set_value("");
        on_pick.emit(value);
    };
    html! {
        <select class="menu" aria-label="Gallery" {onchange}>
            <option value="" selected=true hidden=true>{"Gallery"}</option>
            for (heading, examples) in GALLERY {
                <optgroup label={*heading}>
                    for example in *examples {
                        <option value={example.name}>{example.title()}</option>
                    }
                </optgroup>
            }
        </select>
    }
}
