//! Where an edge settles the branch of a small block, gives that edge a copy of the block that goes
//! straight to the target.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use wavepass_analysis::{Query, simplify_inst};
use wavepass_ir::{AttrKind, Block, Inst, Module, Op, Position, Value};
use wavepass_transform::{
    CfgEditor, Copies, add_edge, copy_inst, copy_records, fold_single_entry_phis,
    merge_into_predecessor, remove_predecessor,
};

use super::edges::{Blocks, Insts, body, only_for_assumptions};
use super::{Limits, Next, Simplifier, require};

impl Simplifier<'_> {
    pub(super) fn thread_known_edges(&mut self, branch: Inst) -> Option<Next> {
        let block = self.m.block_of(branch);
        require(!(self.options.keep_loops && self.loop_headers.contains(&block)))?;
        let query = Query { conditions: Some(&self.assumptions), ..Query::default() };
        thread_once(self.m, branch, &self.limits, &query)?;
        while thread_once(self.m, branch, &self.limits, &query).is_some() {}
        Some(Next::SameBlock)
    }
}

fn thread_once(m: &mut Module, branch: Inst, limits: &Limits, query: &Query) -> Option<()> {
    let (block, condition) = (m.block_of(branch), m.operand(branch, 0));
    let local = condition.as_inst().filter(|&test| m.block_of(test) == block);
    let edges: Vec<(Value, Block)> = match local {
        Some(phi) if m[phi].op == Op::Phi && m.operands(phi).len() == 1 => {
            return require(fold_single_entry_phis(m, block));
        }
        Some(phi) if m[phi].op == Op::Phi => {
            m.incoming(phi).filter(|entry| m.as_int(entry.0).is_some()).collect()
        }
        Some(_) => return None,
        None => m
            .predecessors(block)
            .filter_map(|from| Some((known_on_edge(m, condition, from, block)?, from)))
            .collect(),
    };
    let mut by_outcome: IndexMap<Value, Blocks, FxBuildHasher> = IndexMap::default();
    for (outcome, from) in edges {
        let sources = by_outcome.entry(outcome).or_default();
        sources.extend((!sources.contains(&from)).then_some(from));
    }
    require(!by_outcome.is_empty())?;
    let needs_block = blocks_that_need(m, block, limits)?;
    let target_for = |outcome| m.successor(branch, usize::from(outcome != Value::TRUE));
    let (&outcome, sources) = by_outcome.iter().find(|&(&outcome, sources)| {
        target_for(outcome) != block
            && !needs_block.contains(&target_for(outcome))
            && sources.iter().all(|&from| m[m.terminator(from)].op != Op::IndirectBr)
    })?;
    let target = target_for(outcome);

    let edge = CfgEditor::default().split_predecessors(m, block, sources, ".critedge")?;
    m.set_name(edge, m.suffixed(target, ".critedge"));
    m.move_block(edge, Some(target));
    add_edge(m, target, edge, block);
    copy_body(m, block, edge, Copies::from_iter([(condition, outcome)]), query);
    remove_predecessor(m, block, edge);
    let jump = m.terminator(edge);
    m.set_successor(jump, 0, target);
    m[jump].loc = m[branch].loc;
    merge_into_predecessor(m, edge);
    Some(())
}

fn known_on_edge(m: &Module, condition: Value, from: Block, to: Block) -> Option<Value> {
    let (tested, yes, no) = m.as_conditional_branch(m.terminator(from))?;
    (tested == condition && yes != no).then(|| Value::bool(yes == to))
}

/// The blocks from which a value of `block` may still be used. `None` if `block` is too large to
/// copy, or must not be.
fn blocks_that_need(m: &Module, block: Block, limits: &Limits) -> Option<FxHashSet<Block>> {
    let is_pinned = |inst: Inst| {
        m.is_convergent(inst)
            || (m[inst].op.call_site().is_some() && m.call_has_attr(inst, AttrKind::NoDuplicate))
    };
    let assuming = only_for_assumptions(m, block);
    let mut copied = body(m, block).filter(|it| m[*it].op != Op::Phi && !assuming.contains(it));
    require(copied.nth(limits.max_copied).is_none() && !m.is_eh_pad(block))?;
    let mut stack = Vec::new();
    for inst in body(m, block) {
        require(
            !is_pinned(inst)
                && m.inst_users(inst)
                    .all(|user| m.block_of(user) != block || m[user].op != Op::Phi),
        )?;
        stack.extend(m.inst_users(inst).map(|user| m.block_of(user)));
    }
    let mut needy = FxHashSet::default();
    while let Some(other) = stack.pop() {
        if other != block && needy.insert(other) {
            require(needy.len() <= limits.max_live_blocks)?;
            stack.extend(m.predecessors(other));
        }
    }
    Some(needy)
}

/// Repeats in `edge` what `block` does when it is entered from there.
fn copy_body(m: &mut Module, block: Block, edge: Block, mut copies: Copies, query: &Query) {
    let end = Position::Before(m.terminator(edge));
    for inst in body(m, block).collect::<Insts>() {
        if m[inst].op == Op::Phi {
            copies.extend(m.incoming_value(inst, edge).map(|value| (inst.into(), value)));
            continue;
        }
        copy_records(m, inst, end, &copies);
        let copy = copy_inst(m, inst, end, &copies);
        if m.has_name(inst) {
            m.set_name(copy, m.suffixed(inst, ".c"));
        }
        let simpler = simplify_inst(m, copy, query);
        if simpler.is_some() && !m.may_have_side_effects(copy) {
            m.erase_inst(copy);
        }
        copies.insert(inst.into(), simpler.unwrap_or(copy.into()));
    }
    copy_records(m, m.terminator(block), end, &copies);
}
