//! `kernel-info` as a table, with the input beside the output.

use std::collections::BinaryHeap;
use std::rc::Rc;

use wavepass_api::views::{
    FIGURES, Finding, Footprint, Kernel, LDS_BYTES, PRIVATE_BYTES, Question,
};
use wavepass_api::{Diagnostic, Remark, Report, Topic};
use yew::prelude::*;

use super::footprint::footprint;
use super::rows::{List, Table};
use super::{Action, View, ViewProps, frame};
use crate::knobs::Knob;
use crate::names;
use crate::query::use_answer;
use crate::selection::Selection;
use crate::widgets::{empty, line_link, position_link};

pub const VIEW: View = View::new("Kernels", super::tabs::COST, |props| html!(<Kernels ..props />));

struct Column {
    heading: &'static str,
    /// One figure, the two ends of a range, or three dimensions.
    figures: &'static [&'static str],
    /// Whether the remark of this name is one that the figure counts.
    counts: fn(&str) -> bool,
}

const fn column(
    heading: &'static str,
    figures: &'static [&'static str],
    counts: fn(&str) -> bool,
) -> Column {
    Column { heading, figures, counts }
}

#[rustfmt::skip]
const COLUMNS: [Column; 15] = [
    column("Allocas", &["Allocas"], |name| name == "Alloca"),
    column("Alloca bytes", &["AllocasStaticSizeSum"], |name| name == "Alloca"),
    column("Dynamic allocas", &["AllocasDyn"], |name| name == "Alloca"),
    column("Direct calls", &["DirectCalls"], |name| name.starts_with("Direct")),
    column("Indirect calls", &["IndirectCalls"], |name| name.starts_with("Indirect")),
    column("Flat accesses", &["FlatAddrspaceAccesses"], |name| name == "FlatAddrspaceAccess"),
    column("LDS bytes", &[LDS_BYTES], |_| false),
    column("Private bytes", &[PRIVATE_BYTES], |_| false),
    column("Group size", &["amdgpu-flat-work-group-size[0]", "amdgpu-flat-work-group-size[1]"], |_| false),
    column("Waves per EU", &["amdgpu-waves-per-eu[0]", "amdgpu-waves-per-eu[1]"], |_| false),
    column("Max groups", &["amdgpu-max-num-workgroups[0]", "amdgpu-max-num-workgroups[1]", "amdgpu-max-num-workgroups[2]"], |_| false),
    column("Max threads", &["maxntidx", "maxntidy", "maxntidz"], |_| false),
    column("Max cluster rank", &["maxclusterrank"], |_| false),
    column("OpenMP teams", &["omp_target_num_teams"], |_| false),
    column("OpenMP threads", &["omp_target_thread_limit"], |_| false),
];

/// AMDGPU's count of groups in a dimension that has no bound.
const UNBOUNDED: i64 = u32::MAX as i64;

impl Column {
    fn values(&self, kernel: &Kernel, side: usize) -> Vec<i64> {
        let value = |name| *kernel.figures[side].get(FIGURES.iter().position(|it| it == name)?)?;
        self.figures.iter().filter_map(value).collect()
    }

    fn footprint<'a>(&self, kernel: &'a Kernel, side: usize) -> Option<&'a Footprint> {
        match self.figures {
            [LDS_BYTES] => Some(&kernel.lds[side]),
            [PRIVATE_BYTES] => Some(&kernel.private[side]),
            _ => None,
        }
    }

    fn may_be_more(&self, kernel: &Kernel, side: usize) -> bool {
        self.footprint(kernel, side).is_some_and(|it| it.open_end.is_some())
    }

    /// Bounds that no function has, and memory of a kind that none takes, would only take room.
    fn is_worth_showing(&self, kernel: &Kernel) -> bool {
        let is_memory = matches!(self.figures, ["AllocasDyn" | LDS_BYTES | PRIVATE_BYTES]);
        let usual = if is_memory { 0 } else { UNBOUNDED };
        (0..2).any(|side| {
            self.may_be_more(kernel, side)
                || self.values(kernel, side).iter().any(|&it| it != usual)
        })
    }

    fn text(&self, kernel: &Kernel) -> String {
        let number = |value| if value == UNBOUNDED { "any".to_owned() } else { format!("{value}") };
        let between = if self.figures.len() == 2 { "–" } else { "×" };
        let [before, after] = [0, 1].map(|side| {
            let numbers: Vec<_> = self.values(kernel, side).into_iter().map(number).collect();
            numbers.join(between) + if self.may_be_more(kernel, side) { "+" } else { "" }
        });
        match after.as_str() {
            _ if before == after || is_deleted(kernel) => before,
            "" => format!("{before} → gone"),
            _ => format!("{before} → {after}"),
        }
    }

    fn remarks<'a>(&self, kernel: &'a Kernel, side: usize) -> impl Iterator<Item = &'a Remark> {
        kernel.remarks[side].iter().filter(|remark| match remark.figure {
            Some(_) => self.figures.contains(&remark.name.as_str()),
            None => (self.counts)(&remark.name),
        })
    }
}

fn is_deleted(kernel: &Kernel) -> bool {
    kernel.figures[1].is_empty()
}

/// A column, or the names, and whether the order is descending.
type Order = Option<(Option<usize>, bool)>;
/// A function's name, and a column.
type Cell = Option<(String, usize)>;

/// Links name a column by its heading.
fn column_named(heading: &str) -> Option<usize> {
    COLUMNS.iter().position(|column| column.heading == heading)
}

fn kernels(report: &Report) -> &[Kernel] {
    match &report.finding {
        Some(Finding::Kernels(kernels)) => kernels,
        _ => &[],
    }
}

#[component]
fn Kernels(props: &ViewProps) -> Html {
    let order = props.knobs.text(Knob::KernelOrder).split_once(':');
    let order: Order = order.map(|(heading, way)| (column_named(heading), way == "descending"));
    let cell = props.knobs.text(Knob::KernelFigure).split_once(':');
    let cell: Cell =
        cell.and_then(|(heading, name)| Some((name.to_owned(), column_named(heading)?)));
    let answer =
        use_answer(Some(props.ask(Question::Kernels(cell.as_ref().map(|it| it.0.clone())))));
    let all = kernels(&answer.report);
    let open = cell.as_ref().and_then(|(name, column)| {
        Some((
            all.iter().find(|it| it.name == *name && props.filter.keeps(name))?,
            &COLUMNS[*column],
        ))
    });
    use_pins(open, &props.on_action);
    let layout = use_memo((answer.report.clone(), order, props.filter.clone()), |_| {
        let mut rows = sorted(all, order);
        rows.retain(|&index| props.filter.keeps(&all[index].name));
        let is_used = |&column: &usize| all.iter().any(|it| COLUMNS[column].is_worth_showing(it));
        (rows, (0..COLUMNS.len()).filter(is_used).collect::<Vec<_>>())
    });
    let (rows, columns) = &*layout;
    let function = props.selection.function.as_ref();
    let selected = rows.iter().position(|&index| Some(&all[index].name) == function);
    let (report, drawn, view) = (answer.report.clone(), layout.clone(), props.clone());
    let draw = Callback::from(move |index: usize| {
        row(&kernels(&report)[drawn.0[index]], &drawn.1, &cell, &view)
    });
    // The table would scroll after the selected row, and away from the top of the new order.
    let set_order = props.set(Knob::KernelOrder);
    let on_order = props.select(move |selection, order| {
        set_order.emit(order);
        *selection = Selection { launch: selection.launch.clone(), ..Selection::default() };
    });
    let body = html! {
        if !rows.is_empty() {
            <p class="summary">
                {"Where the passes changed a figure, it reads input → output. Select one for its lines."}
            </p>
            <Table label="Kernels" count={rows.len()} {selected} {draw}>
                {heading(None, order, &on_order)}
                {for columns.iter().map(|&index| heading(Some(index), order, &on_order))}
                <th>{"Wave size"}</th>
            </Table>
            if let Some((kernel, column)) = open {
                {lines(kernel, column, props)}
            }
        } else if !all.is_empty() {
            {props.filter.nothing_left()}
        } else if answer.report.finding.is_some() {
            {empty("The module defines no function.")}
        }
    };
    frame(&[&answer], props, body)
}

/// Pins the open figure's remarks to their lines in the editor, while it is open.
#[hook]
fn use_pins(open: Option<(&Kernel, &Column)>, on_action: &Callback<Action>) {
    let remarks = open.into_iter().flat_map(|(kernel, column)| column.remarks(kernel, 0));
    let pin =
        |it: &Remark| Some(Diagnostic::note(Topic::Pass, &it.message).with_span(it.span.clone()?));
    let on_action = on_action.clone();
    use_effect_with(remarks.filter_map(pin).collect::<Rc<[_]>>(), move |pins| {
        on_action.emit(Action::Pin(pins.clone()));
        move || on_action.emit(Action::Pin(Rc::default()))
    });
}

fn sorted(kernels: &[Kernel], order: Order) -> Vec<usize> {
    let key = |kernel: &Kernel| match order {
        None => (vec![i64::from(!kernel.is_kernel)], String::new()),
        Some((None, _)) => (Vec::new(), names::readable(&kernel.name)),
        Some((Some(index), _)) => {
            ([1, 0].map(|side| COLUMNS[index].values(kernel, side)).concat(), String::new())
        }
    };
    // A heap is much less code than a sort, and the page is downloaded.
    let heap: BinaryHeap<_> = kernels.iter().map(key).zip(0..).collect();
    let mut sorted: Vec<usize> = heap.into_sorted_vec().into_iter().map(|it| it.1).collect();
    if order.is_some_and(|(_, descending)| descending) {
        sorted.reverse();
    }
    sorted
}

fn heading(column: Option<usize>, order: Order, on_order: &Callback<String>) -> Html {
    let descending = order.filter(|(by, _)| *by == column).map(|(_, descending)| descending);
    let way = |is_descending| if is_descending { "descending" } else { "ascending" };
    let text = column.map_or("Function", |index| COLUMNS[index].heading);
    let next = format!("{text}:{}", way(descending.map_or(column.is_some(), |it| !it)));
    html! {
        <th aria-sort={descending.map(way)}>
            <button class="link" onclick={on_order.reform(move |_| next.clone())}>{text}</button>
        </th>
    }
}

fn row(kernel: &Kernel, columns: &[usize], cell: &Cell, props: &ViewProps) -> Html {
    let figure = |&index: &usize| {
        let (name, text) = (kernel.name.clone(), COLUMNS[index].text(kernel));
        let (is_open, set_cell) =
            (*cell == Some((name.clone(), index)), props.set(Knob::KernelFigure));
        // The row is selected too, so that it stays in sight above the figure's lines.
        let onclick = props.select(move |selection, _| {
            let this = format!("{}:{name}", COLUMNS[index].heading);
            set_cell.emit(if is_open { String::new() } else { this });
            selection.set_function(name.clone());
        });
        html! {
            <td class={classes!(text.contains('→').then_some("marked"))}>
                if !text.is_empty() {
                    <button class="link" aria-pressed={is_open.to_string()} {onclick}>{text}</button>
                }
            </td>
        }
    };
    html! {
        <>
            <th scope="row">
                {position_link(&kernel.name, kernel.position, &props.on_reveal)}
                if kernel.is_kernel { <small>{" kernel"}</small> }
                if is_deleted(kernel) { <small>{" deleted"}</small> }
            </th>
            {for columns.iter().map(figure)}
            if let Some((size, source)) = &kernel.wave_size {
                <td>{size}<small>{format!(" {source}")}</small></td>
            } else {
                <td><small>{"not known"}</small></td>
            }
        </>
    }
}

fn lines(kernel: &Kernel, column: &Column, props: &ViewProps) -> Html {
    let side = |(side, label): (usize, &'static str)| {
        if let Some(found) = column.footprint(kernel, side) {
            return footprint(label, found, &props.on_reveal);
        }
        let remarks: Vec<Remark> = column.remarks(kernel, side).cloned().collect();
        let (count, on_reveal) = (remarks.len(), props.on_reveal.clone());
        let draw = Callback::from(move |row: usize| {
            let Remark { message, span, .. } = &remarks[row];
            // The heading has named the function.
            let message = message.split_once("', ").map_or(message.as_str(), |(_, rest)| rest);
            html!(<><span class="message">{message}</span>{line_link(span.as_ref(), &on_reveal)}</>)
        });
        html! { <div><h3>{label}</h3><List {label} {count} {draw} /></div> }
    };
    html! {
        <div class="below" data-testid="figure">
            <p>{format!("{} of {}", column.heading, names::readable(&kernel.name))}</p>
            <div class="sides">{for ["In the input", "In the output"].into_iter().enumerate().map(side)}</div>
        </div>
    }
}
