//! Keeps an edit safe until the page has handled it.
//!
//! After a slow drawing, Yew leaves its messages to a timer. Keys and a reload can both come first.

use gloo_events::EventListener;

use crate::{Work, drafts, glue};

/// Saves its work if the page closes before it is dropped.
pub struct Unsaved {
    _listeners: [EventListener; 2],
}

impl Unsaved {
    pub fn new(draft_id: &str, work: &Work) -> Self {
        let listen = |event| {
            let (draft_id, work) = (draft_id.to_owned(), work.clone());
            EventListener::new(&glue::window(), event, move |_| _ = drafts::save(&draft_id, &work))
        };
        // A reload would otherwise open the link again.
        super::replace_fragment("");
        Self { _listeners: ["beforeunload", "pagehide"].map(listen) }
    }
}
