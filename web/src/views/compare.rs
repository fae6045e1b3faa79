//! Two runs on one input: where they first part, and how they end.

use wavepass_api::Settings;
use wavepass_api::views::{Finding, Parting, Question};
use yew::prelude::*;

use super::changes::Changes;
use super::listing::Part;
use super::{View, ViewProps, frame};
use crate::arguments;
use crate::query::{Query, use_answer};
use crate::widgets::{either, empty, typed};

pub const VIEW: View = View::new("Compare", |props| html!(<Compare ..props />));

#[component]
fn Compare(props: &ViewProps) -> Html {
    // Until a line is edited, both follow the page's arguments.
    let edited = use_state(|| None::<[String; 2]>);
    let is_at_end = use_state(|| false);
    let lines = (*edited).clone().unwrap_or_else(|| by_wave_size(&props.settings));
    let words = arguments::words(&lines[0]).zip(arguments::words(&lines[1]));
    let is_unclosed = words.is_none();
    let answer = use_answer(
        words.map(|(args, other)| Query { args, ..props.ask(Question::Compare(other)) }),
    );
    let field = |(side, name): (usize, &'static str)| {
        let (edited, both) = (edited.clone(), lines.clone());
        let oninput = move |event: InputEvent| {
            let mut both = both.clone();
            both[side] = typed(&event);
            edited.set(Some(both));
        };
        html! {
            <label class="field whole">
                <span>{format!("{name} ({})", ["−", "+"][side])}</span>
                <input class="grow" aria-label={format!("Run {name}")} spellcheck="false"
                    value={lines[side].clone()} {oninput} />
            </label>
        }
    };
    let (reset, set_at_end) = (edited.clone(), is_at_end.setter());
    let report = &answer.report;
    let body = html! {
        <>
            <div class="tools">
                {for ["A", "B"].into_iter().enumerate().map(field)}
                <button onclick={move |_| reset.set(None)}>{"Wave32 against wave64"}</button>
                {either(["Where they part", "At the end"], *is_at_end, Callback::from(move |on| set_at_end.set(on)))}
            </div>
            if is_unclosed {
                {empty("A quotation mark is not closed.")}
            }
            if let Some(Finding::Compare(parting, _)) = &report.finding {
                <p class="summary" role="status">{verdict(parting.as_ref())}</p>
                <Changes {report} about="Lines from A to B" if_same="The two outputs are the same."
                    part={if parting.is_some() && !*is_at_end { Part::Parting } else { Part::Finding }} />
            }
        </>
    };
    frame(&[&answer], props, body)
}

fn by_wave_size(settings: &Settings) -> [String; 2] {
    [32, 64].map(|size| {
        let mut settings = settings.clone();
        arguments::set_wave_size(&mut settings, Some(size));
        arguments::line(&settings)
    })
}

fn verdict(parting: Option<&Parting>) -> String {
    let Some(Parting { function, passes, .. }) = parting else {
        return "No function differs after any pass. Target stamps do not count.".to_owned();
    };
    match passes.each_ref().map(Option::as_deref) {
        [None, None] => format!("They part before any pass, as {function} is read."),
        [Some(a), Some(b)] if a == b => format!("They first part at {a}, in {function}."),
        passes => {
            let [a, b] = passes.map(|pass| pass.unwrap_or("nothing"));
            format!("They first part in {function}, where A runs {a} and B runs {b}.")
        }
    }
}
