//! What the passes changed, against the input as it prints with no passes.

use yew::prelude::*;

use super::changes::Changes;
use super::listing::Part;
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
    html! {
        if report.diff.is_some() {
            <Changes {report} part={Part::Diff} about="Lines against the input as printed with no passes"
                if_same="The passes changed nothing." />
        } else {
            {empty("The changes appear here once a run has printed a module.")}
        }
    }
}
