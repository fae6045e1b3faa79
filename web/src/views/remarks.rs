//! What `opt` writes to standard error: remarks, printed analyses and dumps.

use wavepass_api::{Remark, RemarkKind};
use yew::prelude::*;

use super::filters::DEBUG_INFO;
use super::listing::{Listing, Part};
use super::rows::List;
use super::{View, ViewProps};
use crate::names;
use crate::widgets::{download_button, empty, line_link};

pub const VIEW: View = View {
    ask: |extras, _| extras.all_remarks = true,
    count: |report| report.remarks.len() + report.printouts.len(),
    ..View::new("Remarks", super::tabs::RESULT, |props| html!(<Remarks ..props />))
};

#[component]
fn Remarks(props: &ViewProps) -> Html {
    let ViewProps { report, filter, .. } = props;
    if report.remarks.is_empty() && report.printouts.is_empty() {
        let advice = "These passes made no remarks. Add kernel-info to see what each kernel uses.";
        return empty(if props.is_running() { "" } else { advice });
    }
    // Each is a remark, and whether the row is the heading above it.
    let (mut rows, mut function) = (Vec::new(), None);
    let kept = report.remarks.iter().enumerate().filter(|(_, it)| filter.keeps(&it.function));
    for (index, remark) in kept {
        if function.replace(&remark.function) != Some(&remark.function) {
            rows.push((index, true));
        }
        rows.push((index, false));
    }
    let (count, view, saved) = (rows.len(), props.clone(), report.clone());
    let draw = Callback::from(move |row: usize| match rows[row] {
        (index, true) => {
            html!(<h3>{names::view(&format!("@{}", view.report.remarks[index].function))}</h3>)
        }
        (index, false) => remark_row(&view.report.remarks[index], &view),
    });
    let download = download_button("remarks.txt", props.is_running(), move || {
        let remarks: String = saved.remarks.iter().map(|remark| format!("{remark}\n")).collect();
        Part::Printouts.text(&saved).into_owned() + &remarks
    });
    html! {
        <>
            <div class="tools">{download}</div>
            <div class="view remarks" data-testid="remarks">
                if count > 0 {
                    <List label="Remarks" {count} {draw} />
                } else if report.printouts.is_empty() {
                    {filter.nothing_left()}
                }
                if !report.printouts.is_empty() {
                    <Listing {report} part={Part::Printouts} />
                }
            </div>
        </>
    }
}

pub fn remark_row(remark: &Remark, props: &ViewProps) -> Html {
    let kind = match remark.kind {
        RemarkKind::Missed => " (missed)",
        RemarkKind::Analysis => " (analysis)",
        _ => "",
    };
    let location = remark.debug_location.clone().filter(|_| !props.filter.hides(DEBUG_INFO));
    html! {
        <>
            <span class="source">{format!("{}{kind}", remark.pass)}</span>
            <span class="message">{&remark.message}</span>
            <span class="source">{location}</span>
            {line_link(remark.span.as_ref(), &props.on_reveal)}
        </>
    }
}
