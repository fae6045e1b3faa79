//! Joins two conditional branches in a row that share a target.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use wavepass_analysis::tracking::implies_poison;
use wavepass_ir::{BinOp, Block, Builder, Inst, MdKind, Module, Op, Position, Value};

use super::{add_edge, branch_weights, set_branch_weights};
use crate::{Copies, copy_inst, copy_records, drop_undefined_behaviour_promises};

/// The order in which to look for a shared target that needs no negation, if there is one.
pub const SAME_SIDE_FIRST: [(usize, usize); 4] = [(0, 0), (1, 1), (0, 1), (1, 0)];

/// Which successor of `first` is which successor of `second`.
pub fn shared_target(
    m: &Module,
    first: Inst,
    second: Inst,
    order: [(usize, usize); 4],
) -> Option<(usize, usize)> {
    m.as_conditional_branch(first).filter(|_| first != second)?;
    order.into_iter().find(|&(a, b)| m.successor(first, a) == m.successor(second, b))
}

/// The successors of both `a` and `b` whose phis tell the two apart.
pub fn disagreeing_successors(m: &Module, a: Block, b: Block) -> SmallVec<[Block; 8]> {
    let mut of_a: FxHashSet<Block> = m.successors(a).collect();
    let tells_apart =
        |block| m.phis(block).any(|phi| m.incoming_value(phi, a) != m.incoming_value(phi, b));
    m.successors(b).filter(|&block| of_a.remove(&block) && tells_apart(block)).collect()
}

/// `left && right` or `left || right`. It is a select, unless poison in `right` cannot matter.
pub fn logical(builder: &mut Builder, op: BinOp, left: Value, right: Value, name: &str) -> Value {
    match op {
        _ if implies_poison(builder, right, left) => builder.binary(op, left, right, name),
        BinOp::And => builder.select(left, right, Value::FALSE, name),
        _ => builder.select(left, Value::TRUE, right, name),
    }
}

/// Folds a block that has one predecessor, and holds only a comparison and its branch, into that
/// predecessor at any cost. The block is left in place, out of reach.
pub fn fold_lone_test(m: &mut Module, block: Block) -> Option<()> {
    let (branch, from) = (m.terminator(block), m.single_predecessor(block)?);
    let earlier = m.terminator(from);
    let sides = shared_target(m, earlier, branch, SAME_SIDE_FIRST)?;
    if !m.has_one_use(m.operand(branch, 0)) || !disagreeing_successors(m, block, from).is_empty() {
        return None;
    }
    absorb_branch(m, earlier, branch, sides);
    Some(())
}

/// The weights of a branch that reaches successor `shared` if either of two branches does.
fn combined_weights(m: &Module, earlier: Inst, branch: Inst, shared: usize) -> Option<[u64; 2]> {
    let known = [earlier, branch].map(|it| branch_weights(m, it));
    if known.iter().all(Option::is_none) {
        return None;
    }
    let [a, b] = known.map(|weights| weights.unwrap_or(vec![1, 1]));
    Some(either_weights(&a, &b, shared))
}

pub fn either_weights(a: &[u64], b: &[u64], shared: usize) -> [u64; 2] {
    let mut weights = [a[1 - shared].wrapping_mul(b[1 - shared]); 2];
    weights[shared] = a[shared]
        .wrapping_mul(b[0].wrapping_add(b[1]))
        .wrapping_add(a[1 - shared].wrapping_mul(b[shared]));
    weights
}

/// Negates the condition of `branch`, and swaps its targets.
fn invert(m: &mut Module, branch: Inst) {
    let condition = m.operand(branch, 0);
    let own = condition.as_inst().filter(|&test| m.has_one_use(test));
    match own.map(|test| (test, m[test].op)) {
        Some((test, Op::ICmp(predicate))) => m[test].op = Op::ICmp(predicate.inverse()),
        Some((test, Op::FCmp(predicate))) => m[test].op = Op::FCmp(predicate.inverse()),
        _ => {
            let name = m.suffixed(condition, ".not");
            let negated = m.build_at(branch).not(condition, name);
            m.set_operand(branch, 0, negated);
        }
    }
    m.swap_successors(branch);
}

/// Makes `earlier` do the work of the block of `branch` too. Their successors `taken` and
/// `shared` are the same.
pub fn absorb_branch(m: &mut Module, earlier: Inst, branch: Inst, (taken, shared): (usize, usize)) {
    if taken != shared {
        let before = m.inst_count();
        invert(m, earlier);
        for negation in m.insts_since(before) {
            m.copy_attachments(negation, branch, &[MdKind::ANNOTATION]);
        }
    }
    let weights = combined_weights(m, earlier, branch, shared);
    let (from, block, other) =
        (m.block_of(earlier), m.block_of(branch), m.successor(branch, 1 - shared));
    add_edge(m, other, from, block);
    m.set_successor(earlier, 1 - shared, other);
    m.copy_attachments(earlier, branch, &[MdKind::LOOP]);

    let mut copies = Copies::default();
    for inst in m.insts(block).filter(|&inst| inst != branch).collect::<Vec<_>>() {
        copy_records(m, inst, Position::Before(earlier), &copies);
        let copy = copy_inst(m, inst, Position::Before(earlier), &copies);
        // Stepping in a debugger must not seem to enter code that the source would skip.
        m[copy].loc = m[inst].loc.filter(|_| m[inst].loc == m[earlier].loc);
        drop_undefined_behaviour_promises(m, copy, &[]);
        m.take_name(copy, inst);
        m.set_name(inst, m.suffixed(copy, ".old"));
        m.replace_uses_if(inst, copy, |m, slot| {
            m.as_phi(m.user(slot)).is_some() && m.block_of_use(slot) == Some(from)
        });
        copies.insert(inst.into(), copy.into());
    }
    copy_records(m, branch, Position::Before(earlier), &copies);
    let (first, second) = (m.operand(earlier, 0), copies[&m.operand(branch, 0)]);
    let op = if shared == 0 { BinOp::Or } else { BinOp::And };
    let combined = logical(&mut m.build_at(earlier), op, first, second, "or.cond");
    m.set_operand(earlier, 0, combined);
    if let Some(weights) = weights {
        let select = combined.as_inst().filter(|&it| m[it].op == Op::Select);
        select.into_iter().chain([earlier]).for_each(|it| set_branch_weights(m, it, &weights));
    }
    if let Some(combined) = combined.as_inst() {
        m.copy_attachments(combined, branch, &[MdKind::ANNOTATION]);
    }
}
