//! A list of any length in which one row is selected: an ARIA listbox that draws only the rows
//! near the screen.

use web_sys::Element;
use yew::prelude::*;

/// In pixels, as in `views.css`.
const ROW_HEIGHT: usize = 22;
const DRAWN: usize = 120;
const PAGE: usize = 10;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub label: &'static str,
    pub count: usize,
    pub selected: Option<usize>,
    pub draw: Callback<usize, Html>,
    pub on_select: Callback<usize>,
}

#[component]
pub fn Rows(&Props { label, count, selected, ref draw, ref on_select }: &Props) -> Html {
    let (node, top_row) = (use_node_ref(), use_state_eq(|| 0));
    let list = node.clone();
    use_effect_with(selected, move |selected| {
        if let Some((list, row)) = list.cast::<Element>().zip(*selected) {
            let top = (row * ROW_HEIGHT) as i32;
            let lowest = top + ROW_HEIGHT as i32 - list.client_height();
            list.set_scroll_top(list.scroll_top().max(lowest).min(top));
        }
    });
    let on_key = on_select.clone();
    let onkeydown = move |event: KeyboardEvent| {
        if let Some(row) = moved(selected, &event.key()).filter(|_| count > 0) {
            event.prevent_default();
            on_key.emit(row.min(count - 1));
        }
    };
    let first = (*top_row).min(count).saturating_sub(PAGE);
    let drawn = first..count.min(first + DRAWN);
    let onscroll = move |event: Event| {
        top_row.set(event.target_unchecked_into::<Element>().scroll_top() as usize / ROW_HEIGHT);
    };
    let active = selected.filter(|row| drawn.contains(row)).map(|row| format!("row-{row}"));
    let padding =
        format!("padding: {}px 0 {}px", first * ROW_HEIGHT, (count - drawn.end) * ROW_HEIGHT);
    html! {
        <div class="rows" role="listbox" aria-label={label} aria-activedescendant={active}
            tabindex="0" ref={node} {onkeydown} {onscroll}>
            <div style={padding}>
                for row in drawn {
                    <div key={row} id={format!("row-{row}")} role="option"
                        aria-selected={(selected == Some(row)).to_string()}
                        aria-posinset={(row + 1).to_string()} aria-setsize={count.to_string()}
                        onclick={on_select.reform(move |_| row)}>
                        {draw.emit(row)}
                    </div>
                }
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
