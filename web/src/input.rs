//! What surrounds the editor: opening files, and choosing among the dumps of a log.

use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::prelude::*;
use wavepass_api::{BROWSER_INPUT_LIMIT, Position, Report};
use web_sys::{File, FileReader, HtmlInputElement};
use yew::prelude::*;

use crate::arguments::{DUMP, Edit};
use crate::glue;

/// The text of a file, or why there is none.
pub type Opened = Result<String, String>;

pub fn open_button(on_open: Callback<Opened>) -> Html {
    let onchange = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        if let Some(file) = input.files().and_then(|files| files.get(0)) {
            read_file(&file, on_open.clone());
        }
        // So that choosing the same file again is a change.
        input.set_value("");
    };
    html! {
        <label class="button">
            {"Open file"}<input type="file" class="visually-hidden" {onchange} />
        </label>
    }
}

/// Opens a file that is dropped anywhere on the page, for as long as the listeners live.
pub fn accept_drops(on_open: Callback<Opened>) -> [EventListener; 2] {
    ["dragover", "drop"].map(|kind| {
        let on_open = on_open.clone();
        let options = EventListenerOptions::enable_prevent_default();
        EventListener::new_with_options(&glue::window(), kind, options, move |event| {
            let Some(data) = event.unchecked_ref::<DragEvent>().data_transfer() else { return };
            if data.types().includes(&"Files".into(), 0) {
                event.prevent_default();
            }
            if let Some(file) = data.files().and_then(|files| files.get(0)) {
                read_file(&file, on_open.clone());
            }
        })
    })
}

fn read_file(file: &File, on_open: Callback<Opened>) {
    let name = file.name();
    if file.size() > BROWSER_INPUT_LIMIT as f64 {
        let limit = BROWSER_INPUT_LIMIT >> 20;
        let advice = "The command line takes larger files.";
        return on_open
            .emit(Err(format!("{name} is over the page's limit of {limit} MB. {advice}")));
    }
    // Unlike `File::text`, a reader heeds the byte-order mark of UTF-16.
    let reader = FileReader::new().unwrap_throw();
    let finished = reader.clone();
    EventListener::once(&reader, "loadend", move |_| {
        let text = finished.result().ok().and_then(|text| text.as_string());
        on_open.emit(text.ok_or_else(|| format!("{name} could not be read.")));
    })
    .forget();
    reader.read_as_text(file).unwrap_throw();
}

/// The dumps of a pasted log, as steps to choose from.
pub fn dumps(report: &Report, on_edit: &Callback<Edit>, on_reveal: &Callback<Position>) -> Html {
    if report.dumps.is_empty() {
        return Html::default();
    }
    let steps = report.dumps.iter().zip(1..).map(|(dump, number): (_, usize)| {
        let (on_edit, on_reveal, start) = (on_edit.clone(), on_reveal.clone(), dump.span.start);
        let onclick = move |_| {
            on_edit.emit(Edit::SetSwitch(format!("{DUMP}={number}")));
            on_reveal.emit(start);
        };
        html! {
            <button aria-pressed={dump.chosen.to_string()} {onclick}>
                {format!("{number}. {}", dump.title)}
            </button>
        }
    });
    html! { <div class="steps" role="group" aria-label="Dumps in the log">{for steps}</div> }
}
