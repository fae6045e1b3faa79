//! What the passes changed, against the input as it prints with no passes.

use yew::prelude::*;

use super::listing::{Listing, Part};
use super::{View, ViewProps};
use crate::widgets::empty;

pub const VIEW: View = View {
    name: "Diff",
    ask: |extras| extras.diff = true,
    count: |_| 0,
    draw: |props| html!(<Diff ..props />),
};

#[component]
fn Diff(ViewProps { report, .. }: &ViewProps) -> Html {
    match &report.diff {
        None => empty("The changes appear here once a run has printed a module."),
        Some(diff) if diff.text.is_empty() => empty("The passes changed nothing."),
        Some(diff) => html! {
            <>
                <p class="summary">
                    {format!("Lines: {} added, {} removed, ", diff.added, diff.removed)}
                    {"against the input as printed with no passes."}
                </p>
                <Listing report={report} part={Part::Diff} />
            </>
        },
    }
}
