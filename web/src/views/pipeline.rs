//! A timeline of the passes, and what the selected step did.

use std::rc::Rc;

use wavepass_api::views::{Finding, Question, Step};
use wavepass_api::{Remark, Report};
use yew::prelude::*;

use super::changes::Changes;
use super::listing::Part;
use super::remarks::remark_row;
use super::rows::{List, Rows};
use super::{Action, View, ViewProps, frame};
use crate::query::use_answer;
use crate::selection::Selection;
use crate::widgets::{checkbox, empty, search_field};

pub const VIEW: View = View::new("Pipeline", |props| html!(<Pipeline ..props />));

const MODULE: &str = "[module]";

fn steps(report: &Report) -> &[Step] {
    match &report.finding {
        Some(Finding::Timeline(steps)) => steps,
        _ => &[],
    }
}

fn remarks(report: &Report) -> &[Remark] {
    match &report.finding {
        Some(Finding::Step(.., remarks)) => remarks,
        _ => &[],
    }
}

#[component]
fn Pipeline(props: &ViewProps) -> Html {
    let (search, shows_all) = (use_state(String::new), use_state(|| false));
    let timeline = use_answer(Some(props.ask(Question::Timeline)));
    let all = steps(&timeline.report);
    let is_shown = |step: &Step| {
        (*shows_all || step.changed)
            && (step.unit == MODULE || props.filter.keeps(&step.unit))
            && (search.is_empty() || matches(step, &search))
    };
    let shown: Rc<[usize]> = (0..all.len()).filter(|&index| is_shown(&all[index])).collect();
    let Selection { function, step, .. } = &props.selection;
    let of_function = || shown.iter().copied().find(|&it| Some(&all[it].unit) == function.as_ref());
    let wanted = step.map(|step| step as usize).or_else(of_function).unwrap_or(0);
    let row =
        shown.len().checked_sub(1).map(|last| shown.partition_point(|it| it < &wanted).min(last));
    let selected = row.map(|row| shown[row]);
    let detail = use_answer(selected.map(|index| props.ask(Question::Step(index as u32))));
    let is_pending = timeline.is_pending || detail.is_pending;
    let use_as_input = use_opener(&detail.report, is_pending, &props.on_action);

    let (report, rows, picked) = (timeline.report.clone(), shown.clone(), shown.clone());
    let draw = Callback::from(move |row: usize| step_row(rows[row], &steps(&report)[rows[row]]));
    let report = timeline.report.clone();
    let on_select = props.select(move |selection, row: usize| {
        let unit = &steps(&report)[picked[row]].unit;
        if unit.starts_with('@') {
            selection.set_function(unit.clone());
        }
        selection.set_step(Some(picked[row] as u32));
    });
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
                <Changes report={&detail.report} part={Part::Finding} {is_pending}
                    about={format!("Lines by {}", all[index].pass)}
                    if_same="This step changed no line, other than by renumbering.">
                    <button onclick={use_as_input} title="Opens the IR after this step as a new draft">
                        {"Use as input"}
                    </button>
                </Changes>
                {step_remarks(&detail.report, props)}
            } else {
                {empty("No step to show. Tick \"Unchanged steps\", search for less, or clear the filters.")}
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

/// The remarks of instcombine and instsimplify name the rule that changed each instruction.
fn step_remarks(report: &Rc<Report>, props: &ViewProps) -> Html {
    let (count, is_rules) = match remarks(report) {
        [] => return Html::default(),
        all @ [first, ..] => (all.len(), matches!(&*first.pass, "instcombine" | "instsimplify")),
    };
    let label = if is_rules { "Rules that changed an instruction" } else { "Remarks of this step" };
    let (report, view) = (report.clone(), props.clone());
    let draw = Callback::from(move |row: usize| remark_row(&remarks(&report)[row], &view));
    html! { <div class="below"><h3>{label}</h3><List {label} {count} {draw} /></div> }
}

/// A callback that opens the IR after the selected step, as soon as that is known.
#[hook]
fn use_opener(
    detail: &Rc<Report>,
    is_pending: bool,
    on_action: &Callback<Action>,
) -> Callback<MouseEvent> {
    let is_wanted = use_state(|| false);
    let (detail, on_action, wish) = (detail.clone(), on_action.clone(), is_wanted.setter());
    use_effect_with(*is_wanted && !is_pending, move |&is_due| {
        if is_due {
            wish.set(false);
            if let Some(Finding::Step(_, ir, _)) = &detail.finding {
                on_action.emit(Action::Open(ir.as_str().into()));
            }
        }
    });
    Callback::from(move |_| is_wanted.set(true))
}
