//! Applies what has been solved to a function, and takes out the blocks and edges that cannot run.

use rustc_hash::FxHashSet;
use wavepass_analysis::branch_weights;
use wavepass_ir::{Block, Function, Inst, MdKind, Module, Op, Position, Type};

use super::solver::Solver;
use crate::{CfgEditor, Copies, change_to_unreachable, remove_predecessor, set_branch_weights};

impl Solver<'_> {
    /// Returns whether the function changed.
    pub fn apply(&mut self, function: Function, cfg: &mut CfgEditor) -> bool {
        let (live, mut dead): (Vec<Block>, Vec<Block>) =
            self.m.blocks(function).partition(|&it| self.is_live(it));
        let insts: Vec<Inst> = live.iter().flat_map(|&block| self.m.insts(block)).collect();
        let mut changed = false;
        insts.into_iter().for_each(|inst| changed |= self.rewrite(inst));
        let (m, live_edges) = (&mut *self.m, &self.live_edges);
        let loses_edge =
            |&from: &Block| m.successors(from).any(|to| !live_edges.contains(&(from, to)));
        let pruned: Vec<Block> = live.into_iter().filter(loses_edge).collect();
        changed |= !dead.is_empty() || !pruned.is_empty();
        cfg.rewire(m, &[&dead[..], &pruned].concat(), |m| {
            for &block in &dead {
                change_to_unreachable(m, m.first_non_phi(block).unwrap_or(m.terminator(block)));
            }
            let mut trap = None;
            for &block in &pruned {
                remove_dead_edges(m, block, &|to| live_edges.contains(&(block, to)), &mut trap);
            }
        });
        dead.retain(|&block| !m.is_entry_block(block) && m.block_address_of(block).is_none());
        dead.into_iter().for_each(|block| cfg.erase_bypassed(m, block));
        self.copies_in(function).into_iter().for_each(|copy| bypass(self.m, copy));
        changed
    }

    /// Takes the solver's own instructions out of a duplicate of `original`.
    pub fn remove_duplicated_copies(&mut self, original: Function, duplicates: &Copies) {
        let copies = self.copies_in(original).into_iter();
        copies.filter_map(|it| duplicates[&it.into()].as_inst()).for_each(|it| bypass(self.m, it));
    }

    fn copies_in(&self, function: Function) -> Vec<Inst> {
        let is_copy =
            |inst: &Inst| self.m[*inst].op == Op::Freeze && self.copies.contains_key(inst);
        self.m.function_insts(function).filter(is_copy).collect()
    }
}

fn bypass(m: &mut Module, copy: Inst) {
    m.replace_all_uses(copy, m.operand(copy, 0));
    m.erase_inst(copy);
}

/// `trap` is the one block that all impossible defaults of switches lead to.
fn remove_dead_edges(
    m: &mut Module,
    block: Block,
    is_live: &dyn Fn(Block) -> bool,
    trap: &mut Option<Block>,
) {
    let terminator = m.terminator(block);
    let targets: Vec<Block> = m.targets(terminator).collect();
    let live: FxHashSet<Block> = targets.iter().copied().filter(|&to| is_live(to)).collect();
    if live.len() > 1 {
        return prune_switch(m, terminator, is_live, trap);
    }
    let kept = targets.iter().position(|&to| is_live(to));
    for (_, &to) in targets.iter().enumerate().filter(|edge| Some(edge.0) != kept) {
        remove_predecessor(m, to, block);
    }
    let op = if kept.is_some() { Op::Br } else { Op::Unreachable };
    let new = m.build_raw(Position::End(block)).inst(
        op,
        Type::VOID,
        kept.map(|index| targets[index].into()).as_slice(),
        "",
    );
    m[new].loc = m[terminator].loc.filter(|_| kept.is_some());
    m.erase_inst(terminator);
}

fn prune_switch(
    m: &mut Module,
    switch: Inst,
    is_live: &dyn Fn(Block) -> bool,
    trap: &mut Option<Block>,
) {
    let (block, default) = (m.block_of(switch), m.successor(switch, 0));
    if !is_live(default)
        && let Some(function) = m.function_of(block)
    {
        let trap = *trap.get_or_insert_with(|| {
            let trap = m.add_block(function, "default.unreachable", Some(default));
            m.build_raw(Position::End(trap)).unreachable();
            trap
        });
        remove_predecessor(m, default, block);
        m.set_successor(switch, 0, trap);
    }
    let mut weights =
        branch_weights(m, switch).filter(|weights| weights.len() == m.successor_count(switch));
    let mut index = 1;
    while index < m.successor_count(switch) {
        let target = m.successor(switch, index);
        if is_live(target) {
            index += 1;
            continue;
        }
        remove_predecessor(m, target, block);
        m.remove_case(switch, index - 1);
        if let Some(weights) = &mut weights {
            weights.swap_remove(index);
        }
    }
    match weights {
        Some(weights) if weights.iter().any(|&weight| weight != 0) => {
            set_branch_weights(m, switch, &weights)
        }
        _ => m.set_attachment(switch, MdKind::PROF, None),
    }
}
