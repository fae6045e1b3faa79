//! Takes a tree of one operation apart into its terms, and writes terms back as a chain.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use wavepass_analysis::Query;
use wavepass_ir::{BinOp, Flags, Inst, Module, Value};
use wavepass_transform::replace_record_value;

use super::{Regrouper, as_negation, as_node};

#[derive(Clone, Copy)]
pub(super) struct Term {
    pub value: Value,
    pub rank: u32,
}

pub(super) struct Tree {
    pub root: Inst,
    pub op: BinOp,
    /// The first is combined last. Repeats of a value are next to each other.
    pub terms: Vec<Term>,
    /// The flags that hold in whatever order the terms are combined.
    flags: Flags,
}

impl Regrouper<'_> {
    pub(super) fn term(&mut self, value: impl Into<Value>) -> Term {
        let value = value.into();
        Term { value, rank: self.ranks.of(self.m, value) }
    }

    pub(super) fn take_apart(&mut self, root: Inst, op: BinOp) -> Tree {
        let mut counts = IndexMap::<Value, usize, FxBuildHasher>::default();
        let (mut pending, mut flags) = (vec![root], self.m[root].flags);
        while let Some(node) = pending.pop() {
            flags &= self.m[node].flags;
            for index in 0..2 {
                let (m, operand) = (&*self.m, self.m.operand(node, index));
                let is_factor = |&it: &Inst| {
                    matches!(op, BinOp::Mul | BinOp::FMul)
                        && m.has_one_use(it)
                        && as_negation(m, operand).is_some()
                };
                if let Some(inner) = as_node(m, operand, op).filter(|&inner| inner != root) {
                    pending.push(inner);
                } else if let Some(negation) = operand.as_inst().filter(is_factor) {
                    pending.push(self.negation_to_product(negation));
                } else {
                    *counts.entry(operand).or_default() += 1;
                }
            }
        }
        let mut terms = Vec::new();
        for (value, count) in counts {
            terms.extend(std::iter::repeat_n(self.term(value), count));
        }
        let flags = match op.is_float() {
            true => self.m[root].flags,
            false => lasting_flags(self.m, op, flags, &terms),
        };
        Tree { root, op, terms, flags }
    }

    /// Makes the tree a chain of its two or more terms, and reuses its instructions for that.
    pub(super) fn write_back(&mut self, tree: &Tree) {
        let Tree { root, op, ref terms, .. } = *tree;
        let m = &mut *self.m;
        let leaves: FxHashSet<Value> = terms.iter().map(|term| term.value).collect();
        let as_inner = |m: &Module, it| as_node(m, it, op).filter(|_| !leaves.contains(&it));
        // `altered` are the nodes that now compute something else, from the root down.
        let (mut node, mut spare, mut altered) = (root, Vec::new(), Vec::new());
        for (index, pair) in terms.windows(2).enumerate() {
            let is_last = index + 2 == terms.len();
            let (left, right) = (m.operand(node, 0), m.operand(node, 1));
            let wanted = match is_last {
                true => [pair[0].value, pair[1].value],
                false if pair[0].value == left && left != right => [right, left],
                false => [left, pair[0].value],
            };
            self.changed |= wanted != [left, right];
            if wanted == [right, left] && left != right {
                m.swap_operands(node, 0, 1);
            } else {
                for (side, old) in [left, right].into_iter().enumerate() {
                    if wanted[side] != old {
                        spare.extend(as_inner(m, old));
                        m.set_operand(node, side, wanted[side]);
                        altered.push(node);
                    }
                }
            }
            if !is_last {
                node = as_inner(m, m.operand(node, 0)).unwrap_or_else(|| {
                    let inner = spare.pop().unwrap_or_else(|| blank_node(m, root));
                    m.set_operand(node, 0, inner);
                    altered.push(node);
                    inner
                });
            }
        }
        if let Some((&highest, &lowest)) = altered.first().zip(altered.last()) {
            settle(m, tree, lowest, highest);
            self.changed = true;
        }
        spare.into_iter().for_each(|node| self.redo.add(node));
    }
}

/// Those of `common`, which all nodes have, that no other order of the terms can break.
fn lasting_flags(m: &Module, op: BinOp, mut common: Flags, terms: &[Term]) -> Flags {
    let facts = Query::default().facts(m);
    if common == Flags::NSW && !terms.iter().all(|term| facts.is_non_negative(term.value)) {
        common = Flags::empty();
    }
    // A zero can hide the overflow of the other factors.
    if op == BinOp::Mul && !common.is_empty() && !terms.iter().all(|it| facts.is_non_zero(it.value))
    {
        common = Flags::empty();
    }
    common
}

fn blank_node(m: &mut Module, root: Inst) -> Inst {
    let (op, ty, poison) = (m[root].op, m.ty(root), m.poison(m.ty(root)));
    let node = m.build_raw(root).inst(op, ty, &[poison, poison], "");
    m[node].flags = m[root].flags.fast_math();
    node
}

/// Moves the chain from `lowest` up to just before the root, where all terms are defined. The nodes
/// below `highest` have new values, and those up to it new operands.
fn settle(m: &mut Module, tree: &Tree, lowest: Inst, highest: Inst) {
    let (mut next, mut is_altered) = (Some(lowest), true);
    while let Some(node) = next {
        if is_altered {
            m[node].flags = tree.flags;
        }
        is_altered &= node != highest;
        if node == tree.root {
            return;
        }
        for record in m.records_using(node).into_iter().filter(|_| is_altered) {
            let poison = m.poison(m.ty(node));
            replace_record_value(m, record, node.into(), poison);
        }
        m.move_inst(node, tree.root.into());
        next = m.inst_users(node).next();
    }
}
