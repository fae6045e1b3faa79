//! A diff with its heading, inline or side by side.

use std::rc::Rc;

use wavepass_api::Report;
use yew::prelude::*;

use super::listing::{Listing, Part};
use crate::widgets::{checkbox, empty};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub report: Rc<Report>,
    pub part: Part,
    /// What the diff is of.
    pub about: AttrValue,
    /// What to say if there is no difference.
    pub if_same: &'static str,
    /// Whether the diff is about to be replaced, so that `about` does not describe it.
    #[prop_or_default]
    pub is_pending: bool,
    /// Further controls for the heading.
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub fn Changes(Props { report, part, about, if_same, is_pending, children }: &Props) -> Html {
    let is_split = use_state(|| false);
    let Some(diff) = part.diff(report) else { return Html::default() };
    let setter = is_split.setter();
    html! {
        <>
            <div class="tools">
                <span class="grow">
                    if *is_pending {
                        {"Running…"}
                    } else {
                        {format!("{about}: {} added, {} removed.", diff.added, diff.removed)}
                    }
                </span>
                {checkbox("Side by side", *is_split, Callback::from(move |on| setter.set(on)))}
                {children.clone()}
            </div>
            if diff.text.is_empty() {
                {empty(if *is_pending { "" } else { if_same })}
            } else {
                <Listing {report} part={*part} is_split={*is_split} />
            }
        </>
    }
}
