//! What the passes changed, against the input as it prints with no passes.

use yew::prelude::*;

use super::changes::Changes;
use super::listing::Part;
use super::{View, ViewProps};
use crate::widgets::empty;

pub const VIEW: View = View {
    ask: |extras, _| extras.diff = true,
    ..View::new("Diff", super::tabs::RESULT, |props| html!(<Diff ..props />))
};

#[component]
fn Diff(props: &ViewProps) -> Html {
    let report = &props.report;
    html! {
        if report.diff.is_some() {
            <Changes view={props.clone()} {report} part={Part::Diff} about="Lines against the input as printed with no passes"
                if_same="The passes changed nothing." />
        } else {
            {empty("The changes appear here once a run has printed a module.")}
        }
    }
}
