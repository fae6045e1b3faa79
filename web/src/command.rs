//! The command that gives a result outside the page.

use std::rc::Rc;

use wavepass_api::{Report, Settings};
use yew::prelude::*;

use crate::glue;
use crate::widgets::CopyButton;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub id: &'static str,
    pub copy_label: &'static str,
    /// The last run.
    pub report: Rc<Report>,
    /// What the arguments meant when they were last understood.
    pub settings: Rc<Settings>,
    /// Whether another run is under way.
    pub is_pending: bool,
    /// Whether the command reads the output of `opt`.
    #[prop_or_default]
    pub is_piped: bool,
    /// Whether the arguments have since become ones that cannot be read.
    #[prop_or_default]
    pub is_stale: bool,
}

#[component]
pub fn Command(props: &Props) -> Html {
    let Props { id, copy_label, settings, report, is_pending, is_piped, is_stale } = props;
    // The report's are the more exact: it knows if the input was read as a fragment.
    let settings = report.settings.as_ref().filter(|_| !is_pending).unwrap_or(settings);
    let (lead, command) = match wavepass_share::export::own_command(settings) {
        Some(command) => ("Unlike LLVM", command),
        None => ("With LLVM", settings.command.clone()),
    };
    let subject = match report.bare_input {
        _ if *is_piped => ", on opt's output",
        Some(_) => ", on the input as read",
        None => "",
    };
    let saved = report.clone();
    let onclick = move |_| glue::save_as("input.ll", saved.bare_input.as_deref().unwrap_or(""));
    html! {
        <>
            <span class="lead">{lead}{subject}</span>
            <code data-testid={*id} title={command.clone()} class={classes!(is_stale.then_some("stale"))}>{&command}</code>
            <CopyButton label={*copy_label} disabled={*is_pending || *is_stale}
                text={Callback::from(move |()| command.clone())} />
            if report.bare_input.is_some() {
                <button class="of-result" disabled={*is_pending} {onclick}
                    title="The input as it was read: unwrapped, and retargeted if you chose that">
                    {"Download its input"}
                </button>
            }
        </>
    }
}
