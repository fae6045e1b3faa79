//! The order of the terms of a sum, a product, a minimum or a maximum.

use std::cmp::Ordering;

use wavepass_ir::{Constant, Def, Module, Op, Value};

use crate::evolution::{Expr, Solver};

const MAX_EXPR_DEPTH: u32 = 32;
const MAX_VALUE_DEPTH: u32 = 2;

impl Solver<'_> {
    /// Terms that the order cannot tell apart keep their places, but repeats come together.
    pub(super) fn put_in_order(&self, terms: &mut [Expr]) {
        // The order is not total, which the standard sort may answer with a panic.
        for end in 1..terms.len() {
            let is_later = |&it: &Expr| self.compare(terms[end], it, 0) == Some(Ordering::Less);
            let passed = terms[..end].iter().rev().take_while(|it| is_later(it)).count();
            terms[end - passed..=end].rotate_right(1);
        }
        let mut last = 0;
        while last + 2 < terms.len() {
            let (term, first_other) = (terms[last], last + 1);
            for other in first_other..terms.len() {
                if terms[other] == term {
                    last += 1;
                    terms.swap(last, other);
                }
            }
            last += 1;
        }
    }

    fn compare(&self, a: Expr, b: Expr, depth: u32) -> Option<Ordering> {
        let (left, right) = (&self[a], &self[b]);
        if a == b || left.kind != right.kind {
            return Some(left.kind.cmp(&right.kind));
        }
        if depth > MAX_EXPR_DEPTH {
            return None;
        }
        if let Some((a, b)) = left.value().zip(right.value()) {
            return Some(self.compare_values(a, b, depth + 1));
        }
        if let Some((a, b)) = left.int().zip(right.int()) {
            return Some(a.bits().cmp(&b.bits()).then_with(|| a.cmp_unsigned(b)));
        }
        if let Some((a, b)) = left.cycle().zip(right.cycle()).filter(|(a, b)| a != b) {
            let is_outer = self.dominators.dominates(self.loops.header(a), self.loops.header(b));
            return Some(if is_outer { Ordering::Greater } else { Ordering::Less });
        }
        let mut order = left.terms.len().cmp(&right.terms.len());
        for (&a, &b) in left.terms.iter().zip(&right.terms) {
            if order.is_eq() {
                order = self.compare(a, b, depth + 1)?;
            }
        }
        Some(order)
    }

    fn compare_values(&self, a: Value, b: Value, depth: u32) -> Ordering {
        let m = &*self.m;
        if depth > MAX_VALUE_DEPTH {
            return Ordering::Equal;
        }
        let key = |value| (m.is_ptr(m.ty(value)), rank(m, value));
        key(a).cmp(&key(b)).then_with(|| {
            if let Some((a, b)) = a.as_arg().zip(b.as_arg()) {
                return m.arg_index(a).cmp(&m.arg_index(b));
            }
            if let Some((first, second)) = a.as_global().zip(b.as_global()) {
                let linkage = m.global(first).linkage;
                // The name of a local may change at any time.
                let by_name =
                    || if linkage.is_local() { Ordering::Equal } else { m.name(a).cmp(m.name(b)) };
                return (linkage as u8).cmp(&(m.global(second).linkage as u8)).then_with(by_name);
            }
            let Some((a, b)) = a.as_inst().zip(b.as_inst()) else { return Ordering::Equal };
            let key = |inst| {
                let cycle = self.home(inst).and_then(|block| self.loops.innermost(block));
                (cycle.map_or(0, |it| self.loops.depth(it)), m.operands(inst).len())
            };
            let operands = m.operands(a).iter().zip(m.operands(b));
            operands.fold(key(a).cmp(&key(b)), |order, (&a, &b)| {
                order.then_with(|| self.compare_values(a, b, depth + 1))
            })
        })
    }
}

/// LLVM's order of the classes of values, and then of the opcodes.
fn rank(m: &Module, value: Value) -> (u8, u8) {
    let inst = match value.def() {
        Def::Inst(inst) => inst,
        Def::Function(_) => return (1, 0),
        Def::Alias(_) => return (1, 1),
        Def::Variable(_) => return (1, 2),
        Def::Arg(_) => return (3, 0),
        Def::Const(_) => {
            let is_number = |&it: &Value| m.as_int(it).is_some() || m.as_float(it).is_some();
            return match m.constant(value) {
                Some(Constant::Undef) => (0, 0),
                Some(Constant::Poison) => (0, 1),
                Some(Constant::Null) if !m.is_ptr(m.ty(value)) => (0, 2),
                Some(Constant::Aggregate) if !m.operands(value).iter().all(is_number) => (0, 7),
                Some(Constant::Bytes(_) | Constant::Splat | Constant::Aggregate) => (0, 3),
                Some(Constant::Int(_)) => (0, 4),
                Some(Constant::Float(_)) => (0, 5),
                Some(Constant::Null) => (0, 6),
                _ => (2, 0),
            };
        }
        _ => return (4, 0),
    };
    match m[inst].op {
        Op::FNeg => (6, 0),
        Op::Binary(op) => (7, op as u8),
        Op::Alloca { .. } => (8, 0),
        Op::Load(_) => (8, 1),
        Op::Gep(_) => (8, 2),
        Op::CmpXchg { .. } => (8, 3),
        Op::AtomicRmw(..) => (8, 4),
        Op::Cast(op) => (9, op as u8),
        Op::ICmp(_) => (10, 0),
        Op::FCmp(_) => (10, 1),
        Op::Phi => (10, 2),
        Op::Call(_) => (10, 3),
        Op::Select => (10, 4),
        Op::VaArg => (10, 5),
        Op::ExtractElement => (10, 6),
        Op::InsertElement => (10, 7),
        Op::ShuffleVector(_) => (10, 8),
        Op::ExtractValue(_) => (10, 9),
        Op::InsertValue(_) => (10, 10),
        Op::LandingPad { .. } => (10, 11),
        Op::Freeze => (10, 12),
        _ => (5, 0),
    }
}
