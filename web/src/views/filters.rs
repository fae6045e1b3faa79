//! The filters that every listing and diff obeys. `web/glue/filters.ts` applies them.

use yew::prelude::*;

use crate::glue::{self, to_js};
use crate::widgets::{checkbox, typed};

const KINDS: [&str; 4] = ["Debug info", "Attributes", "Metadata", "Declarations"];

#[component]
pub fn Filters() -> Html {
    let (hidden, only) = (use_state(Vec::<&str>::new), use_state(String::new));
    use_effect_with(((*hidden).clone(), (*only).clone()), |(hidden, only)| {
        glue::set_filters(to_js(hidden), only);
    });
    let toggle = |kind| {
        let state = hidden.clone();
        let on_toggle = move |hide: bool| {
            let others = state.iter().copied().filter(|&other| other != kind);
            state.set(others.chain(hide.then_some(kind)).collect());
        };
        checkbox(kind, hidden.contains(&kind), on_toggle.into())
    };
    let count = hidden.len() + usize::from(!only.is_empty());
    let set_only = only.setter();
    html! {
        <>
            <button popovertarget="filters" aria-label="Filters"
                data-count={(count > 0).then(|| count.to_string())}>{"Filters"}</button>
            <div id="filters" popover="auto" role="group" aria-label="Hide in the results">
                <b>{"Hide in the results"}</b>
                {for KINDS.map(toggle)}
                <input aria-label="Only this function" placeholder="Only this function"
                    spellcheck="false" value={(*only).clone()}
                    oninput={move |event: InputEvent| set_only.set(typed(&event))} />
                <small>{"Copy and Download always give the whole output."}</small>
            </div>
        </>
    }
}
