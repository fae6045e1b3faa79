//! What `opt` writes to standard error: remarks, printed analyses and dumps.

use wavepass_api::{Position, Printout, Remark, RemarkKind};
use yew::prelude::*;

use super::{View, ViewProps};
use crate::glue;
use crate::widgets::{empty, line_link};

pub const VIEW: View = View {
    name: "Remarks",
    ask: |_| {},
    count: |report| report.remarks.len() + report.printouts.len(),
    draw: |props| html!(<Remarks ..props />),
};

/// How many entries are drawn at a time.
const PAGE: usize = 300;
/// How much of one printout is drawn; the download has all of it.
const PRINTOUT_BYTES: usize = 100_000;

#[component]
fn Remarks(ViewProps { report, on_reveal, .. }: &ViewProps) -> Html {
    let limit = use_state(|| PAGE);
    if report.remarks.is_empty() && report.printouts.is_empty() {
        return empty(
            "These passes made no remarks. Add kernel-info to see what each kernel uses.",
        );
    }
    let remarks = &report.remarks[..report.remarks.len().min(*limit)];
    let functions = remarks.chunk_by(|a, b| a.function == b.function).map(|remarks| {
        html! {
            <>
                <h3>{format!("@{}", remarks[0].function)}</h3>
                <ul>{for remarks.iter().map(|remark| remark_row(remark, on_reveal))}</ul>
            </>
        }
    });
    let has_more = report.remarks.len().max(report.printouts.len()) > *limit;
    let (saved, more) = (report.clone(), limit.clone());
    let download = move |_| {
        let printouts = saved.printouts.iter().map(|printout| printout.text.clone());
        let remarks = saved.remarks.iter().map(|remark| format!("{remark}\n"));
        glue::save_as("remarks.txt", &printouts.chain(remarks).collect::<String>());
    };
    html! {
        <>
            <div class="tools"><button onclick={download}>{"Download"}</button></div>
            <div class="remarks" data-testid="remarks" tabindex="0">
                {for functions}
                {for report.printouts.iter().take(*limit).enumerate().map(printout)}
                if has_more {
                    <button onclick={move |_| more.set(*more + PAGE)}>{"Show more"}</button>
                }
            </div>
        </>
    }
}

fn remark_row(remark: &Remark, on_reveal: &Callback<Position>) -> Html {
    let kind = match remark.kind {
        RemarkKind::Missed => " (missed)",
        RemarkKind::Analysis => " (analysis)",
        _ => "",
    };
    html! {
        <li>
            <span class="source">{&remark.pass}{kind}</span>
            <span class="message">{&remark.message}</span>
            <span class="source">{remark.debug_location.clone()}</span>
            {line_link(remark.span.as_ref(), on_reveal)}
        </li>
    }
}

fn printout((index, printout): (usize, &Printout)) -> Html {
    let shown = &printout.text[..printout.text.floor_char_boundary(PRINTOUT_BYTES)];
    html! {
        <details open={index < 10}>
            <summary>{&printout.pass}</summary>
            <pre>{shown}</pre>
            if shown.len() < printout.text.len() {
                {empty("The rest is in the download.")}
            }
        </details>
    }
}
