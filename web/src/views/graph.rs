//! What the two graphs share: DOT's escapes, a neighbourhood, and the drawing itself, which is a
//! component around `web/glue/graph.ts`.

use wasm_bindgen::prelude::*;
use yew::prelude::*;

use crate::glue;

/// A larger graph shows only this many nodes, those nearest to the selection.
pub const MAX_NODES: usize = 60;

// `views.css` gives these their values in each theme.
pub const MARKED: &str = "#b4232c";
pub const ADDED: &str = "#1a7f37";
pub const FADED: &str = "#59636e";

pub const PREAMBLE: &str = "digraph {\n  bgcolor=transparent; nodesep=0.3; ranksep=0.35\n  \
    node [shape=box, fontname=Courier, fontsize=10]\n  \
    edge [fontname=Courier, fontsize=10, arrowsize=0.7]\n";

/// Text for a label in angle brackets, cut to a width that keeps nodes readable.
pub fn label(text: &str) -> String {
    const WIDTH: usize = 64;
    let end = text.floor_char_boundary(WIDTH);
    let text = format!("{}{}", &text[..end], if end < text.len() { "..." } else { "" });
    let escapes = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("]", "&#93;"), ("\\", "\\\\")];
    escapes.into_iter().fold(text, |text, (from, to)| text.replace(from, to))
}

/// Whether each of `count` nodes is among those to draw.
pub fn neighbourhood(
    count: usize,
    edges: impl Iterator<Item = (usize, usize)>,
    centre: usize,
) -> Vec<bool> {
    let mut is_drawn = vec![count <= MAX_NODES; count];
    let mut neighbours = vec![Vec::new(); count];
    for (from, to) in edges {
        neighbours[from].push(to);
        neighbours[to].push(from);
    }
    let mut queue = std::collections::VecDeque::from([centre]);
    let mut room = MAX_NODES;
    while let Some(node) = queue.pop_front().filter(|&node| node < count && room > 0) {
        if !std::mem::replace(&mut is_drawn[node], true) {
            room -= 1;
            queue.extend(&neighbours[node]);
        }
    }
    is_drawn
}

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    /// A node that can be selected has `id=nN`.
    pub dot: AttrValue,
    pub selected: Option<usize>,
    /// Whether another graph is on its way.
    pub is_pending: bool,
    pub on_select: Callback<usize>,
}

#[component]
pub fn Graph(props: &Props) -> Html {
    let (node, graph) = (use_node_ref(), use_mut_ref(|| None::<glue::Graph>));
    let on_select = use_mut_ref(Callback::noop);
    on_select.replace(props.on_select.clone());
    let (parent, closed) = (node.clone(), graph.clone());
    use_effect_with(
        (props.dot.clone(), props.selected, props.is_pending),
        move |(dot, selected, is_pending)| {
            let Some(parent) = parent.cast() else { return };
            let create = || {
                let listener = Closure::<dyn Fn(usize)>::new(move |index| {
                    let on_select = on_select.borrow().clone();
                    on_select.emit(index);
                });
                glue::Graph::new(&parent, &listener.into_js_value())
            };
            graph.borrow_mut().get_or_insert_with(create).show(dot, *selected, *is_pending);
        },
    );
    use_effect_with((), move |()| move || closed.borrow().iter().for_each(glue::Graph::close));
    html! { <div class="graph" data-testid="graph" ref={node} /> }
}
