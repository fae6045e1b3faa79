//! Repeats and complements in chains of `and`, `or` and `xor`, and masks of one value in an `xor`.

use wavepass_analysis::pattern::{Inspect, find};
use wavepass_ir::{ApInt, Arrange, BinOp, Inst, Module, Value};

use super::terms::find_near;
use super::tree::Tree;
use super::{Regrouper, as_complement};

/// A term of an `xor`, as `base | bits` or `base & bits`.
#[derive(Clone)]
struct Masked {
    value: Value,
    base: Value,
    bits: ApInt,
    is_or: bool,
}

impl Masked {
    fn of(m: &Module, value: Value) -> Masked {
        let parts = find!(m, value, commuted(op @ (And | Or), base, int(bits)) => (op, base, bits));
        let (op, base, bits) = parts.unwrap_or((BinOp::Or, value, ApInt::zero(m.width(value))));
        Masked { value, base, bits, is_or: op == BinOp::Or }
    }

    /// The term is `(base & mask) ^ flipped`. Returns both constants.
    fn as_mask(&self) -> (ApInt, ApInt) {
        match self.is_or {
            true => (self.bits.not(), self.bits.clone()),
            false => (self.bits.clone(), ApInt::zero(self.bits.bits())),
        }
    }
}

impl Regrouper<'_> {
    pub(super) fn simplify_bitwise(&mut self, tree: &mut Tree) -> Option<Value> {
        let (m, terms, mut index) = (&mut *self.m, &mut tree.terms, 0);
        let (ty, is_xor) = (m.ty(tree.root), tree.op == BinOp::Xor);
        while let Some(value) = terms.get(index).map(|term| term.value) {
            let complement = as_complement(m, value).filter(|_| !is_xor);
            if complement.and_then(|it| find_near(m, terms, index, it)).is_some() {
                return Some(if tree.op == BinOp::And { m.null(ty) } else { m.all_ones(ty) });
            }
            match terms.get(index + 1).is_some_and(|next| next.value == value) {
                true => _ = terms.drain(index..=index + usize::from(is_xor)),
                false => index += 1,
            }
        }
        if is_xor && terms.len() > 1 {
            self.merge_masks(tree);
        }
        None
    }

    fn merge_masks(&mut self, tree: &mut Tree) {
        let (root, mut parts, mut order) = (tree.root, Vec::new(), Vec::new());
        let mut constant = ApInt::zero(self.m.width(root.into()));
        for term in &tree.terms {
            if let Some(int) = self.m.int_or_splat(term.value) {
                constant = constant.xor(&int);
                continue;
            }
            let part = Masked::of(self.m, term.value);
            order.push((self.ranks.of(self.m, part.base), parts.len()));
            parts.push(Some(part));
        }
        order.arrange();
        let (mut previous, mut changed) = (None::<usize>, false);
        for (_, index) in order {
            // `(x | c) ^ c` → `x & ~c`
            if let Some(part) = parts[index].clone()
                && part.is_or
                && !constant.is_zero()
                && part.bits == constant
                && self.m.has_one_use(part.value)
            {
                parts[index] = self.mask(part.base, constant.not(), root);
                (constant, changed) = (ApInt::zero(constant.bits()), true);
                self.redo.add(part.value);
            }
            let Some(part) = parts[index].clone() else { continue };
            let earlier = previous.and_then(|it| Some((it, parts[it].clone()?)));
            let Some((other, twin)) = earlier.filter(|(_, it)| it.base == part.base) else {
                previous = Some(index);
                continue;
            };
            if let Some(merged) = self.merge_pair([part, twin], &mut constant, root) {
                (parts[other], parts[index], previous, changed) = (None, merged, Some(index), true);
            }
        }
        if changed {
            tree.terms = parts.into_iter().flatten().map(|part| self.term(part.value)).collect();
            let constant = self.m.const_int(self.m.ty(root), constant);
            tree.terms.extend((!self.m.is_null(constant)).then(|| self.term(constant)));
        }
    }

    /// The `xor` of two masks of one value, unless that takes more instructions than it frees.
    fn merge_pair(
        &mut self,
        mut pair: [Masked; 2],
        constant: &mut ApInt,
        root: Inst,
    ) -> Option<Option<Masked>> {
        let [(a, flipped_a), (b, flipped_b)] = pair.each_ref().map(Masked::as_mask);
        let (mask, has_or) = (a.xor(&b), pair.iter().any(|part| part.is_or));
        let needs_two = has_or && !mask.is_zero() && !mask.is_all_ones() && constant.is_zero();
        if needs_two && !self.m.either_is_sole(pair[0].value, pair[1].value) {
            return None;
        }
        *constant = constant.xor(&flipped_a).xor(&flipped_b);
        let merged = self.mask(pair[0].base, mask, root);
        pair.arrange_by_key(|part| !part.is_or);
        pair.iter().for_each(|part| self.redo.add(part.value));
        Some(merged)
    }

    /// `base & bits`, or `None` for zero.
    fn mask(&mut self, base: Value, bits: ApInt, root: Inst) -> Option<Masked> {
        let value = match bits {
            _ if bits.is_zero() => return None,
            _ if bits.is_all_ones() => base,
            _ => {
                let bits = self.m.const_int(self.m.ty(base), bits);
                self.emit(BinOp::And, (base, bits), root, "and.ra").into()
            }
        };
        Some(Masked::of(self.m, value))
    }
}
