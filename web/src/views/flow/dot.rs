//! A function's blocks, for Graphviz.

use std::collections::BTreeMap;
use std::fmt::Write;

use wavepass_api::views::{Flow, FlowBlock, Line};

use crate::views::Filter;
use crate::views::graph::{ADDED, FADED, MARKED, PREAMBLE, label, neighbourhood};

/// A longer block shows its start and its terminator.
const MAX_LINES: usize = 12;

pub fn write(flow: &Flow, is_after: bool, centre: usize, filter: &Filter) -> String {
    let blocks = || flow.blocks.iter().enumerate();
    let edges =
        blocks().flat_map(|(from, it)| it.successors.iter().map(move |&to| (from, to as usize)));
    let is_drawn = neighbourhood(flow.blocks.len(), edges, centre);
    let mut dot = PREAMBLE.to_owned();
    for (id, block) in blocks().filter(|(id, _)| is_drawn[*id]) {
        let lines = &flow.lines[block.lines.0 as usize..block.lines.1 as usize];
        let style = match (block.is_on_both_sides, is_after) {
            (true, _) => String::new(),
            (false, true) => format!(", penwidth=2, color=\"{ADDED}\""),
            (false, false) => format!(", style=dashed, color=\"{FADED}\""),
        };
        let (heading, body) = (heading(block, &lines[0], is_after), body(&lines[1..], filter));
        let borders = if block.loop_depth > 0 { 2 } else { 1 };
        _ = writeln!(
            dot,
            "  n{id} [id=n{id}, peripheries={borders}{style}, label=<{heading}{body}>]"
        );
        let diverges = lines.last().is_some_and(|line| line.divergent.is_some());
        let colour =
            if diverges { format!(", penwidth=2, color=\"{MARKED}\"") } else { String::new() };
        for (to, conditions) in edges_of(block).into_iter().filter(|(to, _)| is_drawn[*to as usize])
        {
            let text = if conditions.is_empty() {
                "\"\"".into()
            } else {
                format!("< {}>", label(&conditions))
            };
            _ = writeln!(dot, "  n{id} -> n{to} [label={text}{colour}]");
        }
    }
    dot + "}\n"
}

/// Each successor once, with all that leads to it.
fn edges_of(block: &FlowBlock) -> BTreeMap<u32, String> {
    let mut edges = BTreeMap::<_, String>::new();
    for (arm, &to) in block.successors.iter().enumerate() {
        let (text, condition) = (edges.entry(to).or_default(), block.conditions.get(arm));
        *text += if text.is_empty() { "" } else { ", " };
        *text += condition.map_or("", String::as_str);
    }
    edges
}

const BREAK: &str = "<br align=\"left\"/>";

fn heading(block: &FlowBlock, name: &Line, is_after: bool) -> String {
    let mut text = format!("<b>{}</b>", label(&name.text));
    if block.loop_depth > 0 {
        let role = if block.is_loop_header { "loop header" } else { "in a loop" };
        let trips = block.trips.as_ref().map(|it| format!(", {}", label(it))).unwrap_or_default();
        _ = write!(text, " ({role}, depth {}{trips})", block.loop_depth);
    }
    if !block.is_on_both_sides {
        text += if is_after { " (added)" } else { " (removed)" };
    }
    text + BREAK
}

fn body(lines: &[Line], filter: &Filter) -> String {
    let row = |line: &Line| {
        let text = label(&filter.line(line.text.lines().next().unwrap_or_default().trim_start()));
        match line.divergent {
            Some(_) => format!("<font color=\"{MARKED}\">* {text}</font>{BREAK}"),
            None => format!("  {text}{BREAK}"),
        }
    };
    match lines {
        [start @ .., last] if lines.len() > MAX_LINES => {
            let shown: String = start.iter().take(MAX_LINES - 2).map(row).collect();
            format!("{shown}  ({} more){BREAK}{}", lines.len() - MAX_LINES + 1, row(last))
        }
        _ => lines.iter().map(row).collect(),
    }
}
