//! The RUN lines and pasted commands in the input, as choices of arguments.

use std::rc::Rc;

use wavepass_api::{Command, Report, Status, Tool, shell_line};
use yew::prelude::*;

use crate::query::Answer;
use crate::views::{Action, List, ViewProps, checks};

/// `latest` lists the commands, and `runs` tells what became of the RUN lines.
pub fn view(latest: &Rc<Report>, runs: &Answer, props: &ViewProps) -> Html {
    let (count, report, view) = (latest.commands.len(), latest.clone(), props.clone());
    let draw = Callback::from(move |index: usize| row(&report.commands[index], &view));
    let tally = tally(&runs.report);
    let onclick = props.on_action.reform(|_| Action::View(checks::VIEW.name));
    html! {
        <div class="commands" aria-busy={runs.is_pending.to_string()}
            hidden={count == 0 && tally.is_empty()}>
            <p class="tools">
                <span class="grow">
                    if count > 0 { {"Commands in the input. Pick one to use its arguments."} }
                </span>
                if !tally.is_empty() {
                    <button class="link" {onclick}>{tally}</button>
                }
            </p>
            if count > 0 {
                <List label="Commands in the input" {count} {draw} />
            }
        </div>
    }
}

pub fn is_in_use(command: &Command, props: &ViewProps) -> bool {
    match command.tool {
        Tool::Split => props.split == shell_line(&command.args),
        _ => props.query.args == command.args,
    }
}

fn row(command: &Command, props: &ViewProps) -> Html {
    if let Some(reason) = &command.skipped {
        return html! {
            <span class="message"><code>{&command.text}</code><small>{format!(" — Skipped: {reason}.")}</small></span>
        };
    }
    let program = if command.tool == Tool::Split { "llvm-split" } else { "opt" };
    let chosen = command.clone();
    html! {
        <button aria-pressed={is_in_use(command, props).to_string()} title={command.text.clone()}
            onclick={props.on_action.reform(move |_| Action::Use(chosen.clone()))}>
            <code>{format!("{program} {}", shell_line(&command.args))}</code>
        </button>
    }
}

/// Counts checks or, if there are none, RUN lines.
fn tally(report: &Report) -> String {
    let checks = report.runs.iter().flat_map(|run| &run.checks);
    let mut statuses: Vec<Status> = checks.map(|check| check.status).collect();
    let subject = if statuses.is_empty() { "RUN lines" } else { "Checks" };
    if statuses.is_empty() {
        statuses.extend(report.runs.iter().map(|run| run.status));
    }
    let mut counts = Vec::new();
    for status in [Status::Failed, Status::Passed, Status::Skipped] {
        let count = statuses.iter().filter(|&&it| it == status).count();
        counts.extend((count > 0).then(|| format!("{count} {}", checks::verdict(status).0)));
    }
    if counts.is_empty() { String::new() } else { format!("{subject}: {}", counts.join(", ")) }
}
