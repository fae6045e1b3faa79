//! `called-value-propagation`: lists in `!callees` the few functions that an indirect call may reach.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::calls::{CallGraph, direct_calls, has_exact_body, is_address_taken};
use wavepass_ir::{
    Arrange, AttrKind, Block, Def, Function, Inst, MdKind, Module, Op, Value, Visit, depth_first,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved, Switch};
use wavepass_transform::propagation::is_only_loaded_and_stored;

use crate::signature::returns;

pub const PASS: PassEntry =
    PassEntry::module("called-value-propagation", "CalledValuePropagationPass", run)
        .describe("Lists the functions that an indirect call may reach, if they are few")
        .switches(&[&MOST]);

const MOST: Switch =
    Switch::count("cvp-max-functions-per-value", "The most functions to list for one call (4)");
const MOST_PHI_ENTRIES: usize = 64;

fn run(cx: &mut Context) -> PassResult {
    let (m, most) = (&mut *cx.module, cx.options.count(&MOST).unwrap_or(4) as usize);
    let is_indirect =
        |&it: &Inst| matches!(m[it].op, Op::Call(_) | Op::Invoke(_)) && m.callee(it).is_local();
    let mut calls: Vec<Inst> =
        m.definitions().flat_map(|it| m.function_insts(it)).filter(is_indirect).collect();
    if calls.is_empty() {
        return Ok(Preserved::all());
    }
    let (live, mut known, mut changed) = (live_blocks(m), FxHashMap::default(), false);
    calls.retain(|&it| live.contains(&m.block_of(it)));
    for call in calls {
        let callees = known
            .entry(m.callee(call))
            .or_insert_with(|| possible_callees(m, m.callee(call), &live, most));
        if let Some(callees) = callees.as_ref().filter(|it| !it.is_empty()) {
            let entries: Vec<_> = callees.iter().map(|&it| Some(m.md_value(it.into()))).collect();
            let list = m.md_tuple(&entries);
            m.set_attachment(call, MdKind::CALLEES, Some(list));
            changed = true;
        }
    }
    // LLVM keeps every analysis, and none of them reads the list.
    Ok(Preserved::functions().and::<CallGraph>().if_changed(changed))
}

fn is_closed(m: &Module, function: Function) -> bool {
    m.global(function).linkage.is_local() && !is_address_taken(m, function)
}

fn is_followed(m: &Module, function: Function) -> bool {
    has_exact_body(m, function) && !m.function_has_attr(function, AttrKind::Naked)
}

fn live_blocks(m: &Module) -> FxHashSet<Block> {
    let roots = m.definitions().filter(|&it| !is_closed(m, it)).map(|it| m.entry_block(it));
    let onward = |block| {
        let callees =
            m.insts(block).filter_map(|it| m.called_function(it)).filter(|&it| is_followed(m, it));
        m.successors(block).chain(callees.map(|it| m.entry_block(it)))
    };
    depth_first(roots, onward).filter_map(Visit::entered).collect()
}

/// Follows `pointer` back to where it may come from. The result is sorted by name.
fn possible_callees(
    m: &Module,
    pointer: Value,
    live: &FxHashSet<Block>,
    most: usize,
) -> Option<Vec<Function>> {
    let (mut pending, mut seen, mut found) = (vec![pointer], FxHashSet::default(), Vec::new());
    let runs = |inst: &Inst| live.contains(&m.block_of(*inst));
    while let Some(value) = pending.pop() {
        match value.def() {
            _ if !seen.insert(value) => {}
            Def::Inst(inst) if !runs(&inst) => {}
            Def::Arg(param) => {
                let calls = direct_calls(m, m.function_of(param).filter(|&it| is_closed(m, it))?);
                pending.extend(
                    calls.into_iter().filter(runs).map(|it| m.operand(it, m.arg_index(param))),
                );
            }
            Def::Inst(inst) => match (m[inst].op, m.operands(inst)) {
                (Op::Phi, entries) if entries.len() <= MOST_PHI_ENTRIES => pending.extend(entries),
                (Op::Select, [_, arms @ ..]) => pending.extend(arms),
                (Op::Load(_), [address]) => {
                    let variable =
                        address.as_variable().filter(|&it| is_only_loaded_and_stored(m, it))?;
                    let stores = m
                        .inst_users(variable)
                        .filter(|it| runs(it) && matches!(m[*it].op, Op::Store(_)));
                    pending
                        .extend(stores.map(|it| m.operand(it, 0)).chain(m.initializer(variable)));
                }
                _ => {
                    let exits =
                        returns(m, m.called_function(inst).filter(|&it| is_followed(m, it))?);
                    pending.extend(exits.into_iter().filter(runs).map(|it| m.operand(it, 0)));
                }
            },
            _ if m.is_null(value) => {}
            _ => {
                let function = m.strip_pointer_casts(value).as_function()?;
                found.extend((!found.contains(&function)).then_some(function));
                (found.len() <= most).then_some(())?;
            }
        }
    }
    found.arrange_by(|&a, &b| m.name(a).cmp(m.name(b)));
    Some(found)
}
