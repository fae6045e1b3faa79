//! The strip below the results that explains the line selected in the input or in the output.

use wavepass_api::views::Question;
use yew::prelude::*;

use super::picked::{Picked, flows};
use super::why;
use crate::query::use_answer;
use crate::selection::Spot;
use crate::views::ViewProps;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub view: ViewProps,
    /// Whether the output is showing, so that a value in it can have been picked there.
    pub is_below_output: bool,
}

#[component]
pub fn Explanation(Props { view, is_below_output }: &Props) -> Html {
    let is_open = use_state_eq(|| false);
    let (opener, is_below_output) = (is_open.setter(), *is_below_output);
    use_effect_with(view.selection.value, move |value| {
        if is_below_output && matches!(value, Some(Spot::After(_))) {
            opener.set(true);
        }
    });
    // A line of the input is followed through all the passes.
    let mut view = view.clone();
    view.selection.step.take_if(|_| matches!(view.selection.value, Some(Spot::Input(_))));
    let question = Question::Flow(view.selection.function.clone(), view.selection.step);
    let answer = use_answer(is_open.then(|| view.ask(question.clone())));
    // Rows are counted at one step of one function, and mean other lines at another.
    let is_asked = answer.query.as_ref().is_some_and(|it| it.extras.question == Some(question));
    let explained = flows(&answer.report)
        .filter(|_| is_asked)
        .and_then(|flows| Some(why::view(flows, Picked::find(flows, &view, true)?, &view)));
    let explained = explained.or_else(|| answer.is_pending.then(Html::default));
    let toggled = is_open.clone();
    html! {
        <div class="explanation" aria-busy={answer.is_pending.to_string()}>
            <button aria-expanded={is_open.to_string()} onclick={move |_| toggled.set(!*toggled)}>
                {"Explain the selected line"}
            </button>
            if *is_open {
                {why::frame(explained, "Select an instruction in the input or the output")}
            }
        </div>
    }
}
