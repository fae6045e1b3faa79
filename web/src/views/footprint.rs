//! What takes up a kernel's LDS or private memory, as a bar and as a list.

use wavepass_api::Position;
use wavepass_api::views::{Footprint, Piece};
use yew::prelude::*;

use super::rows::List;
use crate::widgets::position_link;

pub fn footprint(label: &'static str, found: &Footprint, on_reveal: &Callback<Position>) -> Html {
    let mut end = 0u64;
    let place = |piece: &Piece| {
        let start = end;
        end = end.saturating_add(piece.bytes);
        (start, piece.clone())
    };
    let pieces: Vec<(u64, Piece)> = found.pieces.iter().map(place).collect();
    let bar = html! {
        <svg class="footprint" viewBox={format!("0 0 {end} 1")} preserveAspectRatio="none" aria-hidden="true">
            {for pieces.iter().map(|(start, piece)| html! {
                <rect class={classes!(piece.is_wasted.then_some("wasted"))} x={start.to_string()}
                    width={piece.bytes.to_string()} height="1" />
            })}
        </svg>
    };
    let (count, on_reveal) = (pieces.len(), on_reveal.clone());
    let draw = Callback::from(move |row: usize| {
        let (start, Piece { name, position, bytes, note, .. }) = &pieces[row];
        html! {
            <span class="message">
                {format!("{bytes} bytes at {start}: ")}
                {position_link(name, *position, &on_reveal)}
                <small>{format!(" {note}")}</small>
            </span>
        }
    });
    html! {
        <div>
            <h3>{label}</h3>
            if end > 0 { {bar} }
            <List {label} {count} {draw} />
            if let Some(reason) = &found.open_end {
                <p>{format!("It may take more: {reason}.")}</p>
            }
        </div>
    }
}
