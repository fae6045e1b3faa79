//! Regroups an operation so that a part of it does not change, and computes that before the loop.

use wavepass_analysis::Overflow;
use wavepass_analysis::pattern::{Inspect, MinMax};
use wavepass_ir::{BinOp, Builder, Flags, Inst, IntPredicate, Op, Value, Values};
use wavepass_transform::salvage_debug_info;

use super::{MAX_FLOAT_PRODUCTS, MAX_INT_PRODUCTS, Mover};

/// A comparison of a value that changes with a bound that does not.
#[derive(Clone, Copy)]
struct Test {
    predicate: IntPredicate,
    varying: Value,
    bound: Value,
}

impl Mover<'_> {
    /// `Some` if `inst` has been rewritten.
    pub(super) fn regroup(&mut self, inst: Inst) -> Option<()> {
        match self.m[inst].op {
            Op::Gep(_) => self.swap_offsets(inst),
            Op::ICmp(_) => self.shift_bound(inst),
            _ => (self.join_bounds(inst))
                .or_else(|| self.spread_factor(inst))
                .or_else(|| self.join_operands(inst)),
        }
    }

    pub(super) fn replace(&mut self, inst: Inst, value: Value) {
        if !self.m.is_unused(inst) || self.m.is_used_by_metadata(inst) {
            self.m.replace_all_uses(inst, value);
        }
        self.cfg.erase(self.m, inst);
    }

    fn erase_if_unused(&mut self, value: Value) {
        if let Some(inst) = value.as_inst().filter(|&it| self.m.is_unused(it)) {
            salvage_debug_info(self.m, inst);
            self.cfg.erase(self.m, inst);
        }
    }

    fn build_before_loop(&mut self) -> Builder<'_> {
        let end = self.m.terminator(self.preheader);
        self.m.build_at(end)
    }

    /// The operand of `value` that changes and the one that does not, and whether that is the first.
    fn split(&self, value: Value) -> Option<(Value, Value, bool)> {
        let (a, b) = self.m.pair(value);
        match [a, b].map(|it| self.is_invariant(it)) {
            [false, true] => Some((a, b, false)),
            [true, false] => Some((b, a, true)),
            _ => None,
        }
    }

    fn as_test(&self, value: Value) -> Option<Test> {
        let (predicate, ..) = self.m.as_icmp(value)?;
        let (varying, bound, is_swapped) = self.split(value)?;
        Some(Test {
            predicate: if is_swapped { predicate.swapped() } else { predicate },
            varying,
            bound,
        })
    }

    /// `x < a && x < b` → `x < min(a, b)`
    fn join_bounds(&mut self, inst: Inst) -> Option<()> {
        let (m, (joiner, a, b)) = (&*self.m, self.m.as_logical(inst.into())?);
        let [first, second] = [a, b].map(|it| self.as_test(it).filter(|_| m.has_one_use(it)));
        let (first, second) = first
            .zip(second)
            .filter(|(a, b)| a.varying == b.varying && m.is_int(m.ty(a.varying)))?;
        let takes_either_sign = |value, test: Test| {
            joiner == BinOp::And
                && m.has_flags(value, Flags::SAMESIGN)
                && m.operand(value, 0) == test.varying
        };
        let predicate = match first.predicate {
            own if own.is_equality() || second.predicate.is_equality() => return None,
            own if own == second.predicate => own,
            own if own.flip_signedness() != second.predicate => return None,
            _ if takes_either_sign(a, first) => second.predicate,
            own => takes_either_sign(b, second).then_some(own)?,
        };
        let kind = MinMax::of_predicate(if joiner == BinOp::Or {
            predicate.inverse()
        } else {
            predicate
        })?;
        let (ty, is_lazy, frozen_name) =
            (m.ty(first.bound), m[inst].op == Op::Select, m.suffixed(second.bound, ".fr"));
        let name = kind.intrinsic().name().replace("llvm", "invariant");
        let mut builder = self.build_before_loop();
        let other =
            if is_lazy { builder.freeze(second.bound, frozen_name).into() } else { second.bound };
        let bound = builder.call_intrinsic(kind.intrinsic(), &[ty], &[first.bound, other], name);
        let joined = self.m.build_at(inst).icmp(predicate, first.varying, bound.into(), "");
        self.m.take_name(joined, inst);
        self.replace(inst, joined);
        [a, b].into_iter().for_each(|it| self.erase_if_unused(it));
        Some(())
    }

    /// `(p + x) + c` → `(p + c) + x`. A constant offset is best left beside the access.
    fn swap_offsets(&mut self, outer: Inst) -> Option<()> {
        let (m, inner) = (&*self.m, self.m.operand(outer, 0).as_inst()?);
        let (Op::Gep(fixed_type), Op::Gep(varying_type)) = (m[outer].op, m[inner].op) else {
            return None;
        };
        let (mut fixed, mut varying) =
            (Values::from_slice(m.operands(outer)), Values::from_slice(m.operands(inner)));
        fixed[0] = varying[0];
        let are_invariant = |values: &[Value]| values.iter().all(|&it| self.is_invariant(it));
        let is_possible = m.has_one_use(inner)
            && are_invariant(&fixed)
            && !are_invariant(&varying)
            && !fixed[1..].iter().all(|&it| m.as_int(it).is_some());
        is_possible.then_some(())?;
        let stays_in_bounds = (m[outer].flags & m[inner].flags).contains(Flags::INBOUNDS)
            && varying[1..]
                .iter()
                .chain(&fixed[1..])
                .all(|&it| self.facts_at(outer).is_non_negative(it));
        let flags = if stays_in_bounds { Flags::INBOUNDS } else { Flags::empty() };
        varying[0] = self.build_before_loop().gep(fixed_type, &fixed, flags, "invariant.gep");
        let swapped = self.m.build_at(outer).gep(varying_type, &varying, flags, "gep");
        self.replace(outer, swapped);
        self.erase_if_unused(inner.into());
        Some(())
    }

    /// `x + a < b` → `x < b - a`, and likewise for a difference
    fn shift_bound(&mut self, compare: Inst) -> Option<()> {
        let Test { mut predicate, varying: sum, bound } = self.as_test(compare.into())?;
        let (m, is_signed) = (&*self.m, predicate.is_signed());
        let exact = if is_signed { Flags::NSW } else { Flags::NUW };
        let (op, ..) =
            m.as_binary(sum).filter(|_| m.has_one_use(sum) && m.has_flags(sum, exact))?;
        let (varying, fixed, is_fixed_first) = self.split(sum)?;
        let (op, left, right) = match op {
            BinOp::Add => (BinOp::Sub, bound, fixed),
            BinOp::Sub if is_fixed_first => {
                predicate = predicate.swapped();
                (BinOp::Sub, fixed, bound)
            }
            BinOp::Sub => (BinOp::Add, fixed, bound),
            _ => return None,
        };
        (self.facts_at(compare).overflow(op, is_signed, left, right) == Overflow::Never)
            .then_some(())?;
        let bound = self.build_before_loop().binary_with(op, exact, left, right, "invariant.op");
        self.m[compare].op = Op::ICmp(predicate);
        self.m.set_operand(compare, 0, varying);
        self.m.set_operand(compare, 1, bound);
        self.erase_if_unused(sum);
        Some(())
    }

    /// Whether `value` is the integer operation, or the float one with leave to regroup.
    fn is_regroupable(&self, value: Value, ops: [BinOp; 2]) -> bool {
        self.m.is_binary(value, ops[0])
            || self.m.is_binary(value, ops[1])
                && self.m.has_flags(value, Flags::REASSOC | Flags::NSZ)
    }

    /// `(x * a + y * b) * c` → `x * (a * c) + y * (b * c)`
    fn spread_factor(&mut self, root: Inst) -> Option<()> {
        const PRODUCT: [BinOp; 2] = [BinOp::Mul, BinOp::FMul];
        let (mut sum, factor, _) =
            self.is_regroupable(root.into(), PRODUCT).then(|| self.split(root.into()))??;
        let (m, is_int) = (&*self.m, self.m.is_int_like(self.m.ty(root)));
        let limit =
            self.options.count(if is_int { &MAX_INT_PRODUCTS } else { &MAX_FLOAT_PRODUCTS });
        let (mut pending, mut parts, mut products) = (vec![sum], Vec::new(), Vec::new());
        while let Some(value) = pending.pop() {
            let inst = value.as_inst().filter(|&it| m.has_one_use(it))?;
            parts.push(inst);
            if self.is_regroupable(value, [BinOp::Add, BinOp::FAdd]) {
                pending.extend(m.operands(inst));
                continue;
            }
            (self.is_regroupable(value, PRODUCT) && self.contains(inst)).then_some(())?;
            products.push((inst, m.operands(inst).iter().position(|&it| self.is_invariant(it))?));
            (products.len() <= limit.unwrap_or(5) as usize).then_some(())?;
        }
        parts.into_iter().filter(|_| is_int).for_each(|it| self.m[it].flags = Flags::empty());
        for (product, index) in products {
            let (flags, mut operands) =
                (self.m[product].flags, Values::from_slice(self.m.operands(product)));
            let (op, name) = if is_int {
                (BinOp::Mul, "factor.op.mul")
            } else {
                (BinOp::FMul, "factor.op.fmul")
            };
            operands[index] =
                self.build_before_loop().binary_with(op, flags, operands[index], factor, name);
            let new = self.replace_regrouped(product, op, flags, (operands[0], operands[1]));
            sum = if sum == product { new } else { sum };
        }
        self.replace(root, sum);
        Some(())
    }

    fn replace_regrouped(
        &mut self,
        old: Inst,
        op: BinOp,
        flags: Flags,
        (left, right): (Value, Value),
    ) -> Value {
        let name = self.m.suffixed(old, ".reass");
        let new = self.m.build_raw(old).binary_with(op, flags, left, right, name);
        self.replace(old, new);
        new
    }

    /// `(x op a) op b` → `x op (a op b)`
    fn join_operands(&mut self, outer: Inst) -> Option<()> {
        let (m, (op, ..)) = (&*self.m, self.m.as_binary(outer.into())?);
        let needed = match op {
            BinOp::FAdd => Flags::REASSOC | Flags::NSZ,
            BinOp::FMul => Flags::REASSOC,
            _ => op.is_associative().then_some(Flags::empty())?,
        };
        let (inner, second, _) = self.split(outer.into())?;
        let (shared, max_uses) =
            (m[outer].flags & m.flags(inner), if m.is_int(m.ty(inner)) { 1 } else { 2 });
        (m.is_binary(inner, op)
            && shared.contains(needed)
            && m.uses(inner).nth(max_uses).is_none())
        .then_some(())?;
        let (varying, first, _) = self.split(inner)?;
        let flags = match op {
            BinOp::Add if shared.contains(Flags::NUW) => shared,
            BinOp::Add | BinOp::Mul => Flags::empty(),
            _ => shared,
        };
        let fixed = self.build_before_loop().binary_with(op, flags, first, second, "invariant.op");
        self.replace_regrouped(outer, op, flags, (varying, fixed));
        self.erase_if_unused(inner);
        Some(())
    }
}
