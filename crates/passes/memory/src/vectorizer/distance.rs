//! How many bytes one address lies after another.

use wavepass_analysis::Query;
use wavepass_analysis::tracking::{GepIndex, gep_indices, strip_constant_offsets};
use wavepass_ir::{ApInt, BinOp, CastOp, Flags, Inst, Module, Op, Value};

use super::Vectorizer;

const MAX_NESTED_SELECTS: u32 = 3;

impl Vectorizer<'_> {
    /// `to - from` at `place`, as wide as an index.
    pub(super) fn distance(
        &mut self,
        from: Value,
        to: Value,
        place: Inst,
        depth: u32,
    ) -> Option<ApInt> {
        let m = &*self.s.m;
        let [(from, start), (to, end)] =
            [from, to].map(|it| strip_constant_offsets(m, it, Flags::INBOUNDS));
        let known = end.sub(&start);
        if from == to {
            return Some(known);
        }
        (m.store_size(m.ty(from)) == m.store_size(m.ty(to))).then_some(())?;
        let rest = self.constant_difference(from, to).or_else(|| {
            let (from, to) = from.as_inst().zip(to.as_inst())?;
            match (self.s.m[from].op, self.s.m[to].op) {
                (Op::Gep(first), Op::Gep(second)) => {
                    let distance = self.between_elements(from, to, place)?;
                    // LLVM does not compare the types.
                    let agree = || {
                        gep_indices(self.s.m, from.into()).map(step_size).eq(gep_indices(
                            self.s.m,
                            to.into(),
                        )
                        .map(step_size))
                    };
                    if first != second && !agree() {
                        self.misplaced.push(place);
                    }
                    Some(distance)
                }
                (Op::Select, Op::Select) => self.between_choices(from, to, place, depth),
                _ => None,
            }
        })?;
        Some(known.add(&rest.sext_or_trunc(known.bits())))
    }

    fn constant_difference(&mut self, from: Value, to: Value) -> Option<ApInt> {
        let (from, to) = (self.s.of(from), self.s.of(to));
        let difference = self.s.difference(to, from)?;
        self.s.range(difference, true).single().cloned()
    }

    fn between_choices(&mut self, from: Inst, to: Inst, place: Inst, depth: u32) -> Option<ApInt> {
        let m = &*self.s.m;
        (depth < MAX_NESTED_SELECTS && m.operand(from, 0) == m.operand(to, 0)).then_some(())?;
        let mut between = |arm| {
            self.distance(self.s.m.operand(from, arm), self.s.m.operand(to, arm), place, depth + 1)
        };
        let distance = between(1)?;
        (between(2)? == distance).then_some(distance)
    }

    /// For two addresses that differ only in their last index, which is extended.
    fn between_elements(&mut self, from: Inst, to: Inst, place: Inst) -> Option<ApInt> {
        let m = &*self.s.m;
        let ((&first, shared), (&second, others)) =
            m.operands(from).split_last().zip(m.operands(to).split_last())?;
        let Some(GepIndex::Element { stride, scalable: false, .. }) =
            gep_indices(m, from.into()).last()
        else {
            return None;
        };
        let (first, second) = first.as_inst().zip(second.as_inst())?;
        let Op::Cast(cast @ (CastOp::SExt | CastOp::ZExt)) = m[first].op else { return None };
        (shared == others && m[first].op == m[second].op && m.ty(first) == m.ty(second))
            .then_some(())?;
        let (first, second) = (m.operand(first, 0), m.operand(second, 0));
        (second.as_inst().is_some() && m.ty(first) == m.ty(second)).then_some(())?;

        let step = self.constant_difference(first, second)?;
        let promise = if cast == CastOp::SExt { Flags::NSW } else { Flags::NUW };
        let is_exact = promises_step(self.s.m, first, second, &step, promise) || {
            let query = Query::new(self.s.dominators, &self.assumptions).at(place);
            let lower = if step.is_negative() { second } else { first };
            let mut room = query.facts(self.s.m).known_bits(lower).zero;
            if cast == CastOp::SExt {
                room.set_bit(room.bits() - 1, false);
            }
            room.uge(&step.abs())
        };
        is_exact.then(|| step.mul(&ApInt::new(step.bits(), stride)))
    }
}

fn step_size(step: GepIndex) -> u64 {
    let (GepIndex::Field(bytes) | GepIndex::Element { stride: bytes, .. }) = step;
    bytes
}

/// Whether flags show that adding `step` to `first`, which gives `second`, does not wrap.
fn promises_step(m: &Module, first: Value, second: Value, step: &ApInt, promise: Flags) -> bool {
    let terms = |sum: Value| {
        let sum = sum
            .as_inst()
            .filter(|&it| m[it].op == Op::Binary(BinOp::Add) && m[it].flags.contains(promise))?;
        Some([m.operand(sum, 0), m.operand(sum, 1)])
    };
    let offset =
        |sum| terms(sum).and_then(|[base, by]| Some((base, i128::from(m.as_int(by)?.to_i64()?))));
    let Some(step) = step.to_i64().map(i128::from) else { return false };
    let differ_by_step = |a: Value, b: Value| match (offset(a), offset(b)) {
        (_, Some(above)) if above == (a, step) => true,
        (Some(below), _) if below == (b, -step) => true,
        (Some((a, low)), Some((b, high))) => a == b && high - low == step,
        _ => false,
    };
    offset(second).is_some_and(|(_, by)| step <= by)
        || terms(first).zip(terms(second)).is_some_and(|(a, b)| {
            let pairings = [(0, 0), (0, 1), (1, 0), (1, 1)];
            pairings.into_iter().any(|(i, j)| a[i] == b[j] && differ_by_step(a[1 - i], b[1 - j]))
        })
}
