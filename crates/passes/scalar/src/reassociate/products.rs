//! Computes powers by squaring.

use std::cmp::Reverse;

use wavepass_ir::{Arrange, Value};

use super::Regrouper;
use super::tree::Tree;

/// Fewer repeated factors than this cannot be multiplied in fewer steps.
const MIN_REPEATED: usize = 4;

impl Regrouper<'_> {
    pub(super) fn square_powers(&mut self, tree: &mut Tree) -> Option<Value> {
        let runs = || tree.terms.chunk_by(|a, b| a.value == b.value);
        if runs().map(<[_]>::len).filter(|&count| count > 1).sum::<usize>() < MIN_REPEATED {
            return None;
        }
        let mut powers: Vec<(Value, usize)> =
            runs().filter(|run| run.len() > 1).map(|run| (run[0].value, run.len() & !1)).collect();
        tree.terms = runs().filter(|run| run.len() % 2 == 1).map(|run| run[0]).collect();
        powers.arrange_by_key(|&(_, exponent)| Reverse(exponent));
        let product = self.product_of_powers(tree, &powers)?;
        if tree.terms.is_empty() {
            return Some(product);
        }
        let term = self.term(product);
        tree.terms.insert(tree.terms.partition_point(|other| other.rank > term.rank), term);
        None
    }

    /// `powers` are sorted by falling exponent. Each call halves those, so the depth is small.
    fn product_of_powers(&mut self, tree: &Tree, powers: &[(Value, usize)]) -> Option<Value> {
        let (mut factors, mut roots) = (Vec::new(), Vec::new());
        for group in powers.chunk_by(|(_, a), (_, b)| a == b) {
            let (bases, (_, exponent)) = (group.iter().map(|&(base, _)| base).collect(), group[0]);
            let base = self.multiply(tree, bases)?;
            if group.len() > 1 {
                self.redo.add(base);
            }
            factors.extend((exponent % 2 == 1).then_some(base));
            roots.extend((exponent > 1).then_some((base, exponent / 2)));
        }
        if !roots.is_empty() {
            factors.extend([self.product_of_powers(tree, &roots)?; 2]);
        }
        self.multiply(tree, factors)
    }

    fn multiply(&mut self, tree: &Tree, factors: Vec<Value>) -> Option<Value> {
        let flags = self.m[tree.root].flags.fast_math();
        let mut builder = self.m.build_at(tree.root);
        factors.into_iter().rev().reduce(|a, b| builder.binary_with(tree.op, flags, a, b, ""))
    }
}
