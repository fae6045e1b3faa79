//! The line between two columns, which the pointer and the arrow keys move.

use web_sys::Element;
use yew::prelude::*;

const LEAST: u32 = 15;
const MOST: u32 = 85;
const KEY_STEP: u32 = 5;

/// `percent` is the left column's share of the parent's width.
pub fn splitter(label: &'static str, percent: u32, on_move: Callback<String>) -> Html {
    let on_move = on_move.reform(|percent: u32| percent.clamp(LEAST, MOST).to_string());
    let on_key = on_move.clone();
    let onkeydown = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" => on_key.emit(percent - KEY_STEP),
        "ArrowRight" => on_key.emit(percent + KEY_STEP),
        _ => {}
    };
    let onpointerdown = |event: PointerEvent| {
        event.prevent_default();
        _ = event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id());
    };
    let onpointermove = move |event: PointerEvent| {
        let line: Element = event.target_unchecked_into();
        let parent = line.parent_element().filter(|_| line.has_pointer_capture(event.pointer_id()));
        if let Some(frame) = parent.map(|parent| parent.get_bounding_client_rect()) {
            let share = (f64::from(event.client_x()) - frame.left()) / frame.width();
            on_move.emit((share * 100.0).round() as u32);
        }
    };
    html! {
        <div class="splitter" role="separator" aria-orientation="vertical" aria-label={label}
            aria-valuemin={LEAST.to_string()} aria-valuemax={MOST.to_string()}
            aria-valuenow={percent.to_string()} tabindex="0"
            {onkeydown} {onpointerdown} {onpointermove} />
    }
}

/// The share that a knob holds, or else `usual`.
pub fn share(given: Option<u32>, usual: u32) -> u32 {
    given.unwrap_or(usual).clamp(LEAST, MOST)
}
