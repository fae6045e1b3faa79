//! The buttons that copy a link, and the dialog that exports the work.

use std::rc::Rc;

use wasm_bindgen_futures::{future_to_promise, spawn_local};
use wavepass_api::{Catalogue, Report};
use wavepass_share::export::{ATTACHMENT, LONGEST_ISSUE, Run, explorer_address};
use web_sys::{HtmlDialogElement, HtmlInputElement};
use yew::prelude::*;

use crate::link::Scene;
use crate::query::{Query, use_answer};
use crate::widgets::{CopyButton, show_copied};
use crate::{arguments, glue, problems};

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    pub scene: Scene,
    pub catalogue: Rc<Catalogue>,
    pub on_reduce: Callback<()>,
}

#[component]
pub fn Share(props: &Props) -> Html {
    let (is_open, label) = (use_state(|| false), use_state(|| None));
    let (scene, set_label, setter) = (props.scene.clone(), label.setter(), is_open.setter());
    let set_open = Callback::from(move |is_open| setter.set(is_open));
    let (open, on_close) = (set_open.reform(|_| true), set_open.reform(|_| false));
    let copy = move |_| spawn_local(copy_link(scene.clone(), set_open.clone(), set_label.clone()));
    html! {
        <>
            <button aria-live="polite" onclick={copy}>{label.unwrap_or("Copy link")}</button>
            <button aria-haspopup="dialog" onclick={open}>{"Export"}</button>
            if *is_open {
                <Dialog shared={props.clone()} {on_close} />
            }
        </>
    }
}

async fn copy_link(
    scene: Scene,
    set_open: Callback<bool>,
    set_label: UseStateSetter<Option<&'static str>>,
) {
    let opener = set_open.clone();
    let address = future_to_promise(async move {
        let address = scene.address().await;
        if link_problem(&address).is_some() {
            // The dialog has the warning, and offers the file.
            opener.emit(true);
        }
        Ok(address?.into())
    });
    match glue::copy_later(address).await {
        Ok(()) => show_copied(true, set_label),
        // Without HTTPS there is no clipboard. The dialog shows the link.
        Err(_) => set_open.emit(true),
    }
}

fn link_problem(address: &Result<String, String>) -> Option<String> {
    match address {
        Ok(address) => wavepass_share::link::warning(address),
        Err(problem) => Some(problem.clone()),
    }
}

/// A run, and the addresses that were made from it.
struct Prepared {
    input: Rc<str>,
    report: Rc<Report>,
    link: Result<String, String>,
    explorer: Option<String>,
}

async fn prepare(scene: Scene, report: Rc<Report>) -> Prepared {
    let explorer = match Run::new(&scene.work.ir, &report).and_then(|run| run.explorer_state()) {
        Some(state) => explorer_address(&glue::deflate(&state).await.to_vec()),
        None => None,
    };
    Prepared { link: scene.address().await, input: scene.work.ir, report, explorer }
}

#[derive(PartialEq, Properties)]
struct DialogProps {
    shared: Props,
    on_close: Callback<Event>,
}

#[component]
fn Dialog(DialogProps { shared, on_close }: &DialogProps) -> Html {
    let node = use_node_ref();
    let answer = use_answer(query(&shared.scene));
    let prepared = use_state(|| None);
    let (dialog, setter) = (node.clone(), prepared.setter());
    use_effect_with((shared.scene.clone(), answer.report.clone()), move |(scene, report)| {
        _ = dialog.cast().map(|dialog: HtmlDialogElement| dialog.show_modal());
        let (scene, report) = (scene.clone(), report.clone());
        spawn_local(async move { setter.set(Some(Rc::new(prepare(scene, report).await))) });
    });
    let ready = prepared.as_ref().filter(|it| !answer.is_pending && it.report == answer.report);
    let scene = shared.scene.clone();
    let session = Callback::from(move |()| scene.session().into_file());
    html! {
        <dialog class="export" ref={node} aria-labelledby="export-title" onclose={on_close}
            aria-busy={ready.is_none().to_string()}>
            <form class="bar" method="dialog">
                <h2 id="export-title">{"Export"}</h2>
                <button>{"Close"}</button>
            </form>
            if let Some(problem) = prepared.as_ref().and_then(|it| link_problem(&it.link)) {
                <p class="problem warning notice" role="alert">
                    {problem}{" Send the session file instead."}
                </p>
            }
            if let Some(link) = prepared.as_ref().and_then(|it| it.link.clone().ok()) {
                <label class="choice">
                    <b>{"Link"}</b>
                    <input class="grow" readonly=true value={link} onfocus={select_all} />
                </label>
            }
            {row(["Session file", "All that a link holds. Open it on this page.", "session.ll"], session)}
            if let Some(ready) = ready {
                {exports(ready, shared, on_close)}
            } else {
                <p class="empty">{"Running…"}</p>
            }
        </dialog>
    }
}

fn select_all(event: FocusEvent) {
    event.target_unchecked_into::<HtmlInputElement>().select();
}

/// A run of its own, since the page's shows remarks that the arguments do not ask for.
fn query(scene: &Scene) -> Option<Query> {
    let args = arguments::words(&scene.work.args)?;
    let mut query = Query { ir: scene.work.ir.clone(), args, ..Query::default() };
    query.extras.bare_input = true;
    Some(query)
}

fn exports(prepared: &Prepared, shared: &Props, on_close: &Callback<Event>) -> Html {
    let Prepared { input, report, link, explorer } = prepared;
    let Some(run) = Run::new(input, report) else {
        let message = "The other exports need arguments that wavepass can read.";
        return html!(<><p class="empty">{message}</p>{problems::of_view(report, None)}</>);
    };
    let export = |labels, write: Box<dyn Fn(Run) -> String>| {
        let (input, report) = (input.clone(), report.clone());
        let text = move |()| Run::new(&input, &report).map(&write).unwrap_or_default();
        row(labels, Callback::from(text))
    };
    let bug_report = run.bug_report(&shared.catalogue, link.as_deref().ok());
    let length = bug_report.chars().count();
    let (catalogue, on_close) = (shared.catalogue.clone(), on_close.clone());
    let reduce = shared.on_reduce.reform(move |event: MouseEvent| on_close.emit(event.into()));
    html! {
        <>
            if !report.output.is_empty() {
                {export(["Output", "The module after the passes.", "output.ll"],
                    Box::new(|run| run.output()))}
            }
            if run.can_be_a_test() {
                {export(["Lit test", "The input, with RUN and CHECK lines for LLVM.", "test.ll"],
                    Box::new(|run| run.lit_test()))}
            }
            {export(["Bug report", "Markdown: version, command, input, output and link.", "report.md"],
                Box::new(move |_| bug_report.clone()))}
            if length > LONGEST_ISSUE {
                <p class="problem warning notice">
                    {format!("That report has {length} characters, and GitHub takes {LONGEST_ISSUE}. ")}
                    <button onclick={reduce}>{"Reduce the input"}</button>{" or attach it:"}
                </p>
                {export(["Short report", "The same without the input and the output.", "report.md"],
                    Box::new(move |run| run.short_bug_report(&catalogue)))}
                {export(["Attachment", "The input, under a name that GitHub takes.", ATTACHMENT],
                    Box::new(|run| run.attachment()))}
            }
            {export(["Shell command", "LLVM's opt, with the input in a here-document.", "run.sh"],
                Box::new(|run| run.shell_command()))}
            {compiler_explorer(explorer.clone())}
            for caveat in run.caveats() {
                <p class="problem"><b>{"Noted in these exports:"}</b>{" "}{caveat}</p>
            }
        </>
    }
}

fn row([title, description, file]: [&'static str; 3], text: Callback<(), String>) -> Html {
    let saved = text.clone();
    html! {
        <div class="choice" role="group" aria-label={title}>
            <p><b>{title}</b>{description}</p>
            <CopyButton label="Copy" {text} />
            <button onclick={move |_| glue::save_as(file, &saved.emit(()))}>{"Download"}</button>
        </div>
    }
}

fn compiler_explorer(address: Option<String>) -> Html {
    html! {
        <div class="choice">
            if let Some(href) = address {
                <p>
                    <a {href} target="_blank" rel="noreferrer">{"Open in Compiler Explorer"}</a>
                    {"This link sends your IR to godbolt.org, which runs the opt of LLVM 22.1.0."}
                </p>
            } else {
                <p><b>{"Compiler Explorer"}</b>{"The input is too large for a link to it."}</p>
            }
        </div>
    }
}
