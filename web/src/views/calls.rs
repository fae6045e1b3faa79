//! Who calls whom, with what the passes removed and added.

use std::fmt::Write;

use wavepass_api::views::{Call, Caller, Finding, Question};
use yew::prelude::*;

use super::graph::{ADDED, FADED, Graph, MAX_NODES, PREAMBLE, label, neighbourhood};
use super::{View, ViewProps, frame};
use crate::query::use_answer;
use crate::widgets::{empty, function_picker, position_link};

pub const VIEW: View = View::new("Call graph", |props| html!(<Calls ..props />));

#[component]
fn Calls(props: &ViewProps) -> Html {
    let wanted = props.selection.function.as_ref();
    let answer = use_answer(Some(props.ask(Question::Calls)));
    let body = match &answer.report.finding {
        Some(Finding::Calls(nodes)) if nodes.is_empty() => empty("The module has no function."),
        Some(Finding::Calls(nodes)) => {
            let named = nodes.iter().position(|node| Some(&node.name) == wanted);
            let selected = named.or_else(|| nodes.iter().position(|it| it.is_kernel)).unwrap_or(0);
            let on_name = props.select(|it, name| it.function = Some(name));
            let names: Vec<String> = nodes.iter().map(|node| node.name.clone()).collect();
            let picker = function_picker(names.iter(), &names[selected], on_name.clone());
            let on_select =
                on_name.reform(move |id: usize| names.get(id).cloned().unwrap_or_default());
            html! {
                <>
                    <div class="tools">
                        {picker}
                        if nodes.len() > MAX_NODES {
                            <span>{format!("Of {} functions, the graph shows at most the {MAX_NODES} nearest to this one.", nodes.len())}</span>
                        }
                    </div>
                    <Graph dot={dot(nodes, selected)} selected={Some(selected)} on_select={&on_select} />
                    {in_words(nodes, selected, &on_select, props)}
                </>
            }
        }
        _ => Html::default(),
    };
    frame(&[&answer], props, body)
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
    let edges = nodes.iter().enumerate().flat_map(|(from, node)| {
        node.calls.iter().filter_map(move |call| Some((from, call.callee? as usize)))
    });
    let is_drawn = neighbourhood(nodes.len(), edges, centre);
    let mut dot = format!("{PREAMBLE}  rankdir=LR\n");
    let mut has_unknown = false;
    for (id, node) in nodes.iter().enumerate().filter(|(id, _)| is_drawn[*id]) {
        let shape = if node.is_kernel { "peripheries=2" } else { "style=rounded" };
        let (name, notes, tone) = (label(&node.name), node_notes(node), colour(node.is_in));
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
    nodes: &[Caller],
    selected: usize,
    on_select: &Callback<usize>,
    props: &ViewProps,
) -> Html {
    let entry = |id: Option<usize>, call: &Call| {
        html! {
            <li>
                if let Some(id) = id {
                    <button class="link" onclick={on_select.reform(move |_| id)}><code>{&nodes[id].name}</code></button>
                } else {
                    {"an unknown target"}
                }
                {call_notes(call)}
            </li>
        }
    };
    let node = &nodes[selected];
    let callees = node.calls.iter().map(|call| (call.callee.map(|id| id as usize), call));
    let callers = nodes.iter().enumerate().flat_map(|(id, caller)| {
        let calls = caller.calls.iter().filter(|call| call.callee == Some(selected as u32));
        calls.map(move |call| (Some(id), call))
    });
    let list = |heading: &'static str, calls: Vec<(Option<usize>, &Call)>| {
        html! {
            <>
                <h3>{format!("{heading}: {}", calls.len())}</h3>
                <ul class="inline" aria-label={heading}>
                    {for calls.iter().take(MAX_NODES).map(|&(id, call)| entry(id, call))}
                    if calls.len() > MAX_NODES { <li>{"and more"}</li> }
                </ul>
            </>
        }
    };
    html! {
        <div class="why" data-testid="calls" tabindex="0">
            <p><code>{position_link(&node.name, node.position, &props.on_reveal)}</code>{node_notes(node)}</p>
            {list("Calls", callees.collect())}
            {list("Called by", callers.collect())}
        </div>
    }
}
