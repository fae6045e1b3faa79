//! The control-flow graph of one function beside its text, with the reasons behind each line.

mod dot;
mod explanation;
mod picked;
mod why;

use wavepass_api::views::{Flows, Line, Question};
use yew::prelude::*;

pub use self::explanation::Explanation;
use self::picked::{Picked, flows};
use super::graph::{Graph, MAX_NODES};
use super::rows::Rows;
use super::{View, ViewProps, frame};
use crate::knobs::Knob;
use crate::query::{Answer, use_answer};
use crate::selection::Selection;
use crate::widgets::{Menu, either, empty, function_picker, typed};

pub const VIEW: View = View::new("CFG", super::tabs::BEHAVIOUR, |props| html!(<Cfg ..props />));

#[component]
fn Cfg(props: &ViewProps) -> Html {
    let side = ["before", "after"].iter().position(|&it| it == props.knobs.text(Knob::CfgSide));
    let wants_after = side.map(|side| side == 1);
    let function = props.filter.only.clone().or_else(|| props.selection.function.clone());
    let answer = use_answer(Some(props.ask(Question::Flow(function, props.selection.step))));
    let body = match flows(&answer.report) {
        None => Html::default(),
        Some(flows) if flows.functions.is_empty() => empty("The module defines no function."),
        Some(flows) if !props.filter.keeps(&flows.function) => props.filter.nothing_left(),
        Some(flows) => {
            let picked = Picked::find(flows, props, wants_after.unwrap_or(true));
            let is_after = wants_after.or(picked.map(|picked| picked.is_after)).unwrap_or(true);
            let picked = picked.map(|picked| picked.on_side(is_after, flows));
            let on_side = props
                .set(Knob::CfgSide)
                .reform(|is_after| if is_after { "after" } else { "before" }.to_owned());
            let names = flows.functions.iter().filter(|name| props.filter.keeps(name));
            html! {
                <>
                    <div class="tools">
                        {function_picker(names, &flows.function, props.select(Selection::set_function))}
                        {step_menu(flows, props)}
                        {either(["Before", "After"], is_after, on_side)}
                        <span>{"* marks what diverges."}</span>
                    </div>
                    {picture(&answer, flows, is_after, picked, props)}
                </>
            }
        }
    };
    frame(&[&answer], props, body)
}

fn step_menu(flows: &Flows, props: &ViewProps) -> Html {
    // The pipeline may have lost the step, and then the engine shows all the passes.
    let step = props.selection.step.filter(|step| flows.steps.iter().any(|it| it.0 == *step));
    let value = step.map(|step| step.to_string()).unwrap_or_default();
    let mut options = vec![(String::new(), "All the passes".to_owned())];
    let steps = flows.steps.iter();
    options
        .extend(steps.map(|(index, pass)| (index.to_string(), format!("{}. {pass}", index + 1))));
    let onchange = props.select(|selection, event| selection.set_step(typed(&event).parse().ok()));
    html! { <Menu label="Step" {options} {value} {onchange} /> }
}

fn picture(
    Answer { report, is_pending, .. }: &Answer,
    shown: &Flows,
    is_after: bool,
    picked: Option<Picked>,
    props: &ViewProps,
) -> Html {
    let side = usize::from(is_after);
    let flow = &shown.sides[side];
    if flow.blocks.is_empty() {
        return empty("The passes deleted this function.");
    }
    let selected = picked.filter(|picked| picked.is_after == is_after).map(|picked| picked.line);
    let block =
        selected.and_then(|line| flow.blocks.iter().rposition(|it| it.lines.0 as usize <= line));
    let (chosen, view) = (report.clone(), props.clone());
    let on_select = Callback::from(move |line| {
        if let Some(flows) = flows(&chosen) {
            Picked { is_after, line }.select(flows, &view).emit(());
        }
    });
    let labels: Vec<u32> = flow.blocks.iter().map(|block| block.lines.0).collect();
    let on_block =
        on_select.reform(move |block: usize| labels.get(block).map_or(0, |&it| it as usize));
    let (drawn, view) = (report.clone(), props.clone());
    let draw = Callback::from(move |row: usize| {
        flows(&drawn).map(|it| line(&it.sides[side].lines[row], &view)).unwrap_or_default()
    });
    html! {
        <>
            if flow.blocks.len() > MAX_NODES {
                <p class="summary">
                    {format!("Of {} blocks, the graph shows the {MAX_NODES} nearest to the selection.", flow.blocks.len())}
                </p>
            }
            <Graph dot={dot::write(flow, is_after, block.unwrap_or(0), &props.filter)}
                selected={block} is_pending={*is_pending} on_select={on_block} />
            <div class="beside">
                <Rows label="Lines of the function" count={flow.lines.len()} {selected} {draw} {on_select} />
                {why::frame(picked.map(|it| why::view(shown, it, props)), "Select a line, here or in the input,")}
            </div>
        </>
    }
}

fn line(line: &Line, props: &ViewProps) -> Html {
    let (mark, class) =
        if line.divergent.is_some() { ("*", "ir-line divergent") } else { (" ", "ir-line") };
    html! { <code {class}>{mark}{props.filter.line(&line.text.replace('\n', ""))}</code> }
}
