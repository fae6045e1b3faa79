//! One wave of a run: its lanes as columns, and each instruction that it ran as a row.

mod check;
mod launch;
mod rows;

use std::rc::Rc;

use wavepass_api::views::{Finding, Focus, Lanes, LanesQuestion, PAGE_OF_ROWS, Question, Stage};
use wavepass_api::{Report, Site, Verdict, shell_line};
use yew::prelude::*;

use self::launch::Launch;
use super::rows::Rows;
use super::{Action, View, ViewProps};
use crate::knobs::Knob;
use crate::problems;
use crate::query::use_answer;
use crate::widgets::{Menu, either, empty, typed};

pub const VIEW: View = View::new("Lanes", super::tabs::BEHAVIOUR, |props| html!(<Wave ..props />));

/// Where the user has gone. Until they do, the view is where the run stops, or else at its start.
#[derive(Clone, Copy, PartialEq)]
struct Cursor {
    group: u32,
    wave: u32,
    row: u32,
    lane: Option<u32>,
}

impl From<&Site> for Cursor {
    fn from(site: &Site) -> Self {
        Self { group: site.group, wave: site.wave, row: site.row, lane: Some(site.lane) }
    }
}

impl Cursor {
    /// As [`Knob::LanesCursor`] holds it.
    fn write(cursor: Option<Self>) -> String {
        let Some(Self { group, wave, row, lane }) = cursor else { return String::new() };
        let lane = lane.map(|lane| format!(".{lane}")).unwrap_or_default();
        format!("{group}.{wave}.{row}{lane}")
    }

    fn read(text: &str) -> Option<Self> {
        let mut numbers = text.split('.').map(|number| number.parse().ok());
        let mut next = || numbers.next().flatten();
        Some(Self { group: next()?, wave: next()?, row: next()?, lane: next() })
    }

    fn setter(props: &ViewProps) -> Callback<Option<Self>> {
        props.set(Knob::LanesCursor).reform(Self::write)
    }

    fn focus(self) -> Focus {
        Focus { group: self.group, wave: self.wave, page: self.row / PAGE_OF_ROWS }
    }

    /// The nearest place in what the engine has sent.
    fn within(wanted: Option<Self>, lanes: &Lanes) -> Self {
        let Focus { group, wave, page } = lanes.focus;
        let at_stop = lanes.stop.as_ref().map(Self::from);
        let here = [wanted, at_stop].into_iter().flatten().find(|it| it.focus() == lanes.focus);
        let here = here.unwrap_or(Self { group, wave, row: page * PAGE_OF_ROWS, lane: None });
        Self { row: here.row.min(lanes.length.saturating_sub(1)), ..here }
    }
}

fn lanes_of(report: &Report) -> Option<&Lanes> {
    let Some(Finding::Lanes(lanes)) = &report.finding else { return None };
    Some(lanes)
}

#[component]
fn Wave(props: &ViewProps) -> Html {
    let wanted = Cursor::read(props.knobs.text(Knob::LanesCursor));
    let stage = match (props.knobs.is_on(Knob::LanesBefore), props.selection.step) {
        (true, _) => Stage::Input,
        (_, step) => step.map_or(Stage::Output, Stage::AfterStep),
    };
    let mut launch = Launch::read(&props.selection.launch);
    if props.settings.processor.is_some()
        || props.settings.features.iter().any(|it| it.contains("wavefrontsize"))
    {
        launch = launch.without_wave_size();
    }
    let question =
        LanesQuestion { launch: launch.words(), stage, focus: wanted.map(Cursor::focus) };
    let answer = use_answer(Some(props.ask(Question::Lanes(question))));

    let (selection, set_side, set_cursor) =
        (props.selection.clone(), props.switch(Knob::LanesBefore), Cursor::setter(props));
    let check = check::use_check(
        &props.query,
        props.on_action.reform(move |fault: Verdict| {
            let (mut selection, site) = (selection.clone(), fault.site.as_ref());
            selection.set_function(fault.function);
            selection.set_step(fault.step);
            selection.launch = shell_line(&fault.launch);
            set_side.emit(site.is_some_and(|it| !it.is_after));
            set_cursor.emit(site.map(Cursor::from));
            Action::SelectAt(selection, site.and_then(|it| Some(it.span.as_ref()?.start)))
        }),
    );

    let body = lanes_of(&answer.report).map(|lanes| {
        if lanes.functions.is_empty() {
            return empty("The module defines no function to run.");
        }
        let set_cursor = Cursor::setter(props);
        let on_launch = props.select(move |selection, launch: Launch| {
            selection.launch = launch.line();
            set_cursor.emit(None);
        });
        // While another wave is on its way, a step counts from where the user has asked to be.
        let shown = Cursor::within(wanted, lanes);
        let cursor = wanted.filter(|_| answer.is_pending).unwrap_or(shown);
        let on_move = mover(&answer.report, props);
        html! {
            <>
                <div class="tools">
                    {sides(lanes, props)}
                    {navigation(lanes, cursor, &on_move)}
                    {check.button}
                </div>
                {launch::fields(&launch, lanes, &on_launch)}
                {check.findings}
                {problems::all(lanes.problems.iter(), Some(&props.on_reveal))}
                {table(&answer.report, lanes, shown, &on_move)}
            </>
        }
    });
    html! {
        <div class="view lanes" aria-busy={(answer.is_pending || check.is_pending).to_string()}>
            {body}
            if !answer.report.succeeded() {
                {problems::of_view(&answer.report, Some(&props.on_reveal))}
            }
        </div>
    }
}

/// Moves the cursor, and the editor's with it.
fn mover(report: &Rc<Report>, props: &ViewProps) -> Callback<Cursor> {
    let (report, set_cursor, selection) =
        (report.clone(), Cursor::setter(props), props.selection.clone());
    props.on_action.reform(move |cursor: Cursor| {
        set_cursor.emit(Some(cursor));
        let lanes = lanes_of(&report).filter(|lanes| lanes.focus == cursor.focus());
        let row = lanes.and_then(|lanes| lanes.rows.get((cursor.row % PAGE_OF_ROWS) as usize));
        Action::SelectAt(selection.clone(), row.and_then(|row| row.position))
    })
}

fn sides(lanes: &Lanes, props: &ViewProps) -> Html {
    let (set_side, set_cursor) = (props.switch(Knob::LanesBefore), Cursor::setter(props));
    let on_side = Callback::from(move |is_after: bool| {
        set_side.emit(!is_after);
        set_cursor.emit(None);
    });
    let step = props.selection.step.zip(lanes.pass.as_ref());
    html! {
        <>
            {either(["Before", "After"], !props.knobs.is_on(Knob::LanesBefore), on_side)}
            if let Some((step, pass)) = step {
                <button title="Show the run after all the passes" onclick={props.select(|selection, _| selection.set_step(None))}>
                    {format!("{}. {pass} ×", step + 1)}
                </button>
            }
        </>
    }
}

fn navigation(lanes: &Lanes, cursor: Cursor, on_move: &Callback<Cursor>) -> Html {
    if lanes.length == 0 && lanes.stop.is_none() {
        return Html::default();
    }
    let start = Cursor { row: 0, lane: None, ..cursor };
    let waves: Vec<_> =
        (0..lanes.waves).map(|wave| (wave.to_string(), format!("Wave {wave}"))).collect();
    let on_wave = on_move
        .reform(move |event: Event| Cursor { wave: typed(&event).parse().unwrap_or(0), ..start });
    let last_group = lanes.groups - 1;
    let on_group = on_move.reform(move |event: InputEvent| Cursor {
        group: typed(&event).parse().unwrap_or(0).min(last_group),
        ..start
    });
    let last = lanes.length.saturating_sub(1);
    let step = |label: &'static str, sign: &'static str, row: u32| {
        html! {
            <button aria-label={label} title={label} aria-disabled={(row == cursor.row).to_string()}
                onclick={on_move.reform(move |_| Cursor { row, ..cursor })}>{sign}</button>
        }
    };
    html! {
        <>
            if lanes.groups > 1 {
                <label class="field">
                    <span>{"Group"}</span>
                    <input type="number" min="0" max={last_group.to_string()} value={cursor.group.to_string()} oninput={on_group} />
                </label>
            }
            if lanes.waves > 1 {
                <Menu label="Wave" options={waves} value={cursor.wave.to_string()} onchange={on_wave} />
            }
            <span class="stepper">
                if lanes.length > PAGE_OF_ROWS {
                    {step("Back a thousand steps", "«", cursor.row.saturating_sub(PAGE_OF_ROWS))}
                }
                {step("Step back", "‹", cursor.row.saturating_sub(1))}
                {step("Step forwards", "›", (cursor.row + 1).min(last))}
                if lanes.length > PAGE_OF_ROWS {
                    {step("On a thousand steps", "»", (cursor.row + PAGE_OF_ROWS).min(last))}
                }
            </span>
            <span class="place" data-testid="step">{format!("{} of {}", (cursor.row + 1).min(lanes.length), lanes.length)}</span>
        </>
    }
}

fn table(report: &Rc<Report>, lanes: &Lanes, cursor: Cursor, on_move: &Callback<Cursor>) -> Html {
    let (first, selected) = (lanes.focus.page * PAGE_OF_ROWS, (cursor.row % PAGE_OF_ROWS) as usize);
    let Some(row) = lanes.rows.get(selected) else {
        return if lanes.stop.is_some() {
            empty("The run stopped before this wave began.")
        } else {
            Html::default()
        };
    };
    let report = report.clone();
    let draw = Callback::from(move |index: usize| {
        let row = |lanes: &Lanes| rows::row(&lanes.rows[index], lanes.width, cursor.lane);
        lanes_of(&report).map(row).unwrap_or_default()
    });
    let on_select =
        on_move.reform(move |index: usize| Cursor { row: first + index as u32, ..cursor });
    let on_mark = on_move.reform(move |lane| Cursor {
        lane: Some(lane).filter(|_| cursor.lane != Some(lane)),
        ..cursor
    });
    html! {
        <>
            <div class="wave" style={format!("--lanes: {}", lanes.width)}>
                {rows::ruler(lanes.width)}
                <Rows label="Instructions" count={lanes.rows.len()} selected={Some(selected)} {draw} {on_select} />
            </div>
            <div class="below">
                {rows::values(lanes, row, cursor.lane, &on_mark)}
                {rows::buffers(lanes)}
            </div>
        </>
    }
}
