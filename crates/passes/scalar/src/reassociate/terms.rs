//! Sorts and simplifies the terms of one tree.

use std::cmp::Reverse;

use wavepass_analysis::fold::fold_binary;
use wavepass_ir::{Arrange, BinOp, Block, Inst, Module, Op, Value};
use wavepass_transform::are_identical;

use super::ranks::MAX_PAIRED;
use super::tree::{Term, Tree};
use super::{Regrouper, for_type, sole_user};

/// Where `value`, or an instruction just like it, is among the terms of the rank of term `near`.
pub(super) fn find_near(m: &Module, terms: &[Term], near: usize, value: Value) -> Option<usize> {
    let has_rank = |&index: &usize| terms[index].rank == terms[near].rank;
    let (after, before) = (near + 1..terms.len(), (0..near).rev());
    after.take_while(has_rank).chain(before.take_while(has_rank)).find(|&index| {
        let insts = terms[index].value.as_inst().zip(value.as_inst());
        terms[index].value == value || insts.is_some_and(|(a, b)| are_identical(m, a, b))
    })
}

impl Regrouper<'_> {
    pub(super) fn regroup(&mut self, root: Inst, op: BinOp) {
        let mut tree = self.take_apart(root, op);
        tree.terms.arrange_by_key(|term| Reverse(term.rank));
        if let Some(result) = self.simplify(&mut tree) {
            if result != root {
                self.m.replace_all_uses(root, result);
                if let Some(inst) = result.as_inst() {
                    self.m[inst].loc = self.m[root].loc.or(self.m[inst].loc);
                }
                self.redo.add(root);
            }
            return;
        }
        if is_subtracted(self.m, &tree) {
            tree.terms.rotate_right(1);
        }
        if let Some((first, second)) = self.commonest_pair(&tree) {
            let (second, first) = (tree.terms.remove(second), tree.terms.remove(first));
            tree.terms.extend([first, second]);
        }
        self.write_back(&tree);
    }

    /// The one value that the tree comes to, or else `None` with two or more terms left.
    fn simplify(&mut self, tree: &mut Tree) -> Option<Value> {
        loop {
            if let Some(result) = fold_constants(self.m, tree) {
                return Some(result);
            }
            let count = tree.terms.len();
            let result = match tree.op {
                BinOp::Add | BinOp::FAdd => self.simplify_sum(tree),
                BinOp::Mul | BinOp::FMul => self.square_powers(tree),
                _ => self.simplify_bitwise(tree),
            };
            if result.is_some() || tree.terms.len() == count {
                return result;
            }
        }
    }

    /// Two terms that other trees have too, so that their combination can be shared.
    fn commonest_pair(&self, tree: &Tree) -> Option<(usize, usize)> {
        let (m, terms) = (&*self.m, &tree.terms[..]);
        (3..=MAX_PAIRED).contains(&terms.len()).then_some(())?;
        // A term of a later block would keep the others from being hoisted out of a loop.
        let entry = m.entry_block(m.function_of(tree.root)?);
        let home =
            |term: &Term| -> Block { term.value.as_inst().map_or(entry, |it| m.block_of(it)) };
        let (_, inner) = terms.split_last()?;
        let foreign = inner.iter().rposition(|term| home(term) != home(&inner[inner.len() - 1]));
        let start = foreign.filter(|_| self.pairs_are_local).map_or(0, |index| index + 1);
        let (mut best, mut best_merit) = (None, (1, Reverse(0)));
        for second in (start..terms.len()).rev() {
            for first in (start..second).rev() {
                let (a, b) = (terms[first], terms[second]);
                let merit =
                    (self.pairs.count(tree.op, a.value, b.value), Reverse(a.rank.max(b.rank)));
                if merit > best_merit {
                    (best, best_merit) = (Some((first, second)), merit);
                }
            }
        }
        best
    }
}

/// Whether this is a product with -1 within a sum, which becomes a difference if that is done last.
fn is_subtracted(m: &Module, tree: &Tree) -> bool {
    let (product, last) = (Value::from(tree.root), tree.terms[tree.terms.len() - 1].value);
    let sum = Op::Binary(for_type(m, BinOp::Add, product));
    tree.op == for_type(m, BinOp::Mul, product)
        && sole_user(m, tree.root).is_some_and(|user| m[user].op == sum)
        && (m.as_int(last).is_some_and(|it| it.is_all_ones())
            || m.as_float(last).is_some_and(|it| it.is_exactly(-1.0)))
}

/// Makes one term of the constants at the end. Gives the result if only one term is left.
fn fold_constants(m: &mut Module, tree: &mut Tree) -> Option<Value> {
    let (op, terms, mut folded) = (tree.op, &mut tree.terms, None);
    while let Some(last) = terms.last().map(|term| term.value).filter(|it| it.is_constant())
        && let Some(all) = folded.map_or(Some(last), |folded| fold_binary(m, op, last, folded))
    {
        terms.pop();
        folded = Some(all);
    }
    if let Some(constant) = folded {
        let absorbs = match op {
            BinOp::And | BinOp::Mul => m.is_null(constant),
            _ => op == BinOp::Or && m.is_all_ones(constant),
        };
        if absorbs || terms.is_empty() {
            return folded;
        }
        if folded != m.right_identity(op, m.ty(constant)) {
            terms.push(Term { value: constant, rank: 0 });
        }
    }
    match terms[..] {
        [] => Some(m.null(m.ty(tree.root))),
        [only] => Some(only.value),
        _ => None,
    }
}
