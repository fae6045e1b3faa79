//! Which function is in which part, and the calls that pulled it there.

use std::iter::successors;
use std::rc::Rc;

use wavepass_api::{Placement, Position, Report, Split};
use yew::prelude::*;

use crate::names::{self, printed};
use crate::views::ViewProps;
use crate::views::rows::Table;
use crate::widgets::line_link;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub report: Rc<Report>,
    pub view: ViewProps,
    pub on_reveal: Option<Callback<Position>>,
}

/// For each part and each function: whether the part holds it, and then for which caller.
type Callers = Vec<Vec<Option<Option<u32>>>>;

fn callers(split: &Split) -> Callers {
    let of_part = |part: &wavepass_api::Part| {
        let mut callers = vec![None; split.functions.len()];
        part.members.iter().for_each(|it| callers[it.function as usize] = Some(it.caller));
        callers
    };
    split.parts.iter().map(of_part).collect()
}

#[component]
pub fn Members(Props { report, view, on_reveal }: &Props) -> Html {
    let callers = use_memo(report.clone(), |it| it.split.as_ref().map(callers).unwrap_or_default());
    let Some(split) = &report.split else { return Html::default() };
    let name = |id: usize| &split.functions[id].name;
    let ids: Rc<[usize]> =
        (0..split.functions.len()).filter(|&id| view.filter.keeps(name(id))).collect();
    if ids.is_empty() {
        return view.filter.nothing_left();
    }
    let wanted = view.selection.function.as_ref();
    let selected = wanted.and_then(|it| ids.iter().position(|&id| printed(name(id)) == *it));
    let on_pick = view.select(|selection, name| selection.set_function(name));
    let (drawn, rows, held) = (report.clone(), ids.clone(), callers.clone());
    let draw = Callback::from(move |index: usize| {
        let row = |split| row(rows[index], split, &held, &on_pick);
        drawn.split.as_ref().map(row).unwrap_or_default()
    });
    html! {
        <>
            <Table label="Functions by part" count={ids.len()} {selected} {draw}>
                <th>{"Function (select one to see why)"}</th><th>{"Cost"}</th>
                {for split.parts.iter().map(|part| html!(<th>{&part.file}</th>))}
            </Table>
            if let Some(id) = selected.map(|row| ids[row]) {
                <div class="why" role="status" tabindex="0">
                    {reasons(id as u32, split, &callers)}
                    {on_reveal.as_ref().map(|it| line_link(split.functions[id].span.as_ref(), it))}
                </div>
            }
        </>
    }
}

fn row(id: usize, split: &Split, callers: &Callers, on_pick: &Callback<String>) -> Html {
    let copies = callers.iter().filter(|part| part[id].is_some()).count();
    let cell = |part: &Vec<_>| {
        let text = match part[id] {
            None => "",
            Some(None) => "root",
            Some(_) if copies > 1 => "copy",
            Some(_) => "called",
        };
        html!(<td class={(text == "copy").then_some("marked")}>{text}</td>)
    };
    let function = &split.functions[id];
    let name = printed(&function.name);
    html! {
        <>
            <th scope="row">
                <button class="link" onclick={on_pick.reform(move |_| name.clone())}>
                    {names::view(&format!("@{}", function.name))}
                </button>
            </th>
            <td>{function.cost}</td>
            {for callers.iter().map(cell)}
        </>
    }
}

fn reasons(id: u32, split: &Split, callers: &Callers) -> Html {
    let holders = split.parts.iter().zip(callers).filter(|(_, it)| it[id as usize].is_some());
    let lines: Vec<Html> = holders
        .map(|(part, callers)| {
            let mut path: Vec<u32> = successors(Some(id), |&it| callers[it as usize]?).collect();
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
    let name = |id: u32| names::readable(&format!("@{}", function(id).name));
    let mut text = name(path[0]);
    for (&caller, callee) in path.iter().zip(&path[1..]) {
        let how = match function(caller) {
            caller if caller.calls.contains(callee) => "",
            caller if caller.listed_callees.contains(callee) => " (by !callees)",
            _ => " (by an unknown indirect call)",
        };
        text += &format!(" → {}{how}", name(*callee));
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
