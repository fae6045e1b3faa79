//! The browser's side of things: the TypeScript in `web/glue`, and conversions to and from it.

use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement, Window};

#[wasm_bindgen(js_namespace = wavepassGlue)]
extern "C" {
    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &Element, on_change: &JsValue) -> Editor;
    #[wasm_bindgen(method)]
    pub fn open(this: &Editor, draft: &Draft);
    #[wasm_bindgen(method)]
    pub fn mark(this: &Editor, diagnostics: JsValue);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Editor, position: JsValue, takes_focus: bool);
    #[wasm_bindgen(method)]
    pub fn listen(this: &Editor, moved: &JsValue, pasted: &JsValue, clicked_check: &JsValue);
    #[wasm_bindgen(method, js_name = removeAttribute)]
    pub fn remove_attribute(this: &Editor, name: &str);
    #[wasm_bindgen(method, js_name = markChecks)]
    pub fn mark_checks(this: &Editor, verdicts: JsValue);

    pub type Listing;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &Element, is_diff: bool) -> Listing;
    #[wasm_bindgen(method)]
    pub fn show(this: &Listing, text: &str, emphasis: JsValue, renumbered: JsValue, is_split: bool);
    #[wasm_bindgen(method)]
    pub fn mark(this: &Listing, first_line: Option<u32>, last_line: u32);
    #[wasm_bindgen(method, js_name = showOutput)]
    pub fn show_output(this: &Listing, text: &str, diff: &str);
    #[wasm_bindgen(method, js_name = markValue)]
    pub fn mark_value(this: &Listing, function: &str, row: i32);
    #[wasm_bindgen(method, js_name = offerValues)]
    pub fn offer_values(this: &Listing, on_pick: &JsValue);
    #[wasm_bindgen(method)]
    pub fn close(this: &Listing);

    #[wasm_bindgen(js_name = setFilters)]
    pub fn set_filters(hidden: JsValue, only_function: &str);
    #[wasm_bindgen(js_name = withoutPieces)]
    pub fn without_pieces(line: &str) -> String;

    pub type Graph;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &Element, on_select: &JsValue) -> Graph;
    #[wasm_bindgen(method)]
    pub fn show(this: &Graph, dot: &str, selected: Option<usize>, is_pending: bool);
    #[wasm_bindgen(method)]
    pub fn close(this: &Graph);

    #[derive(Clone)]
    pub type CompiledEngine;
    #[wasm_bindgen(method, getter, js_name = scriptUrl)]
    pub fn script_url(this: &CompiledEngine) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn module(this: &CompiledEngine) -> JsValue;
    #[wasm_bindgen(catch, js_name = loadEngine)]
    pub async fn load_engine() -> Result<JsValue, JsValue>;

    pub async fn deflate(text: &str) -> js_sys::Uint8Array;
    #[wasm_bindgen(catch)]
    pub async fn inflate(packed: Vec<u8>, limit: usize) -> Result<js_sys::Uint8Array, JsValue>;

    #[wasm_bindgen(js_name = isEmbedded)]
    pub fn is_embedded() -> bool;
    #[wasm_bindgen(js_name = focusBeside)]
    pub fn focus_beside(element: &Element);
    #[wasm_bindgen(js_name = definedNames)]
    pub fn defined_names(text: &str) -> Vec<String>;
    #[wasm_bindgen(js_name = restoreScroll)]
    pub fn restore_scroll(element: &Element, name: &str, subject: &str) -> bool;
    #[wasm_bindgen(js_name = forgetScrolls)]
    pub fn forget_scrolls();

    #[wasm_bindgen(js_name = keepOffline)]
    pub fn keep_offline();

    #[derive(Clone)]
    pub type Draft;
    #[wasm_bindgen(constructor)]
    pub fn new(text: &str, args: &str, split: &str, other: &str) -> Draft;
    #[wasm_bindgen(method, getter)]
    pub fn id(this: &Draft) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn text(this: &Draft) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn args(this: &Draft) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn split(this: &Draft) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn other(this: &Draft) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn outlook(this: &Draft) -> String;
    #[wasm_bindgen(method, js_name = setOther)]
    pub fn set_other(this: &Draft, text: &str);
    #[wasm_bindgen(method, js_name = setOutlook)]
    pub fn set_outlook(this: &Draft, outlook: &str);
    #[wasm_bindgen(method)]
    pub fn show(this: &Draft);
    #[wasm_bindgen(method, js_name = setArgs)]
    pub fn set_args(this: &Draft, line: &str);
    #[wasm_bindgen(method, js_name = setSplit)]
    pub fn set_split(this: &Draft, line: &str);
    #[wasm_bindgen(method)]
    pub fn save(this: &Draft);
    #[wasm_bindgen(js_name = removeDraft)]
    pub fn remove_draft(id: &str);
    #[wasm_bindgen(js_name = renameDraft)]
    pub fn rename_draft(id: &str, name: &str);
    #[wasm_bindgen(js_name = takeOutlookBeforeReload)]
    pub fn take_outlook_before_reload() -> Option<String>;
    #[wasm_bindgen(catch, js_name = loadDraft)]
    pub async fn load_draft(id: Option<String>) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = watchDrafts)]
    pub fn watch_drafts(on_list: &JsValue, on_failure: &JsValue);
    #[wasm_bindgen(js_name = setEditWaiting)]
    pub fn set_edit_waiting(is_waiting: bool);

    #[wasm_bindgen(catch, js_name = copyText)]
    pub async fn copy_text(text: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = copyLater)]
    pub async fn copy_later(text: js_sys::Promise) -> Result<(), JsValue>;
    #[wasm_bindgen(js_name = saveAs)]
    pub fn save_as(name: &str, text: &str);
}

pub fn window() -> Window {
    web_sys::window().expect_throw("the page runs in a window")
}

pub fn element(id: &str) -> Option<HtmlElement> {
    window().document()?.get_element_by_id(id)?.dyn_into().ok()
}

pub fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).expect_throw("our types are plain data")
}

/// The message of something that JavaScript threw.
pub fn describe(error: &JsValue) -> String {
    match error.dyn_ref::<js_sys::Error>() {
        Some(error) => error.message().into(),
        None => format!("{error:?}"),
    }
}
