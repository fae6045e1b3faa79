//! The module after the passes.

use yew::prelude::*;

use super::flow::Explanation;
use super::listing::{Listing, Mark, Part, Value};
use super::{View, ViewProps};
use crate::selection::{Selection, Spot};
use crate::widgets::{CopyButton, download_button, empty};

/// Past this size of input, finding the changes would hold up the output.
const LARGEST_MARKED: usize = 2_000_000;

pub const VIEW: View = View {
    ask: |extras, size| extras.diff |= size <= LARGEST_MARKED,
    ..View::new("Output", super::tabs::RESULT, |props| html!(<Output ..props />))
};

#[component]
fn Output(props: &ViewProps) -> Html {
    let ViewProps { report, selection, settings, .. } = props;
    let mark = match selection.clone() {
        Selection { function: Some(name), step: None, value: Some(Spot::After(row)), .. } => {
            Some(Mark::Value((name, row)))
        }
        _ => None,
    };
    let on_pick = props.select(|selection, picked: Option<Value>| {
        selection.value = picked.map(|(name, row)| {
            (selection.function, selection.step) = (Some(name), None);
            Spot::After(row)
        });
    });
    let is_disabled = settings.switches.iter().any(|switch| switch == "-disable-output");
    let (copied, saved) = (report.clone(), report.clone());
    html! {
        <>
            <div class="tools" hidden={report.output.is_empty()}>
                <span class="grow">
                    {match report.diff.as_ref().map(|diff| (diff.added, diff.removed)) {
                        None if props.is_running() => String::new(),
                        None => "The input is too large for marks. Diff has the changes.".to_owned(),
                        Some((0, 0)) => "The passes changed no line.".to_owned(),
                        Some((added, removed)) => format!("New lines are marked: +{added} −{removed}"),
                    }}
                </span>
                <CopyButton label="Copy" disabled={props.is_running()}
                    text={Callback::from(move |()| copied.output.clone())} />
                {download_button("output.ll", props.is_running(), move || saved.output.clone())}
            </div>
            if is_disabled {
                {empty("-disable-output prints no module. What the passes print is under Remarks.")}
            } else if report.output.is_empty() {
                {empty("No output yet.")}
            }
            <Listing report={report} part={Part::Output} {mark} {on_pick} />
            <Explanation ..props.clone() />
        </>
    }
}
