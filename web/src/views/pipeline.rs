//! A timeline of the passes, and what the selected step did.

use std::rc::Rc;

use wavepass_api::Report;
use wavepass_api::views::{Finding, Question, Step};
use yew::prelude::*;

use super::changes::Changes;
use super::listing::Part;
use super::rows::Rows;
use super::{Action, View, ViewProps, frame};
use crate::query::use_answer;
use crate::widgets::{checkbox, empty, search_field};

pub const VIEW: View = View::new("Pipeline", |props| html!(<Pipeline ..props />));

fn steps(report: &Report) -> &[Step] {
    match &report.finding {
        Some(Finding::Timeline(steps)) => steps,
        _ => &[],
    }
}

#[component]
fn Pipeline(props: &ViewProps) -> Html {
    let (search, shows_all) = (use_state(String::new), use_state(|| false));
    let wanted = props.selection.step.unwrap_or(0) as usize;
    let timeline = use_answer(Some(props.ask(Question::Timeline)));
    let all = steps(&timeline.report);
    let shown: Rc<[usize]> = (0..all.len())
        .filter(|&index| (*shows_all || all[index].changed) && matches(&all[index], &search))
        .collect();
    let row =
        shown.len().checked_sub(1).map(|last| shown.partition_point(|it| it < &wanted).min(last));
    let selected = row.map(|row| shown[row]);
    let detail = use_answer(selected.map(|index| props.ask(Question::Step(index as u32))));

    let (report, rows, picked) = (timeline.report.clone(), shown.clone(), shown.clone());
    let draw = Callback::from(move |row: usize| step_row(rows[row], &steps(&report)[rows[row]]));
    let on_select = props.select(move |it, row: usize| it.step = Some(picked[row] as u32));
    let changed = all.iter().filter(|step| step.changed).count();
    let set_shows_all = shows_all.setter();
    let body = html! {
        if !all.is_empty() {
            <div class="tools">
                {search_field("Find a pass or a function", &search)}
                {checkbox("Unchanged steps", *shows_all, Callback::from(move |on| set_shows_all.set(on)))}
                <span>{format!("{changed} of {} steps changed the IR.", all.len())}</span>
            </div>
            if let Some(index) = selected {
                <div class="timeline">
                    <Rows label="Steps" count={shown.len()} selected={row} {draw} {on_select} />
                </div>
                {step_changes(&all[index], &detail.report, &props.on_action)}
            } else {
                {empty("No step to show. Tick \"Unchanged steps\", or search for less.")}
            }
        } else if timeline.report.finding.is_some() {
            {empty("No pass ran. Add one above, or paste a log from opt -print-after-all.")}
        }
    };
    frame(&[&timeline, &detail], props, body)
}

fn matches(step: &Step, search: &str) -> bool {
    let text = format!("{} {}", step.pass, step.unit).to_lowercase();
    search.to_lowercase().split_whitespace().all(|word| text.contains(word))
}

fn step_row(index: usize, step: &Step) -> Html {
    let effect = match step.growth {
        _ if !step.changed => "no change".to_owned(),
        None => "first dump".to_owned(),
        Some(0) => "same size".to_owned(),
        Some(growth @ (1 | -1)) => format!("{growth:+} instruction"),
        Some(growth) => format!("{growth:+} instructions"),
    };
    // Browsers round their clocks to a tenth of a millisecond.
    let time = step.microseconds.map(|time| match (time + 50) / 100 {
        0 => "<0.1 ms".to_owned(),
        tenths => format!("{}.{} ms", tenths / 10, tenths % 10),
    });
    html! {
        <>
            <span class="number">{index + 1}</span>{" "}
            <code class={classes!(step.changed.then_some("strong"))}>{&step.pass}</code>{" "}
            <code>{&step.unit}</code>{" "}
            <span class="effect">{effect}</span>{" "}
            <span class="time">{time}</span>
        </>
    }
}

fn step_changes(step: &Step, report: &Rc<Report>, on_action: &Callback<Action>) -> Html {
    let (after, on_action) = (report.clone(), on_action.clone());
    let onclick = move |_| {
        if let Some(Finding::Step(_, ir)) = &after.finding {
            on_action.emit(Action::Open(ir.as_str().into()));
        }
    };
    html! {
        <Changes {report} part={Part::Finding} about={format!("Lines by {}", step.pass)}
            if_same="This step changed no line, other than by renumbering.">
            <button {onclick} title="Opens the IR after this step as a new draft">{"Use as input"}</button>
        </Changes>
    }
}
