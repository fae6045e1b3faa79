//! `kernel-info` as a table, with the input beside the output.

use std::rc::Rc;

use wavepass_api::views::{FIGURES, Finding, Kernel, Question};
use wavepass_api::{Diagnostic, Remark, Topic};
use yew::prelude::*;

use super::{Action, View, ViewProps, frame};
use crate::query::use_answer;
use crate::widgets::{empty, line_link, position_link, use_paging};

pub const VIEW: View = View::new("Kernels", |props| html!(<Kernels ..props />));

struct Column {
    heading: &'static str,
    /// One figure, or the two ends of a range.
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
const COLUMNS: [Column; 8] = [
    column("Allocas", &["Allocas"], |name| name == "Alloca"),
    column("Alloca bytes", &["AllocasStaticSizeSum"], |name| name == "Alloca"),
    column("Direct calls", &["DirectCalls"], |name| name.starts_with("Direct")),
    column("Indirect calls", &["IndirectCalls"], |name| name.starts_with("Indirect")),
    column("Flat accesses", &["FlatAddrspaceAccesses"], |name| name == "FlatAddrspaceAccess"),
    column("Group size", &["amdgpu-flat-work-group-size[0]", "amdgpu-flat-work-group-size[1]"], |_| false),
    column("Waves per EU", &["amdgpu-waves-per-eu[0]", "amdgpu-waves-per-eu[1]"], |_| false),
    column("maxntid x", &["maxntidx"], |_| false),
];

impl Column {
    fn values(&self, kernel: &Kernel, side: usize) -> Vec<i64> {
        let value = |name| *kernel.figures[side].get(FIGURES.iter().position(|it| it == name)?)?;
        self.figures.iter().filter_map(value).collect()
    }

    fn text(&self, kernel: &Kernel) -> String {
        let [before, after] = [0, 1].map(|side| {
            self.values(kernel, side).iter().map(i64::to_string).collect::<Vec<_>>().join("–")
        });
        match after.as_str() {
            _ if before == after => before,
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

/// A column, or the names, and whether the order is descending.
type Order = Option<(Option<usize>, bool)>;
/// A function's name, and a column.
type Cell = Option<(String, usize)>;

#[component]
fn Kernels(props: &ViewProps) -> Html {
    let (order, cell) = (use_state(Order::default), use_state(Cell::default));
    let answer =
        use_answer(Some(props.ask(Question::Kernels(cell.as_ref().map(|it| it.0.clone())))));
    let kernels = match &answer.report.finding {
        Some(Finding::Kernels(kernels)) => kernels.as_slice(),
        _ => &[],
    };
    let (shown, more) = use_paging(kernels.len());
    let open = cell.as_ref().and_then(|(name, column)| {
        Some((kernels.iter().find(|kernel| kernel.name == *name)?, &COLUMNS[*column]))
    });
    use_pins(open, &props.on_action);
    let is_used =
        |&index: &usize| kernels.iter().any(|it| !COLUMNS[index].values(it, 0).is_empty());
    let columns: Vec<usize> = (0..COLUMNS.len()).filter(is_used).collect();
    let body = html! {
        if !kernels.is_empty() {
            <p class="summary">
                {"Where the passes changed a figure, it reads input → output. Select one for its lines."}
            </p>
            <div class="table" tabindex="0">
                <table aria-label="Kernels">
                    <thead><tr>
                        {heading(None, &order)}
                        {for columns.iter().map(|&index| heading(Some(index), &order))}
                        <th>{"Wave size"}</th>
                    </tr></thead>
                    <tbody>
                        {for sorted(kernels, *order).into_iter().take(shown).map(|it| row(it, &columns, &cell, props))}
                    </tbody>
                </table>
                {more}
            </div>
            {open.map(|(kernel, column)| lines(kernel, column, props))}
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

fn sorted(kernels: &[Kernel], order: Order) -> Vec<&Kernel> {
    let mut sorted: Vec<&Kernel> = kernels.iter().collect();
    match order {
        None => sorted.sort_by_key(|kernel| !kernel.is_kernel),
        Some((None, _)) => sorted.sort_by_key(|kernel| &kernel.name),
        Some((Some(index), _)) => {
            sorted.sort_by_cached_key(|it| [1, 0].map(|side| COLUMNS[index].values(it, side)));
        }
    }
    if order.is_some_and(|(_, descending)| descending) {
        sorted.reverse();
    }
    sorted
}

fn heading(column: Option<usize>, order: &UseStateHandle<Order>) -> Html {
    let descending = order.filter(|(by, _)| *by == column).map(|(_, descending)| descending);
    let next = Some((column, descending.map_or(column.is_some(), |descending| !descending)));
    let order = order.clone();
    html! {
        <th aria-sort={descending.map(|it| if it { "descending" } else { "ascending" })}>
            <button class="link" onclick={move |_| order.set(next)}>
                {column.map_or("Function", |index| COLUMNS[index].heading)}
            </button>
        </th>
    }
}

fn row(kernel: &Kernel, columns: &[usize], cell: &UseStateHandle<Cell>, props: &ViewProps) -> Html {
    let figure = |&index: &usize| {
        let (this, text) = (Some((kernel.name.clone(), index)), COLUMNS[index].text(kernel));
        let (is_open, cell) = (**cell == this, cell.clone());
        html! {
            <td class={classes!(text.contains('→').then_some("marked"))}>
                if !text.is_empty() {
                    <button class="link" aria-pressed={is_open.to_string()}
                        onclick={move |_| cell.set(this.clone().filter(|_| !is_open))}>{text}</button>
                }
            </td>
        }
    };
    html! {
        <tr>
            <th scope="row">
                {position_link(&kernel.name, kernel.position, &props.on_reveal)}
                if kernel.is_kernel { <small>{" kernel"}</small> }
            </th>
            {for columns.iter().map(figure)}
            if let Some((size, source)) = &kernel.wave_size {
                <td>{size}<small>{format!(" {source}")}</small></td>
            } else {
                <td><small>{"not known"}</small></td>
            }
        </tr>
    }
}

fn lines(kernel: &Kernel, column: &Column, props: &ViewProps) -> Html {
    const MAX_LISTED: usize = 200;
    let side = |(side, name): (usize, &str)| {
        let count = column.remarks(kernel, side).count();
        html! {
            <>
                <h3>{format!("{} of {} in the {name}", column.heading, kernel.name)}</h3>
                <ul>
                    for remark in column.remarks(kernel, side).take(MAX_LISTED) {
                        <li>
                            <span class="message">{&remark.message}</span>
                            {line_link(remark.span.as_ref(), &props.on_reveal)}
                        </li>
                    }
                    if count > MAX_LISTED { <li>{format!("and {} more", count - MAX_LISTED)}</li> }
                </ul>
            </>
        }
    };
    html! {
        <div class="remarks" data-testid="figure" tabindex="0">
            {for ["input", "output"].into_iter().enumerate().map(side)}
        </div>
    }
}
