//! The ARIA tabs that open the views, grouped by the question that they answer.

use yew::prelude::*;

use super::{VIEWS, ViewProps};
use crate::glue;

pub const RESULT: &str = "What came out?";
pub const CAUSE: &str = "Which pass?";
pub const BEHAVIOUR: &str = "How does it run?";
pub const COST: &str = "What does it take?";

pub fn tabs(open: usize, props: &ViewProps, on_open: &Callback<usize>) -> Html {
    let is_shown = |&index: &usize| index == open || (VIEWS[index].applies)(props);
    let shown: Vec<usize> = (0..VIEWS.len()).filter(is_shown).collect();
    let groups = shown.chunk_by(|&a, &b| VIEWS[a].question == VIEWS[b].question).map(|group| {
        html! {
            <div key={VIEWS[group[0]].question} role="presentation">
                <small aria-hidden="true">{VIEWS[group[0]].question}</small>
                <div role="presentation">
                    {for group.iter().map(|&index| tab(index, index == open, props, on_open))}
                </div>
            </div>
        }
    });
    let groups: Html = groups.collect();
    let on_arrow = on_open.clone();
    let onkeydown = move |event: KeyboardEvent| {
        let (place, last) = (shown.partition_point(|&index| index < open), shown.len() - 1);
        let next = match event.key().as_str() {
            "ArrowRight" => place + 1,
            "ArrowLeft" => place + last,
            "Home" => 0,
            "End" => last,
            _ => return,
        };
        let next = shown[next % shown.len()];
        event.prevent_default();
        glue::element(&tab_id(next)).map(|tab| tab.focus());
        on_arrow.emit(next);
    };
    html! { <div role="tablist" aria-label="Results" {onkeydown}>{groups}</div> }
}

fn tab(index: usize, is_open: bool, props: &ViewProps, on_open: &Callback<usize>) -> Html {
    let view = &VIEWS[index];
    // An attribute, so that the tab's name stays the same.
    let count = Some((view.count)(&props.report)).filter(|&count| count > 0);
    html! {
        <button key={index} role="tab" id={tab_id(index)} aria-controls="view"
            aria-selected={is_open.to_string()} aria-label={view.name} aria-description={view.question}
            tabindex={if is_open { "0" } else { "-1" }}
            data-count={count.map(|count| count.to_string())}
            onclick={on_open.reform(move |_| index)}>
            {view.name}
        </button>
    }
}

pub fn tab_id(index: usize) -> String {
    format!("tab-{index}")
}
