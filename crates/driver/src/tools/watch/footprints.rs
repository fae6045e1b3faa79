//! How much LDS and private memory each kernel takes, with all that it calls.

use rustc_hash::FxHashMap;
use wavepass_analysis::calls::{Callee, call_sites};
use wavepass_api::views::{Footprint, Piece};
use wavepass_ir::{Function, Module, Op, strongly_connected};
use wavepass_passes::Options;
use wavepass_passes::lds::layout::{Reason, Slot, layouts};
use wavepass_text::Printer;

use super::{position, printed_name};
use crate::input::spans::Spans;

/// The total of each kernel, and what makes it up.
pub(super) type Footprints = FxHashMap<Function, (u64, Footprint)>;

/// Only `detailed` gets its pieces.
pub(super) fn of_lds(
    m: &Module,
    options: &Options,
    spans: &Spans,
    detailed: Option<&str>,
) -> Option<Footprints> {
    let padding =
        |bytes| Piece { bytes, note: "padding".into(), is_wasted: true, ..Piece::default() };
    let mut found = Footprints::default();
    for (kernel, layout) in layouts(m, options)? {
        let open_end =
            layout.has_dynamic.then(|| "dynamic LDS follows, whose size the launch gives".into());
        let (mut pieces, mut end) = (Vec::new(), 0);
        if detailed == Some(&printed_name(m, kernel)) {
            for Slot { variable, address, size, reason } in layout.slots {
                pieces.extend((address > end).then(|| padding(address - end)));
                let note = match reason {
                    Reason::Named => "",
                    Reason::Called => "for a function that it may call",
                    Reason::Neighbour => "unused here, but in the struct that kernels share",
                };
                pieces.push(Piece {
                    name: Printer::new(m).operand_text(variable.into()),
                    position: position(m, variable.into(), spans),
                    bytes: size,
                    note: note.into(),
                    is_wasted: reason == Reason::Neighbour,
                });
                end = end.max(address.saturating_add(size));
            }
            pieces.extend((layout.size > end).then(|| padding(layout.size - end)));
        }
        found.insert(kernel, (layout.size, Footprint { open_end, pieces }));
    }
    Some(found)
}

/// A function's allocas, and those along the calls from it that have the most.
#[derive(Clone, Default)]
struct Stack {
    own: u64,
    total: u64,
    deepest: Option<Function>,
    open_end: Option<String>,
}

pub(super) fn of_stacks(m: &Module, spans: &Spans, detailed: Option<&str>) -> Footprints {
    let kernels: Vec<Function> = m.definitions().filter(|&it| m[it].conv.is_kernel()).collect();
    let mut stacks = FxHashMap::<Function, Stack>::default();
    for component in strongly_connected(&kernels, &|it| callees(m, it).flatten().collect()) {
        for &function in component.iter().rev() {
            stacks.insert(function, Stack::of(m, function, &stacks));
        }
    }
    let of_kernel = |kernel| {
        let is_detailed = detailed == Some(&printed_name(m, kernel));
        let chain = std::iter::successors(is_detailed.then_some(kernel), |it| stacks[it].deepest);
        let frame = |function| Piece {
            name: printed_name(m, function),
            position: position(m, function.into(), spans),
            bytes: stacks[&function].own,
            ..Piece::default()
        };
        let Stack { total, open_end, .. } = stacks[&kernel].clone();
        (kernel, (total, Footprint { open_end, pieces: chain.map(frame).collect() }))
    };
    kernels.into_iter().map(of_kernel).collect()
}

/// An absent callee is an unknown one.
fn callees(m: &Module, function: Function) -> impl Iterator<Item = Option<Function>> {
    call_sites(m, function).flat_map(|(_, callee)| match callee {
        Callee::Direct(it) if m.has_intrinsic_name(it) => Vec::new(),
        Callee::Direct(it) => vec![Some(it)],
        Callee::Listed(all) => all.into_iter().map(Some).collect(),
        Callee::Assembly => Vec::new(),
        Callee::Unknown => vec![None],
    })
}

impl Stack {
    /// A callee that is not `known` yet leads back to `function`.
    fn of(m: &Module, function: Function, known: &FxHashMap<Function, Self>) -> Self {
        let because = |words| Some(format!("{} {words}", printed_name(m, function)));
        let mut stack = Self::default();
        if !m.has_body(function) {
            stack.open_end = because("has no body here");
        }
        for inst in m.function_insts(function) {
            let Op::Alloca { ty, align, .. } = m[inst].op else { continue };
            match m.as_u64(m.operand(inst, 0)).filter(|_| m.is_static_alloca(inst)) {
                Some(count) => {
                    let start =
                        stack.own.checked_next_multiple_of(align.bytes()).unwrap_or(u64::MAX);
                    stack.own = start.saturating_add(m.alloc_size(ty).saturating_mul(count));
                }
                None => stack.open_end = because("has a dynamic alloca"),
            }
        }
        let mut most = 0;
        for callee in callees(m, function) {
            let inner = callee.map(|it| known.get(&it));
            if let Some(Some(inner)) = inner.filter(|it| it.is_some_and(|it| it.total > most)) {
                (most, stack.deepest) = (inner.total, callee);
            }
            stack.open_end = stack.open_end.or_else(|| match inner {
                None => because("calls through a pointer"),
                Some(None) => because("is recursive"),
                Some(Some(inner)) => inner.open_end.clone(),
            });
        }
        Self { total: stack.own.saturating_add(most), ..stack }
    }
}
