//! The strip that explains the line selected in the input or in the output.

use wavepass_api::views::Question;
use yew::prelude::*;

use super::picked::{Picked, flows};
use super::why;
use crate::knobs::{Knob, switched};
use crate::query::use_answer;
use crate::selection::Spot;
use crate::views::ViewProps;

/// It opens at the first line that it has something to say of, and stays until it is closed.
#[component]
pub fn Explanation(props: &ViewProps) -> Html {
    // A line of the input is followed through all the passes.
    let mut view = props.clone();
    view.selection.step.take_if(|_| matches!(view.selection.value, Some(Spot::Input(_))));
    let question = Question::Flow(view.selection.function.clone(), view.selection.step);
    let is_closed = view.knobs.is_on(Knob::ExplainClosed);
    // The output comes first, so this waits for it.
    let asked = use_mut_ref(|| None);
    if is_closed || view.selection.value.is_none() {
        asked.take();
    } else if !view.is_running() {
        asked.replace(Some(view.ask(question.clone())));
    }
    let answer = use_answer(asked.borrow().clone());
    // Rows are counted at one step of one function, and mean other lines at another.
    let is_asked = answer.query.as_ref().is_some_and(|it| it.extras.question == Some(question));
    let explained = flows(&answer.report)
        .filter(|_| is_asked)
        .and_then(|flows| Some(why::view(flows, Picked::find(flows, &view, true)?, &view)));
    let has_opened = use_mut_ref(|| false);
    *has_opened.borrow_mut() |= explained.is_some();
    let is_open = *has_opened.borrow() && !is_closed;
    let explained = explained.or_else(|| answer.is_pending.then(Html::default));
    let onclick = view.set(Knob::ExplainClosed).reform(move |_| {
        has_opened.replace(true);
        switched(is_open)
    });
    html! {
        <div class="explanation" aria-busy={answer.is_pending.to_string()}>
            <button aria-expanded={is_open.to_string()} {onclick}>{"Explain the selected line"}</button>
            if is_open {
                {why::frame(explained, "Select an instruction in the input or the output")}
            }
        </div>
    }
}
