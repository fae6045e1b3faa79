//! The module after the passes.

use yew::prelude::*;

use super::listing::{Listing, Part};
use super::{View, ViewProps};
use crate::glue;
use crate::widgets::{CopyButton, empty};

pub const VIEW: View = View::new("Output", |props| html!(<Output ..props />));

#[component]
fn Output(ViewProps { report, .. }: &ViewProps) -> Html {
    let (copied, saved) = (report.clone(), report.clone());
    html! {
        <>
            <div class="tools" hidden={report.output.is_empty()}>
                <CopyButton label="Copy" text={Callback::from(move |()| copied.output.clone())} />
                <button onclick={move |_| glue::save_as("output.ll", &saved.output)}>
                    {"Download"}
                </button>
            </div>
            if report.output.is_empty() {
                {empty("No output yet.")}
            }
            <Listing report={report} part={Part::Output} />
        </>
    }
}
