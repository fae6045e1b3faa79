//! The RUN lines and pasted commands in the input, as choices of arguments.

use std::rc::Rc;

use wavepass_api::{Command, Report, RunLine, Span, Tool, shell_line};
use yew::prelude::*;

use crate::arguments::with_dump;
use crate::grade::Grade;
use crate::views::{Action, List, ViewProps, checks};

/// `latest` lists the commands.
pub fn view(latest: &Rc<Report>, props: &ViewProps) -> Html {
    let runs = &props.runs;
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
                    <button class="link" {onclick}>{runs.is_stale.then_some("Before the error: ")}{tally}</button>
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
        _ => props.query.args == with_dump(&command.args, &props.settings),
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

/// The RUN lines come first, since one can fail though all its checks pass, and the other way round.
fn tally(report: &Report) -> String {
    // Checks with no RUN line are tried as if by one, which is worth a word only if none was tried.
    let is_written = |run: &&RunLine| run.span != Span::default() || run.checks.is_empty();
    let lines = report.runs.iter().filter(is_written).map(Grade::of_run);
    let checks =
        report.runs.iter().flat_map(|run| run.checks.iter().map(|it| Grade::of_check(it, run)));
    let parts = [counts("RUN lines", lines.collect()), counts("Checks", checks.collect())];
    parts.into_iter().flatten().collect::<Vec<_>>().join(". ")
}

fn counts(subject: &str, grades: Vec<Grade>) -> Option<String> {
    let mut counts = Vec::new();
    for grade in [Grade::Failed, Grade::InDoubt, Grade::Passed, Grade::Skipped] {
        let count = grades.iter().filter(|&&it| it == grade).count();
        counts.extend((count > 0).then(|| format!("{count} {}", grade.words())));
    }
    (!counts.is_empty()).then(|| format!("{subject}: {}", counts.join(", ")))
}
