//! Removes the edges that lead only to undefined behaviour.

use wavepass_analysis::tracking::always_continues;
use wavepass_ir::{AttrKind, AttrPlace, Block, Inst, Module, Op, Value};
use wavepass_transform::{
    branch_weights, change_to_call, drop_branch_edge, erase_dead_blocks, keep_branch_weights,
    remove_predecessor, set_branch_weights,
};

use super::edges::distinct;
use super::{Next, Simplifier};

impl Simplifier<'_> {
    /// What surely runs into `unreachable` need not run.
    pub(super) fn shorten_dead_end(&mut self, end: Inst) -> Option<Next> {
        let m = &mut *self.m;
        let (block, version) = (m.block_of(end), m[self.function].version());
        m.erase_records(end);
        // A pad may go only if the edges that unwind to it can.
        let keeps_pad =
            m.predecessors(block).any(|from| !matches!(m[m.terminator(from)].op, Op::Invoke(_)));
        let is_needless = |m: &Module, inst: Inst| {
            always_continues(m, inst) && !(keeps_pad && m[inst].op.is_eh_pad())
        };
        while let Some(last) = m.prev_inst(end).filter(|&last| is_needless(m, last)) {
            m.erase_records(last);
            m.erase_inst(last);
        }
        if m.prev_inst(end).is_none() {
            for from in distinct(m.predecessors(block)) {
                let terminator = m.terminator(from);
                match m[terminator].op {
                    Op::Br => drop_branch_edge(m, terminator, block),
                    Op::Switch => remove_cases_if(m, terminator, |_, _, target| target == block),
                    Op::Invoke(_) if m.successor(terminator, 1) == block => {
                        let call = change_to_call(m, terminator);
                        if !m.call_has_attr(call, AttrKind::NoUnwind) {
                            m.add_call_attr(call, AttrPlace::Function, AttrKind::NoUnwind);
                        }
                    }
                    _ => {}
                }
            }
            if m.predecessors(block).next().is_none() && !m.is_entry_block(block) {
                erase_dead_blocks(m, &[block]);
            }
        }
        (m[self.function].version() != version).then_some(Next::NextBlock)
    }
}

/// Removes the cases that `unwanted` picks by value and target, and keeps phis and weights in step.
pub(super) fn remove_cases_if(
    m: &mut Module,
    switch: Inst,
    unwanted: impl Fn(&Module, Value, Block) -> bool,
) {
    let mut index = 0;
    while let Some(&value) = m.case_values(switch).get(index) {
        if unwanted(m, value, m.successor(switch, index + 1)) {
            remove_case(m, switch, index);
        } else {
            index += 1;
        }
    }
}

pub(super) fn remove_case(m: &mut Module, switch: Inst, index: usize) {
    remove_predecessor(m, m.successor(switch, index + 1), m.block_of(switch));
    if let Some(mut weights) = branch_weights(m, switch) {
        weights.swap_remove(index + 1);
        match weights.len() {
            1 => set_branch_weights(m, switch, &[]),
            _ => keep_branch_weights(m, switch, &weights),
        }
    }
    m.remove_case(switch, index);
}
