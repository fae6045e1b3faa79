//! Counts repeated terms, cancels opposite ones, and pulls a common factor out.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{BinOp, Inst, Module, Value};

use super::negation::new_negation;
use super::terms::find_near;
use super::tree::Tree;
use super::{Regrouper, as_arithmetic, as_complement, as_negation, for_type};

impl Regrouper<'_> {
    pub(super) fn simplify_sum(&mut self, tree: &mut Tree) -> Option<Value> {
        self.merge_like_terms(tree).or_else(|| self.factor_out(tree))
    }

    fn merge_like_terms(&mut self, tree: &mut Tree) -> Option<Value> {
        let (root, terms, mut index) = (tree.root, &mut tree.terms, 0);
        while let Some(value) = terms.get(index).map(|term| term.value) {
            let (ty, m) = (self.m.ty(root), &mut *self.m);
            let count = terms[index..].iter().take_while(|term| term.value == value).count();
            let complement = as_complement(m, value);
            let opposite = as_negation(m, value).or(complement);
            if count > 1 {
                let times = match m.is_int_like(ty) {
                    true => m.const_u64(ty, count as u64),
                    false => m.const_f64(ty, count as f64),
                };
                terms.drain(index..index + count);
                let product = self.emit(BinOp::Mul, (value, times), root, "factor");
                self.redo.add(product);
                if terms.is_empty() {
                    return Some(product.into());
                }
                terms.insert(0, self.term(product));
            } else if let Some(other) = opposite.and_then(|it| find_near(m, terms, index, it)) {
                let sum = if complement.is_some() { m.all_ones(ty) } else { m.null(ty) };
                if terms.len() == 2 {
                    return Some(sum);
                }
                terms.remove(index.max(other));
                terms.remove(index.min(other));
                index -= usize::from(other < index);
                terms.extend(complement.map(|_| self.term(sum)));
            } else {
                index += 1;
            }
        }
        None
    }

    /// `a * x + a * y` → `(x + y) * a`, for the factor that most terms have.
    fn factor_out(&mut self, tree: &mut Tree) -> Option<Value> {
        let (root, factor) = (tree.root, commonest_factor(self.m, tree)?);
        // Two more uses keep the factor from being taken apart as it loses its own.
        let (op, ty) = (self.m[root].op, self.m.ty(root));
        let anchor = self.m.new_inst(op, ty, &[factor, factor]);
        let mut rests = Vec::new();
        tree.terms.retain(|term| {
            let product = as_arithmetic(self.m, term.value, BinOp::Mul);
            let rest = product.and_then(|product| self.divide(product, factor, root));
            rests.extend(rest);
            rest.is_none()
        });
        self.m.erase_inst(anchor);
        let sum = (rests.into_iter())
            .reduce(|sum, rest| self.emit(BinOp::Add, (sum, rest), root, "reass.add").into())?;
        self.redo.add(sum);
        let product = self.emit(BinOp::Mul, (sum, factor), root, "reass.mul");
        self.redo.add(product);
        if tree.terms.is_empty() {
            return Some(product.into());
        }
        tree.terms.insert(0, self.term(product));
        None
    }

    /// `product` without `factor`, or negated and without the negation of that constant.
    fn divide(&mut self, product: Inst, factor: Value, sum: Inst) -> Option<Value> {
        let mut tree = self.take_apart(product, for_type(self.m, BinOp::Mul, factor));
        let opposite = negated_number(self.m, factor);
        let found =
            tree.terms.iter().position(|it| it.value == factor || Some(it.value) == opposite);
        let removed = found.map(|index| tree.terms.remove(index).value);
        let after = self.m.next_inst(product)?;
        let rest = if let [only] = tree.terms[..] {
            self.redo.add(product);
            only.value
        } else {
            self.write_back(&tree);
            product.into()
        };
        if removed? == factor {
            return Some(rest);
        }
        let negation = new_negation(self.m, rest, after.into(), product, b"neg");
        self.m[negation].loc = self.m[sum].loc;
        Some(negation.into())
    }
}

/// For a scalar constant.
fn negated_number(m: &mut Module, value: Value) -> Option<Value> {
    match m.as_int(value) {
        Some(int) => Some(m.const_ap_int(int.neg())),
        None => Some(m.const_float(m.ty(value), m.as_float(value)?.neg())),
    }
}

/// The first factor to be in most terms, if in two. A negative number counts as its opposite too.
fn commonest_factor(m: &mut Module, tree: &Tree) -> Option<Value> {
    let (mut counts, mut best, mut most) = (FxHashMap::<Value, u32>::default(), None, 1);
    for term in &tree.terms {
        if as_arithmetic(m, term.value, BinOp::Mul).is_none() {
            continue;
        }
        let (mut pending, mut seen) = (vec![term.value], FxHashSet::default());
        while let Some(value) = pending.pop() {
            if as_arithmetic(m, value, BinOp::Mul).is_some() {
                pending.extend(<[Value; 2]>::from(m.pair(value)));
                continue;
            }
            let is_negative = m.as_int(value).is_some_and(|it| it.is_negative())
                || m.as_float(value).is_some_and(|it| it.is_negative());
            let opposite = is_negative.then(|| negated_number(m, value)).flatten();
            for factor in
                [Some(value), opposite].into_iter().flatten().filter(|&it| seen.insert(it))
            {
                let count = counts.entry(factor).or_default();
                *count += 1;
                if *count > most {
                    (best, most) = (Some(factor), *count);
                }
            }
        }
    }
    best
}
