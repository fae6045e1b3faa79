//! Which function is in which part, and the calls that pulled it there.

use std::collections::HashMap;
use std::iter::successors;
use std::rc::Rc;

use wavepass_api::{Placement, Position, Report, Split};
use yew::prelude::*;

use crate::widgets::{line_link, use_paging};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub report: Rc<Report>,
    pub on_reveal: Option<Callback<Position>>,
}

/// For each part, its functions with the caller of each.
type Callers = Vec<HashMap<u32, Option<u32>>>;

#[component]
pub fn Members(Props { report, on_reveal }: &Props) -> Html {
    let selected = use_state(|| None);
    let (shown, more) = use_paging(report.split.as_ref().map_or(0, |it| it.functions.len()));
    let Some(split) = &report.split else { return Html::default() };
    let callers: Callers = (split.parts.iter())
        .map(|part| part.members.iter().map(|it| (it.function, it.caller)).collect())
        .collect();
    let rows = (0..).zip(&split.functions).take(shown).map(|(id, function)| {
        let copies = callers.iter().filter(|part| part.contains_key(&id)).count();
        let cell = |part: &HashMap<_, _>| match part.get(&id) {
            None => html!(<td />),
            Some(None) => html!(<td>{"root"}</td>),
            Some(_) if copies > 1 => html!(<td class="marked">{"copy"}</td>),
            Some(_) => html!(<td>{"called"}</td>),
        };
        let (is_open, selected) = (*selected == Some(id), selected.clone());
        html! {
            <>
                <tr>
                    <th scope="row">
                        <button class="link" aria-expanded={is_open.to_string()}
                            onclick={move |_| selected.set((!is_open).then_some(id))}>
                            {format!("@{}", function.name)}
                        </button>
                    </th>
                    <td>{function.cost}</td>
                    {for callers.iter().map(cell)}
                </tr>
                if is_open {
                    <tr class="detail"><td colspan={(callers.len() + 2).to_string()}>
                        {reasons(id, split, &callers)}
                        {on_reveal.as_ref().map(|it| line_link(function.span.as_ref(), it))}
                    </td></tr>
                }
            </>
        }
    });
    html! {
        <div class="table" tabindex="0">
            <table aria-label="Functions by part">
                <thead><tr>
                    <th>{"Function (select one to see why)"}</th><th>{"Cost"}</th>
                    {for split.parts.iter().map(|part| html!(<th>{&part.file}</th>))}
                </tr></thead>
                <tbody>{for rows}</tbody>
            </table>
            {more}
        </div>
    }
}

fn reasons(id: u32, split: &Split, callers: &Callers) -> Html {
    let holders = split.parts.iter().zip(callers).filter(|(_, it)| it.contains_key(&id));
    let lines: Vec<Html> = holders
        .map(|(part, callers)| {
            let mut path: Vec<u32> = successors(Some(id), |it| *callers.get(it)?).collect();
            path.reverse();
            html! {
                <p>
                    {format!("In {}: ", part.file)}<code>{call_path(&path, split)}</code>
                    {placement(path[0], split)}
                </p>
            }
        })
        .collect();
    if lines.is_empty() {
        return html!(<p>{"No root reaches it, so LLVM defines it in no part."}</p>);
    }
    html!({for lines})
}

fn call_path(path: &[u32], split: &Split) -> String {
    let function = |id: u32| &split.functions[id as usize];
    let mut text = format!("@{}", function(path[0]).name);
    for (&caller, callee) in path.iter().zip(&path[1..]) {
        let how = match function(caller) {
            caller if caller.calls.contains(callee) => "",
            caller if caller.listed_callees.contains(callee) => " (by !callees)",
            _ => " (by an unknown indirect call)",
        };
        text += &format!(" → @{}{how}", function(*callee).name);
    }
    text
}

fn placement(root: u32, split: &Split) -> Option<String> {
    let cluster = split.clusters.iter().find(|cluster| cluster.roots.contains(&root))?;
    Some(match cluster.placement {
        Placement::MostShared => {
            format!(". That part already held {} of the root's cost.", cluster.shared_cost)
        }
        _ => ". That part was the smallest when the root was placed.".to_owned(),
    })
}
