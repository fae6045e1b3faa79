//! A diff with its heading, inline or side by side.

use std::rc::Rc;

use wavepass_api::Report;
use yew::prelude::*;

use super::ViewProps;
use super::listing::{Listing, Part};
use crate::knobs::Knob;
use crate::widgets::empty;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub view: ViewProps,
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
pub fn Changes(Props { view, report, part, about, if_same, is_pending, children }: &Props) -> Html {
    let Some(diff) = part.diff(report) else { return Html::default() };
    html! {
        <>
            <div class="tools">
                <span class="grow">
                    if *is_pending {
                        {"Running…"}
                    } else {
                        {format!("{about}: +{} −{}", diff.added, diff.removed)}
                    }
                </span>
                {view.checkbox("Side by side", Knob::SideBySide)}
                {children.clone()}
            </div>
            if diff.text.is_empty() {
                {empty(if *is_pending { "" } else { if_same })}
            } else {
                <Listing {report} part={*part} is_split={view.knobs.is_on(Knob::SideBySide)} />
            }
        </>
    }
}
