//! The buttons that copy a link, and the dialog that exports the work.

use std::rc::Rc;

use wavepass_api::{Catalogue, Report};
use wavepass_share::export::Run;
use web_sys::HtmlDialogElement;
use yew::prelude::*;

use crate::link::Scene;
use crate::query::{Query, use_answer};
use crate::widgets::CopyButton;
use crate::{arguments, glue, problems};

#[derive(Clone, PartialEq, Properties)]
pub struct Props {
    pub scene: Scene,
    pub catalogue: Rc<Catalogue>,
}

#[component]
pub fn Share(props: &Props) -> Html {
    let is_open = use_state(|| false);
    let (scene, setter) = (props.scene.clone(), is_open.setter());
    let set_open = Callback::from(move |is_open| setter.set(is_open));
    let open = set_open.reform(|_| true);
    let on_close = set_open.reform(|_| false);
    let link = Callback::from(move |()| {
        let address = scene.address();
        // The dialog has the warning, and offers the file.
        set_open.emit(link_problem(&address).is_some());
        address.unwrap_or_default()
    });
    html! {
        <>
            <CopyButton label="Copy link" text={link} />
            <button aria-haspopup="dialog" onclick={open}>{"Export"}</button>
            if *is_open {
                <Dialog shared={props.clone()} {on_close} />
            }
        </>
    }
}

fn link_problem(address: &Result<String, String>) -> Option<String> {
    match address {
        Ok(address) => wavepass_share::link::warning(address),
        Err(problem) => Some(problem.clone()),
    }
}

#[derive(PartialEq, Properties)]
struct DialogProps {
    shared: Props,
    on_close: Callback<Event>,
}

#[component]
fn Dialog(DialogProps { shared, on_close }: &DialogProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        _ = node.cast().map(|dialog: HtmlDialogElement| dialog.show_modal());
    });
    let address = use_memo(shared.scene.clone(), Scene::address);
    let answer = use_answer(query(&shared.scene));
    let scene = shared.scene.clone();
    let session = Callback::from(move |()| scene.session().into_file());
    html! {
        <dialog class="export" ref={node} aria-labelledby="export-title" onclose={on_close}
            aria-busy={answer.is_pending.to_string()}>
            <form class="bar" method="dialog">
                <h2 id="export-title">{"Export"}</h2>
                <button>{"Close"}</button>
            </form>
            if let Some(problem) = link_problem(&address) {
                <p class="problem warning notice" role="alert">
                    {problem}{" Send the session file instead."}
                </p>
            }
            {row(["Session file", "All that a link holds. Open it on this page.", "session.ll"], session)}
            if answer.is_pending {
                <p class="empty">{"Running…"}</p>
            } else {
                {exports(&answer.report, shared, address)}
            }
        </dialog>
    }
}

/// A run of its own, since the page's shows remarks that the arguments do not ask for.
fn query(scene: &Scene) -> Option<Query> {
    let args = arguments::words(&scene.work.args)?;
    let mut query = Query { ir: scene.work.ir.clone(), args, ..Query::default() };
    query.extras.bare_input = true;
    Some(query)
}

fn exports(report: &Rc<Report>, shared: &Props, address: Rc<Result<String, String>>) -> Html {
    let input = &shared.scene.work.ir;
    let Some(run) = Run::new(input, report) else {
        let message = "The other exports need arguments that wavepass can read.";
        return html!(<><p class="empty">{message}</p>{problems::of_view(report, None)}</>);
    };
    let export = |labels, write: Box<dyn Fn(Run) -> String>| {
        let (input, report) = (input.clone(), report.clone());
        let text = move |()| Run::new(&input, &report).map(&write).unwrap_or_default();
        row(labels, Callback::from(text))
    };
    let catalogue = shared.catalogue.clone();
    let bug_report = move |run: Run| run.bug_report(&catalogue, address.as_deref().ok());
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
                Box::new(bug_report))}
            {export(["Shell command", "LLVM's opt, with the input in a here-document.", "run.sh"],
                Box::new(|run| run.shell_command()))}
            {compiler_explorer(&run)}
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

fn compiler_explorer(run: &Run) -> Html {
    html! {
        <div class="choice">
            if let Some(href) = run.compiler_explorer() {
                <p>
                    <a {href} target="_blank" rel="noreferrer">{"Open in Compiler Explorer"}</a>
                    {"This link sends your IR to godbolt.org, which runs the opt of LLVM's trunk."}
                </p>
            } else {
                <p><b>{"Compiler Explorer"}</b>{"The input is too large for a link to it."}</p>
            }
        </div>
    }
}
