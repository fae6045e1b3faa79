//! What surrounds the editor: opening files, and choosing among the dumps of a log.

use gloo_events::{EventListener, EventListenerOptions};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use wavepass_api::{BROWSER_INPUT_LIMIT, Position, Report, Request, Settings, Severity, Topic};
use web_sys::{File, FileReader, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use crate::arguments::{DUMP, DUMP_WHERE, Edit};
use crate::widgets::Menu;
use crate::{glue, query};

/// The text of a file, or why there is none.
pub type Opened = Result<String, String>;

pub fn open_button(label: &'static str, on_open: Callback<Opened>) -> Html {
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
            {label}<input type="file" class="visually-hidden" {onchange} />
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
    let (finished, opened) = (reader.clone(), file.clone());
    EventListener::once(&reader, "loadend", move |_| {
        match finished.result().ok().and_then(|text| text.as_string()) {
            Some(text) if text.contains('\0') => read_binary(opened, text, on_open),
            text => on_open.emit(text.ok_or_else(|| format!("{name} could not be read."))),
        }
    })
    .forget();
    reader.read_as_text(file).unwrap_throw();
}

/// A file that is no text is for the engine, which prints bitcode and names other formats.
fn read_binary(file: File, text: String, on_open: Callback<Opened>) {
    spawn_local(async move {
        let Ok(buffer) = JsFuture::from(file.array_buffer()).await else {
            return on_open.emit(Ok(text));
        };
        let mut request = Request::new(Uint8Array::new(&buffer).to_vec(), ["-disable-output"]);
        (request.file_name, request.extras.bare_input) = (Some(file.name()), true);
        query::ask_once(request, move |report| {
            let error = report.diagnostics.iter().find(|it| it.severity == Severity::Error);
            let is_foreign = error.is_some_and(|error| error.topic == Topic::Input);
            on_open.emit(match (report.bare_input.filter(|_| !is_foreign), error) {
                (Some(printed), _) => Ok(printed),
                (None, Some(error)) if error.span.is_none() => {
                    let hint = error.hint.iter().map(|hint| format!("; {hint}"));
                    Err(format!("{}: {}{}.", file.name(), error.message, hint.collect::<String>()))
                }
                (None, _) => Ok(text.clone()),
            });
        });
    });
}

/// The dumps of a pasted log, as steps to choose from or to search.
pub fn dumps(
    report: &Report,
    settings: &Settings,
    on_edit: &Callback<Edit>,
    on_reveal: &Callback<Position>,
) -> Html {
    if report.dumps.is_empty() {
        return Html::default();
    }
    let options = report.dumps.iter().zip(1..).map(|(dump, number): (_, usize)| {
        (number.to_string(), format!("{number}. {}", dump.title))
    });
    let starts: Vec<_> = report.dumps.iter().map(|dump| dump.span.start).collect();
    let on_reveal = on_reveal.clone();
    let choose = on_edit.reform(move |number: usize| {
        on_reveal.emit(starts[number - 1]);
        Edit::Dump(Some(format!("{DUMP}={number}")))
    });
    let chosen = report.dumps.iter().position(|dump| dump.chosen).map_or(0, |index| index + 1);
    let neighbour = |label: &'static str, sign: &'static str, number: usize| {
        let (exists, choose) = ((1..=report.dumps.len()).contains(&number), choose.clone());
        html! {
            <button aria-label={label} aria-disabled={(!exists).to_string()}
                onclick={move |_| if exists { choose.emit(number) }}>
                {sign}
            </button>
        }
    };
    let prefix = format!("{DUMP_WHERE}=");
    let pattern = settings.switches.iter().find_map(|switch| switch.strip_prefix(&prefix));
    let pattern = pattern.unwrap_or_default().to_owned();
    let search = on_edit.reform(move |event: Event| {
        let pattern = event.target_unchecked_into::<HtmlInputElement>().value();
        Edit::Dump((!pattern.is_empty()).then(|| format!("{prefix}{pattern}")))
    });
    let pick = choose.reform(|event: Event| {
        event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize + 1
    });
    html! {
        <div class="steps" role="group" aria-label="Dumps in the log">
            {neighbour("Previous dump", "‹", chosen.saturating_sub(1))}
            <Menu label="Dump" options={options.collect::<Vec<_>>()} value={chosen.to_string()}
                onchange={pick} />
            {neighbour("Next dump", "›", chosen + 1)}
            <input type="search" aria-label="Find the dump where" spellcheck="false"
                placeholder="Where does a regex appear or go?" ~defaultValue={pattern} onchange={search} />
        </div>
    }
}
