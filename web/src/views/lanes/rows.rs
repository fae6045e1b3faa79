//! The rows of a wave: which lanes ran each instruction, and with what value.

use wavepass_api::views::{LaneRow, Lanes};
use yew::prelude::*;

fn is_active(row: &LaneRow, lane: u32) -> bool {
    row.mask[lane as usize / 32] >> (lane % 32) & 1 == 1
}

/// The first and the last lane of each unbroken run of active ones.
fn runs(row: &LaneRow, width: u32) -> Vec<(u32, u32)> {
    let active: Vec<u32> = (0..width).filter(|&lane| is_active(row, lane)).collect();
    active
        .chunk_by(|lane, next| lane + 1 == *next)
        .map(|run| (run[0], run[run.len() - 1]))
        .collect()
}

/// The numbers above the columns.
pub fn ruler(width: u32) -> Html {
    html! {
        <div class="ruler" aria-hidden="true">
            <span class="mask">
                for lane in (0..width).step_by(8) {
                    <b style={format!("grid-column: {} / span {}", lane + 1, (width - lane).min(8))}>{lane}</b>
                }
            </span>
        </div>
    }
}

/// `marked` is a lane to follow down the rows.
pub fn row(row: &LaneRow, width: u32, marked: Option<u32>) -> Html {
    let runs = runs(row, width);
    let spelt = |&(first, last): &(u32, u32)| {
        if first == last { first.to_string() } else { format!("{first} to {last}") }
    };
    let label = format!("lanes {}", runs.iter().map(spelt).collect::<Vec<_>>().join(", "));
    let columns = |first: u32, last: u32| format!("grid-column: {} / {}", first + 1, last + 2);
    html! {
        <>
            <span class="mask cells" role="img" aria-label={label}>
                for (first, last) in runs {
                    <i style={columns(first, last)} />
                }
                if let Some(lane) = marked.filter(|&lane| lane < width && is_active(row, lane)) {
                    <i class="marked" style={columns(lane, lane)} />
                }
            </span>
            <code class="label">{row.label.as_deref()}</code>
            <code class="inst" style={format!("padding-left: {}ch", 2 * row.depth.min(8))}>{&row.text}</code>
        </>
    }
}

/// The value of one row in every lane.
pub fn values(lanes: &Lanes, row: &LaneRow, marked: Option<u32>, on_mark: &Callback<u32>) -> Html {
    let mut values = row.values.lines();
    let longest = row.values.lines().map(str::len).max().unwrap_or(1);
    let cell = |lane: u32| {
        let value = is_active(row, lane).then(|| values.next().unwrap_or("✓"));
        let is_flawed = value.is_some_and(|it| it.contains("poison") || it.contains("undef"));
        html! {
            <li class={classes!(value.is_none().then_some("idle"), is_flawed.then_some("flawed"))}>
                <button aria-pressed={(marked == Some(lane)).to_string()} onclick={on_mark.reform(move |_| lane)}
                    aria-label={format!("Lane {lane}: {}", value.unwrap_or("not active"))} tabindex="-1">
                    <small>{lane}</small>{value.unwrap_or("·")}
                </button>
            </li>
        }
    };
    html! {
        <ul class="values" aria-label="Value in each lane" tabindex="0" style={format!("--longest: {longest}ch")}>
            {for (0..lanes.width).map(cell)}
        </ul>
    }
}

pub fn buffers(lanes: &Lanes) -> Html {
    let printed = (!lanes.printed.is_empty()).then_some(("printf", &lanes.printed));
    let all = lanes.buffers.iter().map(|(name, values)| (name.as_str(), values)).chain(printed);
    html! {
        <div class="buffers" role="group" aria-label="Buffers" tabindex="0">
            for (name, values) in all {
                <p><code><b>{name}</b>{" = "}{values}</code></p>
            }
        </div>
    }
}
