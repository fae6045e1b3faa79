//! What the engine knows of the selected line, as chains of linked lines.

use std::iter::successors;

use wavepass_api::Position;
use wavepass_api::views::{Line, Reason};
use yew::prelude::*;

use crate::widgets::position_link;

/// A longer chain shows its two ends.
const MAX_LINKS: usize = 12;

pub fn view(
    lines: &[Line],
    selected: usize,
    on_select: &Callback<usize>,
    on_reveal: &Callback<Position>,
) -> Html {
    let line = &lines[selected];
    let chain = |heading, reason: fn(&Line) -> &Option<Reason>| {
        chain(heading, lines, selected, reason, on_select)
    };
    html! {
        <>
            <p>
                if let Some(pass) = &line.made_by { {format!("Made by {pass}. ")} }
                if let Some(position) = line.position {
                    {"From "}
                    {position_link(&format!("input line {}", position.line), Some(position), on_reveal)}
                    {". "}
                }
                if let Some(pass) = &line.removed_by { {format!("Removed by {pass}. ")} }
                if line.divergent.is_none() && !line.text.ends_with(':') { {"Not divergent."} }
            </p>
            {chain("Why it diverges", |line| &line.divergent)}
            {chain("Why it is flat", |line| &line.flat)}
        </>
    }
}

fn chain(
    heading: &'static str,
    lines: &[Line],
    start: usize,
    reason: fn(&Line) -> &Option<Reason>,
    on_select: &Callback<usize>,
) -> Html {
    let link = |index: usize| Some((index, reason(&lines[index]).as_ref()?));
    // Flat pointers may derive from each other in a circle.
    let mut is_seen = vec![false; lines.len()];
    let links: Vec<_> = successors(link(start), |(_, reason)| link(reason.next? as usize))
        .take_while(|(index, _)| !std::mem::replace(&mut is_seen[*index], true))
        .collect();
    let skipped = MAX_LINKS / 2..links.len().saturating_sub(MAX_LINKS / 2);
    let items = links.iter().enumerate().filter(|(place, _)| !skipped.contains(place));
    html! {
        if !links.is_empty() {
            <h3>{heading}</h3>
            <ol aria-label={heading}>
                for (place, &(index, reason)) in items {
                    <li value={(place + 1).to_string()}>
                        <button class="link" onclick={on_select.reform(move |_| index)}>
                            <code>{short(&lines[index].text)}</code>
                        </button>
                        {" "}{&reason.text}
                    </li>
                }
            </ol>
        }
    }
}

/// The name that a line defines, or else its start.
fn short(text: &str) -> &str {
    let text = text.trim_start();
    text.split_once(" = ").or(text.split_once(',')).map_or(text, |(start, _)| start)
}
