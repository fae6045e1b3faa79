//! The work saved in the browser, by way of `web/glue/drafts`.

use serde::Deserialize;
use wasm_bindgen::prelude::*;
use yew::Callback;

use crate::Work;
use crate::glue::{self, Draft};

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Summary {
    pub id: String,
    /// Taken from its text.
    pub title: String,
    /// Given by the user.
    pub name: Option<String>,
    /// Milliseconds since 1970.
    pub saved: f64,
}

impl Work {
    /// A draft of it, which is not stored until it is saved or changed.
    pub fn to_draft(&self) -> Draft {
        Draft::new(&self.ir, &self.args, &self.split, &self.other)
    }
}

impl From<&Draft> for Work {
    fn from(draft: &Draft) -> Self {
        let (ir, other) = (draft.text().into(), draft.other().into());
        Self { ir, args: draft.args(), split: draft.split(), other }
    }
}

/// `on_list` hears of every draft, newest first, whenever this tab or another changes the list.
pub fn watch(on_list: Callback<Vec<Summary>>, on_failure: Callback<String>) {
    let listed = move |list| on_list.emit(serde_wasm_bindgen::from_value(list).unwrap_or_default());
    let failed = move |why: String| on_failure.emit(format!("Your work is not being saved: {why}"));
    glue::watch_drafts(
        &Closure::<dyn Fn(_)>::new(listed).into_js_value(),
        &Closure::<dyn Fn(_)>::new(failed).into_js_value(),
    );
}

/// Without an id, the draft that this tab had or else the newest, if there is any.
pub async fn load(id: Option<String>) -> Result<Option<Draft>, String> {
    match glue::load_draft(id).await {
        Ok(draft) => Ok(draft.is_truthy().then(|| draft.unchecked_into())),
        Err(error) => Err(format!("That draft could not be read: {}.", glue::describe(&error))),
    }
}
