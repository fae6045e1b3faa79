//! A timeline of the passes, and what the selected step did.

mod outline;

use std::rc::Rc;

use wavepass_api::views::{Finding, Question, Timeline};
use wavepass_api::{Remark, Report};
use yew::prelude::*;

use self::outline::{Entry, Outline, Sieve, duration};
use super::changes::Changes;
use super::listing::Part;
use super::remarks::remark_row;
use super::rows::{List, Rows};
use super::{Action, View, ViewProps, frame};
use crate::knobs::Knob;
use crate::query::use_answer;
use crate::selection::Selection;
use crate::splitter::{share, splitter};
use crate::widgets::{empty, search_field};

pub const VIEW: View =
    View::new("Pipeline", super::tabs::CAUSE, |props| html!(<Pipeline ..props />));

const USUAL_STEPS_WIDTH: u32 = 33;

fn timeline(report: &Report) -> Option<&Timeline> {
    let Some(Finding::Timeline(timeline)) = &report.finding else { return None };
    Some(timeline)
}

fn remarks(report: &Report) -> &[Remark] {
    match &report.finding {
        Some(Finding::Step(.., remarks)) => remarks,
        _ => &[],
    }
}

#[component]
fn Pipeline(props: &ViewProps) -> Html {
    let answer = use_answer(Some(props.ask(Question::Timeline)));
    let line = Some(props.knobs.text(Knob::LineSearch).trim()).filter(|line| !line.is_empty());
    let search = use_answer(line.map(|line| props.ask(Question::Sightings(line.to_owned()))));
    let sightings = match &search.report.finding {
        Some(Finding::Sightings(sightings)) => Some(sightings.clone()),
        _ => None,
    };
    let sieve = Sieve::new(&props.knobs, &props.filter, sightings);
    let outline = use_memo((answer.report.clone(), sieve.clone()), |(report, sieve)| {
        timeline(report).map(|timeline| Outline::new(timeline, sieve)).unwrap_or_default()
    });
    let timeline = timeline(&answer.report);
    let row = timeline.and_then(|timeline| selected_row(&outline, timeline, props));
    let selected = row.and_then(|row| outline.step_at(row));
    let detail = use_answer(selected.map(|index| props.ask(Question::Step(index))));
    let is_pending = answer.is_pending || detail.is_pending;
    let use_as_input = use_opener(&detail.report, is_pending, &props.on_action);

    let Some(timeline) = timeline.filter(|timeline| !timeline.steps.is_empty()) else {
        let advice = "No pass ran. Add one above, or paste a log from opt -print-after-all.";
        return frame(&[&answer], props, timeline.map(|_| empty(advice)).unwrap_or_default());
    };
    let step = selected.map(|index| timeline.steps[index as usize]);
    let width = share(props.knobs.parsed(Knob::StepsWidth), USUAL_STEPS_WIDTH);
    let body = html! {
        <>
            {tools(props)}
            <div class="columns" style={format!("--left: {width}%")}>
                <div class="view outline">
                    <p class="summary">
                        {format!("{} of {} steps changed the IR.", outline.changes, timeline.steps.len())}
                    </p>
                    if row.is_some() {
                        {steps(&answer.report, &outline, &sieve, row, props)}
                    }
                    {step_remarks(&detail.report, props)}
                </div>
                {splitter("Width of the steps", width, props.set(Knob::StepsWidth))}
                <div class="view">
                    if let Some(step) = step {
                        <Changes view={props.clone()} report={&detail.report} part={Part::Finding} {is_pending}
                            about={about(timeline.name(step.pass), step.microseconds)}
                            if_same="This step changed no line, other than by renumbering.">
                            <button onclick={use_as_input} title="Opens the IR after this step as a new draft">
                                {"Use as input"}
                            </button>
                        </Changes>
                    } else if sieve.sightings.as_ref().is_some_and(Vec::is_empty) {
                        {empty("No step brings that text into a function, or takes it out of one.")}
                    } else {
                        {empty("No step to show. Tick \"Unchanged steps\", search for less, or clear the filters.")}
                    }
                </div>
            </div>
        </>
    };
    frame(&[&answer, &search, &detail], props, body)
}

fn about(pass: &str, microseconds: Option<u32>) -> String {
    let time = microseconds.map(|time| format!(", in {}", duration(time)));
    format!("Lines by {}{}", crate::arguments::pipeline::name(pass), time.unwrap_or_default())
}

fn tools(props: &ViewProps) -> Html {
    let (set_line, rewind) =
        (props.set(Knob::LineSearch), props.select(|selection, ()| selection.set_step(Some(0))));
    let on_line = set_line.reform(move |line| {
        rewind.emit(());
        line
    });
    let text = |knob| props.knobs.text(knob);
    html! {
        <div class="tools">
            {search_field("Filter by pass or function", text(Knob::StepSearch), props.set(Knob::StepSearch))}
            {search_field("Where a line appears or goes", text(Knob::LineSearch), on_line)}
            {props.checkbox("Unchanged steps", Knob::UnchangedSteps)}
        </div>
    }
}

/// That of the selected step or the next one that shows, or else the selected function's first.
fn selected_row(outline: &Outline, timeline: &Timeline, props: &ViewProps) -> Option<usize> {
    let Selection { function, step, .. } = &props.selection;
    let unit = |index: u32| timeline.name(timeline.steps[index as usize].unit);
    match (step, function) {
        (Some(step), _) => {
            outline.find(|index| index >= *step).or(outline.rows.len().checked_sub(1))
        }
        (None, Some(function)) => outline.find(|index| unit(index) == function),
        (None, None) => None,
    }
    .or_else(|| outline.find(|_| true))
}

fn steps(
    report: &Rc<Report>,
    outline: &Rc<Outline>,
    sieve: &Sieve,
    selected: Option<usize>,
    props: &ViewProps,
) -> Html {
    let (drawn, rows, drawn_sieve) = (report.clone(), outline.clone(), sieve.clone());
    let draw = Callback::from(move |row| {
        timeline(&drawn).map(|it| rows.draw(row, it, &drawn_sieve)).unwrap_or_default()
    });
    let picked = report.clone();
    let on_step = props.select(move |selection, index: u32| {
        let unit = timeline(&picked).map(|it| it.name(it.steps[index as usize].unit));
        if let Some(function) = unit.filter(|unit| unit.starts_with('@')) {
            selection.set_function(function.to_owned());
        }
        selection.set_step(Some(index));
    });
    let step = selected.and_then(|row| outline.step_at(row));
    let (old, pin) = (sieve.clone(), on_step.clone());
    // `None` turns a group over.
    let on_group =
        props.set(Knob::OpenGroups).reform(move |(group, is_open): (u32, Option<bool>)| {
            step.into_iter().for_each(|step| pin.emit(step));
            old.with_group(group, is_open.unwrap_or(!old.is_open(group)))
        });
    let group = timeline(report).zip(step).and_then(|(it, step)| it.steps[step as usize].group);
    let on_key = on_group.clone();
    let onkeydown = move |event: KeyboardEvent| {
        let is_open = ["ArrowLeft", "ArrowRight"].iter().position(|&key| key == event.key());
        if let Some((group, is_open)) = group.zip(is_open) {
            on_key.emit((group, Some(is_open == 1)));
        }
    };
    let (rows, headings) = (outline.clone(), outline.clone());
    let on_select = Callback::from(move |row: usize| match rows.rows[row] {
        (Entry::Step(index), _) => on_step.emit(index),
        (Entry::Heading(group), _) => on_group.emit((group, None)),
    });
    let is_heading = Callback::from(move |row| headings.step_at(row).is_none());
    html! {
        <div class="timeline" {onkeydown}>
            <Rows label="Steps" count={outline.rows.len()} {selected} {draw} {on_select} {is_heading} />
        </div>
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
