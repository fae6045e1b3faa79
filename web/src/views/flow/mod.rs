//! The control-flow graph of one function beside its text, with the reasons behind each line.

mod dot;
mod why;

use std::rc::Rc;

use wavepass_api::Report;
use wavepass_api::views::{Finding, Flow, Flows, Line, Question};
use yew::prelude::*;

use super::graph::{Graph, MAX_NODES};
use super::rows::Rows;
use super::{View, ViewProps, frame};
use crate::query::use_answer;
use crate::widgets::{either, empty, function_picker, typed};

pub const VIEW: View = View::new("CFG", |props| html!(<Cfg ..props />));

fn flows(report: &Report) -> Option<&Flows> {
    match &report.finding {
        Some(Finding::Flow(flows)) => Some(flows),
        _ => None,
    }
}

#[component]
fn Cfg(props: &ViewProps) -> Html {
    let (function, step, is_after) = (use_state(|| None), use_state(|| None), use_state(|| true));
    // A step's number means nothing under other arguments.
    let forget_step = step.setter();
    use_effect_with(props.query.clone(), move |_| forget_step.set(None));
    let answer = use_answer(Some(props.ask(Question::Flow((*function).clone(), *step))));
    let forget_step = step.setter();
    let on_function = Callback::from(move |name| {
        function.set(Some(name));
        forget_step.set(None);
    });
    let body = match flows(&answer.report) {
        None => Html::default(),
        Some(flows) if flows.functions.is_empty() => empty("The module defines no function."),
        Some(flows) => html! {
            <>
                <div class="tools">
                    {function_picker(flows.functions.iter(), &flows.function, on_function)}
                    {step_menu(flows, &step)}
                    {either(["Before", "After"], &is_after)}
                    <span>{"* marks what diverges."}</span>
                </div>
                <Picture key={format!("{} {:?} {}", flows.function, *step, *is_after)}
                    report={&answer.report} is_after={*is_after} view={props.clone()} />
            </>
        },
    };
    frame(&[&answer], props, body)
}

fn step_menu(flows: &Flows, step: &UseStateHandle<Option<u32>>) -> Html {
    let setter = step.setter();
    html! {
        <select aria-label="Step" onchange={move |event| setter.set(typed(&event).parse().ok())}>
            <option value="" selected={step.is_none()}>{"All the passes"}</option>
            for (index, pass) in &flows.steps {
                <option value={index.to_string()} selected={**step == Some(*index)}>
                    {format!("{}. {pass}", index + 1)}
                </option>
            }
        </select>
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    report: Rc<Report>,
    is_after: bool,
    view: ViewProps,
}

fn side(report: &Report, is_after: bool) -> Option<&Flow> {
    Some(&flows(report)?.sides[usize::from(is_after)]).filter(|flow| !flow.blocks.is_empty())
}

#[component]
fn Picture(&Props { ref report, is_after, ref view }: &Props) -> Html {
    let wanted = use_state(|| None);
    let Some(flow) = side(report, is_after) else {
        return empty("The passes deleted this function.");
    };
    let selected = wanted.filter(|&line| line < flow.lines.len());
    let block =
        selected.and_then(|line| flow.blocks.iter().rposition(|it| it.lines.0 as usize <= line));
    let on_select = Callback::from(move |line| wanted.set(Some(line)));
    let labels: Vec<u32> = flow.blocks.iter().map(|block| block.lines.0).collect();
    let on_block =
        on_select.reform(move |block: usize| labels.get(block).map_or(0, |&it| it as usize));
    let drawn = report.clone();
    let draw = Callback::from(move |row: usize| {
        side(&drawn, is_after).map(|it| line(&it.lines[row])).unwrap_or_default()
    });
    html! {
        <>
            if flow.blocks.len() > MAX_NODES {
                <p class="summary">
                    {format!("Of {} blocks, the graph shows the {MAX_NODES} nearest to the selection.", flow.blocks.len())}
                </p>
            }
            <Graph dot={dot::write(flow, is_after, block.unwrap_or(0))} selected={block} on_select={on_block} />
            <div class="beside">
                <Rows label="Lines of the function" count={flow.lines.len()} {selected} {draw}
                    on_select={&on_select} />
                <div class="why" data-testid="why" role="status" tabindex="0">
                    if let Some(selected) = selected {
                        {why::view(&flow.lines, selected, &on_select, &view.on_reveal)}
                    } else {
                        <p class="hint">
                            {"Select a line to see why it diverges, why it is flat, and which pass made or removed it."}
                        </p>
                    }
                </div>
            </div>
        </>
    }
}

fn line(line: &Line) -> Html {
    let (mark, class) =
        if line.divergent.is_some() { ("*", "ir-line divergent") } else { (" ", "ir-line") };
    html! { <code {class}>{mark}{line.text.replace('\n', "")}</code> }
}
