//! The work saved in the browser.
//!
//! Each link, example or file that the user works on is a draft of its own, so opening one never
//! overwrites another. `wavepass.drafts` lists them, newest first, and `wavepass.draft.ID` holds
//! each. Both are JSON with a version; `web/tests/frozen` has a sample that must open for ever.

use js_sys::{Date, JSON, JsString, Math};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::Storage;

use crate::Work;
use crate::glue::{self, to_js};

const VERSION: u32 = 1;
const INDEX_KEY: &str = "wavepass.drafts";
const MAX_DRAFTS: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub id: String,
    pub title: String,
    /// Milliseconds since 1970.
    pub saved: f64,
}

#[derive(Serialize, Deserialize)]
struct Index {
    version: u32,
    drafts: Vec<Summary>,
}

#[derive(Serialize, Deserialize)]
struct Draft {
    version: u32,
    ir: String,
    args: String,
    #[serde(default)]
    split: String,
}

pub fn new_id() -> String {
    format!("{:x}", (Math::random() * 2e15) as u64)
}

/// Every draft, newest first.
pub fn list() -> Vec<Summary> {
    read_index().unwrap_or_default()
}

pub async fn load(id: &str) -> Option<Work> {
    let json = glue::load_item(&key(id)).await.ok()?.as_string()?;
    let draft: Draft = from_json(&json).ok()?;
    (draft.version == VERSION).then(|| Work {
        ir: draft.ir.into(),
        args: draft.args,
        split: draft.split,
    })
}

/// Writes at once. The future tells whether a large draft reached the disk.
pub fn save(id: &str, work: &Work) -> Result<JsFuture, JsValue> {
    let mut drafts = read_index()?;
    drafts.retain(|draft| draft.id != id);
    drafts.insert(0, Summary { id: id.to_owned(), title: title(&work.ir), saved: Date::now() });
    for oldest in drafts.split_off(drafts.len().min(MAX_DRAFTS)) {
        glue::remove_item(&key(&oldest.id));
    }
    let index = to_json(&Index { version: VERSION, drafts })?;
    storage()?.set_item(INDEX_KEY, &String::from(index))?;
    let draft = Draft {
        version: VERSION,
        ir: work.ir.to_string(),
        args: work.args.clone(),
        split: work.split.clone(),
    };
    Ok(glue::store_item(&key(id), &to_json(&draft)?).into())
}

fn read_index() -> Result<Vec<Summary>, JsValue> {
    let Some(json) = storage()?.get_item(INDEX_KEY)? else { return Ok(Vec::new()) };
    match from_json(&json)? {
        Index { version: VERSION, drafts } => Ok(drafts),
        _ => Err(js_sys::Error::new("a later release wrote the saved work").into()),
    }
}

/// The first global name in the text, which is most often a kernel's.
fn title(ir: &str) -> String {
    let definition = ir.find("define ").map_or(ir, |start| &ir[start..]);
    let name = definition.find('@').map_or(definition.trim_start(), |start| &definition[start..]);
    let title: String = name.chars().take_while(|&c| c != '(' && c != '\n').take(32).collect();
    if title.is_empty() { "(empty)".to_owned() } else { title }
}

fn key(id: &str) -> String {
    format!("wavepass.draft.{id}")
}

fn storage() -> Result<Storage, JsValue> {
    glue::window().local_storage()?.ok_or_else(|| js_sys::Error::new("storage is off").into())
}

fn to_json(value: &impl Serialize) -> Result<JsString, JsValue> {
    JSON::stringify(&to_js(value))
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T, JsValue> {
    Ok(serde_wasm_bindgen::from_value(JSON::parse(json)?)?)
}
