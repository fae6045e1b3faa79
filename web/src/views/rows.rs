//! Lists and tables of any length, which draw only the rows near the screen.

use std::ops::Range;

use web_sys::Element;
use yew::prelude::*;

use crate::glue;

/// The heights of rows in pixels, as in `views.css`.
const OPTION_HEIGHT: usize = 22;
const ROW_HEIGHT: usize = 28;
/// Up to this many rows are all drawn, and a list's may then wrap.
const FEW: usize = 60;
/// How far the Page keys move, and how many rows are drawn beyond each edge.
const PAGE: usize = 10;

/// The part of a scrolling element's rows that is drawn.
struct Window {
    node: NodeRef,
    drawn: Range<usize>,
    onscroll: Callback<Event>,
    /// The room for the other rows, above and below, in pixels.
    gaps: [usize; 2],
}

impl Window {
    fn padding(&self) -> String {
        format!("padding: {}px 0 {}px", self.gaps[0], self.gaps[1])
    }
}

/// Scrolls to the row `shown` whenever that changes. A list that comes back is as it was left.
#[hook]
fn use_window(label: &'static str, count: usize, height: usize, shown: Option<usize>) -> Window {
    let (node, top_row) = (use_node_ref(), use_state_eq(|| 0_usize));
    let scroller = node.clone();
    use_effect_with(shown, move |shown| {
        let Some(scroller) = scroller.cast::<Element>() else { return };
        let is_restored = glue::restore_scroll(&scroller, label, &format!("{shown:?}"));
        if let Some(row) = shown.filter(|_| !is_restored) {
            // A table's heading covers the top of the frame.
            let heading = scroller.query_selector("thead").ok().flatten();
            let room = scroller.client_height() - heading.map_or(0, |it| it.client_height());
            let top = (row * height) as i32;
            scroller.set_scroll_top(scroller.scroll_top().max(top + height as i32 - room).min(top));
        }
    });
    let screen = use_memo((), |()| glue::window().inner_height().ok().and_then(|it| it.as_f64()));
    let length = screen.unwrap_or_default() as usize / height + 2 * PAGE;
    let first = top_row.saturating_sub(PAGE).min(count.saturating_sub(length));
    let drawn = if count <= FEW { 0..count } else { first..count.min(first + length) };
    let onscroll = Callback::from(move |event: Event| {
        top_row.set(event.target_unchecked_into::<Element>().scroll_top() as usize / height);
    });
    Window { node, gaps: [drawn.start * height, (count - drawn.end) * height], drawn, onscroll }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub label: &'static str,
    pub count: usize,
    /// Gives what is inside a row.
    pub draw: Callback<usize, Html>,
    #[prop_or_default]
    pub selected: Option<usize>,
    /// Only for [`Rows`].
    #[prop_or_default]
    pub on_select: Callback<usize>,
    /// Only for [`Rows`]. A heading can be clicked, but the keys pass over it.
    #[prop_or_default]
    pub is_heading: Option<Callback<usize, bool>>,
    /// The headings of a [`Table`].
    #[prop_or_default]
    pub children: Html,
}

/// An ARIA listbox, in which one row is selected.
#[component]
pub fn Rows(props: &Props) -> Html {
    let &Props { label, count, selected, ref draw, ref on_select, .. } = props;
    let is_heading = props.is_heading.clone().unwrap_or_else(|| Callback::from(|_| false));
    let window = use_window(label, count, OPTION_HEIGHT, selected);
    let (on_key, is_skipped) = (on_select.clone(), is_heading.clone());
    let onkeydown = move |event: KeyboardEvent| {
        if let Some(row) = moved(selected, &event.key()).filter(|_| count > 0) {
            event.prevent_default();
            let (row, is_option) = (row.min(count - 1), |&row: &usize| !is_skipped.emit(row));
            let above = (0..=row).rev().find(is_option).filter(|_| Some(row) < selected);
            above
                .or_else(|| (row..count).find(is_option))
                .into_iter()
                .for_each(|it| on_key.emit(it));
        }
    };
    let active = selected.filter(|row| window.drawn.contains(row)).map(|row| format!("row-{row}"));
    html! {
        <div class="rows" role="listbox" aria-label={label} aria-activedescendant={active}
            tabindex="0" ref={&window.node} {onkeydown} onscroll={&window.onscroll}>
            <div style={window.padding()}>
                {for window.drawn.clone().map(|row| {
                    let onclick = on_select.reform(move |_| row);
                    if is_heading.emit(row) {
                        return html!(<div key={row} class="heading" aria-hidden="true" {onclick}>{draw.emit(row)}</div>);
                    }
                    html! {
                        <div key={row} id={format!("row-{row}")} role="option" {onclick}
                            aria-selected={(selected == Some(row)).to_string()}
                            aria-posinset={(row + 1).to_string()} aria-setsize={count.to_string()}>
                            {draw.emit(row)}
                        </div>
                    }
                })}
            </div>
        </div>
    }
}

fn moved(from: Option<usize>, key: &str) -> Option<usize> {
    Some(match key {
        "ArrowDown" => from.map_or(0, |row| row + 1),
        "ArrowUp" => from.unwrap_or(0).saturating_sub(1),
        "PageDown" => from.unwrap_or(0) + PAGE,
        "PageUp" => from.unwrap_or(0).saturating_sub(PAGE),
        "Home" => 0,
        "End" => usize::MAX,
        _ => return None,
    })
}

#[component]
pub fn List(&Props { label, count, ref draw, .. }: &Props) -> Html {
    let window = use_window(label, count, ROW_HEIGHT, None);
    html! {
        <div class={if count > FEW { "list long" } else { "list" }} tabindex="0"
            ref={&window.node} onscroll={&window.onscroll}>
            <ul aria-label={label} style={window.padding()}>
                for row in window.drawn.clone() {
                    <li key={row} aria-posinset={(row + 1).to_string()}
                        aria-setsize={count.to_string()}>{draw.emit(row)}</li>
                }
            </ul>
        </div>
    }
}

#[component]
pub fn Table(&Props { label, count, selected, ref draw, ref children, .. }: &Props) -> Html {
    let window = use_window(label, count, ROW_HEIGHT, selected);
    let [above, below] = window
        .gaps
        .map(|gap| html!(<tbody aria-hidden="true" style={format!("--gap: {gap}px")} />));
    html! {
        <div class={if count > FEW { "table long" } else { "table" }} tabindex="0"
            ref={&window.node} onscroll={&window.onscroll}>
            <table aria-label={label} aria-rowcount={(count + 1).to_string()}>
                <thead><tr aria-rowindex="1">{children.clone()}</tr></thead>
                {above}
                <tbody>
                    for row in window.drawn.clone() {
                        <tr key={row} aria-rowindex={(row + 2).to_string()}
                            aria-current={(selected == Some(row)).then_some("true")}>
                            {draw.emit(row)}
                        </tr>
                    }
                </tbody>
                {below}
            </table>
        </div>
    }
}
