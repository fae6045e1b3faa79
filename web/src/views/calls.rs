//! Who calls whom, with what the passes removed and added.

use std::fmt::Write;
use std::rc::Rc;

use wavepass_api::Report;
use wavepass_api::views::{Call, Caller, Finding, Question};
use yew::prelude::*;

use super::filters::DECLARATIONS;
use super::graph::{ADDED, FADED, Graph, MAX_NODES, PREAMBLE, label, neighbourhood};
use super::rows::List;
use super::{Action, Filter, View, ViewProps, frame};
use crate::names;
use crate::query::use_answer;
use crate::widgets::{empty, function_picker, position_link};

pub const VIEW: View =
    View::new("Call graph", super::tabs::BEHAVIOUR, |props| html!(<Calls ..props />));

#[component]
fn Calls(props: &ViewProps) -> Html {
    let answer = use_answer(Some(props.ask(Question::Calls)));
    let nodes = use_memo((answer.report.clone(), props.filter.clone()), |(report, filter)| {
        filtered(report, filter)
    });
    let body = match &answer.report.finding {
        None => Html::default(),
        Some(Finding::Calls(all)) if all.is_empty() => empty("The module has no function."),
        _ if nodes.is_empty() => props.filter.nothing_left(),
        _ => picture(&nodes, answer.is_pending, props),
    };
    frame(&[&answer], props, body)
}

/// With only one function to show, its callers and its callees stay too.
fn filtered(report: &Report, filter: &Filter) -> Vec<Caller> {
    let Some(Finding::Calls(all)) = &report.finding else { return Vec::new() };
    let is_chosen = |id: usize| filter.keeps(&all[id].name);
    let mut is_near: Vec<bool> = (0..all.len()).map(is_chosen).collect();
    for (from, to) in edges(all).filter(|&(from, to)| is_chosen(from) || is_chosen(to)) {
        (is_near[from], is_near[to]) = (true, true);
    }
    let (mut kept, mut new_ids) = (Vec::new(), Vec::new());
    for (node, is_near) in all.iter().zip(is_near) {
        let is_kept = is_near && (node.is_defined || !filter.hides(DECLARATIONS));
        new_ids.push(is_kept.then_some(kept.len() as u32));
        kept.extend(is_kept.then(|| node.clone()));
    }
    for node in &mut kept {
        node.calls.retain_mut(|call| {
            let Some(old) = call.callee else { return true };
            call.callee = new_ids[old as usize];
            call.callee.is_some()
        });
    }
    kept
}

fn edges(nodes: &[Caller]) -> impl Iterator<Item = (usize, usize)> {
    nodes.iter().enumerate().flat_map(|(from, node)| {
        node.calls.iter().filter_map(move |call| Some((from, call.callee? as usize)))
    })
}

fn picture(nodes: &Rc<Vec<Caller>>, is_pending: bool, props: &ViewProps) -> Html {
    let named = |name: &Option<String>| nodes.iter().position(|it| Some(&it.name) == name.as_ref());
    let selected = named(&props.selection.function).or_else(|| named(&props.filter.only));
    let selected = selected.or_else(|| nodes.iter().position(|it| it.is_kernel)).unwrap_or(0);
    let (by_id, by_name, old) = (nodes.clone(), nodes.clone(), props.selection.clone());
    let on_select = props.on_action.reform(move |id: usize| {
        let (mut selection, node) = (old.clone(), by_id.get(id));
        node.into_iter().for_each(|node| selection.set_function(node.name.clone()));
        Action::SelectAt(selection, node.and_then(|node| node.position))
    });
    let on_name = on_select
        .reform(move |name| by_name.iter().position(|it| it.name == name).unwrap_or(selected));
    html! {
        <>
            <div class="tools">
                {function_picker(nodes.iter().map(|node| &node.name), &nodes[selected].name, on_name)}
                if nodes.len() > MAX_NODES {
                    <span>{format!("Of {} functions, the graph shows at most the {MAX_NODES} nearest to this one.", nodes.len())}</span>
                }
            </div>
            <Graph dot={dot(nodes, selected)} selected={Some(selected)} {is_pending} on_select={&on_select} />
            {in_words(nodes, selected, &on_select, props)}
        </>
    }
}

fn node_notes(node: &Caller) -> String {
    let notes = [
        (node.is_kernel, "kernel"),
        (!node.is_defined, "declared"),
        (!node.is_in[0], "added"),
        (!node.is_in[1], "deleted"),
    ];
    joined(&notes)
}

fn call_notes(call: &Call) -> String {
    joined(&[
        (call.is_listed, "!callees"),
        (!call.is_in[0], "added"),
        (!call.is_in[1], "inlined or removed"),
    ])
}

fn joined(notes: &[(bool, &str)]) -> String {
    let notes: Vec<&str> = notes.iter().filter(|note| note.0).map(|note| note.1).collect();
    if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) }
}

fn colour(is_in: [bool; 2]) -> String {
    let colour = match is_in {
        [true, true] => return String::new(),
        [false, _] => ADDED,
        [_, false] => FADED,
    };
    format!(", color=\"{colour}\", fontcolor=\"{colour}\"")
}

fn dot(nodes: &[Caller], centre: usize) -> String {
    let is_drawn = neighbourhood(nodes.len(), edges(nodes), centre);
    let mut dot = format!("{PREAMBLE}  rankdir=LR\n");
    let mut has_unknown = false;
    for (id, node) in nodes.iter().enumerate().filter(|(id, _)| is_drawn[*id]) {
        let shape = if node.is_kernel { "peripheries=2" } else { "style=rounded" };
        let (name, notes, tone) =
            (label(&names::readable(&node.name)), node_notes(node), colour(node.is_in));
        _ = writeln!(dot, "  n{id} [id=n{id}, {shape}{tone}, label=<{name}{notes}>]");
        for call in node.calls.iter().filter(|it| it.callee.is_none_or(|to| is_drawn[to as usize]))
        {
            has_unknown |= call.callee.is_none();
            let (to, style) = match call.callee {
                Some(to) => (format!("n{to}"), if call.is_listed { "dashed" } else { "solid" }),
                None => ("unknown".to_owned(), "dotted"),
            };
            let (notes, tone) = (call_notes(call), colour(call.is_in));
            _ = writeln!(dot, "  n{id} -> {to} [style={style}{tone}, label=\"{notes}\"]");
        }
    }
    if has_unknown {
        dot += "  unknown [style=dotted, label=\"unknown target\"]\n";
    }
    dot + "}\n"
}

fn in_words(
    nodes: &Rc<Vec<Caller>>,
    selected: usize,
    on_select: &Callback<usize>,
    props: &ViewProps,
) -> Html {
    let node = &nodes[selected];
    let callees = node.calls.iter().map(|it| (it.callee.map(|id| id as usize), call_notes(it)));
    let callers = nodes.iter().enumerate().flat_map(|(id, caller)| {
        let calls = caller.calls.iter().filter(|call| call.callee == Some(selected as u32));
        calls.map(move |call| (Some(id), call_notes(call)))
    });
    let list = |label: &'static str, calls: Vec<(Option<usize>, String)>| {
        let (count, nodes, on_select) = (calls.len(), nodes.clone(), on_select.clone());
        let draw = Callback::from(move |row: usize| match &calls[row] {
            &(Some(id), ref notes) => html! {
                <span class="message">
                    <button class="link" onclick={on_select.reform(move |_| id)}><code>{names::view(&nodes[id].name)}</code></button>
                    {notes}
                </span>
            },
            (None, notes) => html!({ format!("an unknown target{notes}") }),
        });
        html! { <div><h3>{format!("{label}: {count}")}</h3><List {label} {count} {draw} /></div> }
    };
    html! {
        <div class="below" data-testid="calls">
            <p><code>{position_link(&node.name, node.position, &props.on_reveal)}</code>{node_notes(node)}</p>
            <div class="sides">{list("Calls", callees.collect())}{list("Called by", callers.collect())}</div>
        </div>
    }
}
