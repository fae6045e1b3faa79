//! The two listings that `llvm-split` can write: the call graph, and what each partition holds.

use std::fmt::Write;

use wavepass_ir::{Module, Value};
use wavepass_passes::split::{Graph, Partition};

pub(super) fn write_summary(text: &mut String, part: &Module, partition: &Partition, total: u64) {
    let name = |value: Value| String::from_utf8_lossy(part.name(value));
    _ = writeln!(text, "*** Partition P{} ***", partition.number);
    for function in part.definitions() {
        _ = writeln!(text, " - [function] {}", name(function.into()));
    }
    for variable in part.variables().filter(|&it| !part.is_declaration(it)) {
        _ = writeln!(text, " - [global] {}", name(variable.into()));
    }
    let share = partition.cost as f64 / total as f64 * 100.0;
    _ = writeln!(text, "Partition contains {share:.2}% of the source");
}

/// Nodes are numbered from 0, where LLVM prints their addresses.
pub(super) fn dot(module: &Module, graph: &Graph) -> String {
    let mut is_called = vec![false; graph.nodes.len()];
    let has_unknown_calls = graph.nodes.iter().any(|node| node.calls_unknown);
    let unknown = graph.indirect_targets.iter().filter(|_| has_unknown_calls);
    graph
        .nodes
        .iter()
        .flat_map(|node| &node.callees)
        .chain(unknown)
        .for_each(|&it| is_called[it] = true);

    let title = escaped(&module.id);
    let mut text = format!("digraph \"{title}\" {{\n\tlabel=\"{title}\";\n\n");
    for (id, node) in graph.nodes.iter().enumerate() {
        let name = escaped(&String::from_utf8_lossy(module.name(node.function)));
        let colour = if is_called[id] { "" } else { "color=\"red\"," };
        let entry = if node.is_entry_point { "entry-fn-cc " } else { "" };
        let copying = if node.is_copyable { "" } else { "non-copyable " };
        let label = format!("{{{name}|{entry}{copying}cost:{}}}", node.cost);
        _ = writeln!(text, "\tNode{id:#x} [shape=record,{colour}label=\"{label}\"];");
        for callee in &node.callees {
            _ = writeln!(text, "\tNode{id:#x} -> Node{callee:#x};");
        }
        for callee in if node.calls_unknown { &graph.indirect_targets[..] } else { &[] } {
            _ = writeln!(text, "\tNode{id:#x} -> Node{callee:#x}[style=\"dashed\"];");
        }
    }
    text + "}\n"
}

fn escaped(label: &str) -> String {
    let mut text = String::new();
    for letter in label.chars() {
        match letter {
            '\n' => text.push_str("\\n"),
            '\t' => text.push_str("  "),
            '\\' | '{' | '}' | '<' | '>' | '|' | '"' => text.extend(['\\', letter]),
            _ => text.push(letter),
        }
    }
    text
}
