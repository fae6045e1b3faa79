//! The instructions for each kind of expression but a recurrence.

use std::iter::successors;

use wavepass_analysis::Cycle;
use wavepass_analysis::evolution::{Expr, Kind, Solver, Wrap};
use wavepass_analysis::fold::fold_binary;
use wavepass_analysis::pattern::MinMax;
use wavepass_ir::{
    ApInt, BinOp, CastOp, Flags, Inst, Intrinsic, Module, Op, Position, Type, Value,
};

use super::{Expander, next_inst};

/// How many instructions before the place are searched for the one that is wanted.
const LOOKBACK: usize = 6;

impl Expander {
    pub(super) fn build(&mut self, s: &mut Solver, expr: Expr, at: Position) -> Value {
        let (kind, ty) = (s[expr].kind, s.ty(expr));
        let cast = match kind {
            Kind::Constant => return s.m.const_ap_int(s.int(expr).expect("it is a constant")),
            Kind::Opaque => return s[expr].value().expect("it is a value"),
            Kind::Sum => return self.sum(s, expr, at),
            Kind::Product => return self.product(s, expr, at),
            Kind::Quotient => return self.quotient(s, expr, at),
            Kind::Recurrence => return self.recurrence(s, expr, at),
            Kind::Trunc => CastOp::Trunc,
            Kind::ZExt => CastOp::ZExt,
            Kind::SExt => CastOp::SExt,
            Kind::PtrToInt => CastOp::PtrToInt,
            _ => return self.extreme(s, expr, at),
        };
        let source = s[expr].terms[0];
        let value = self.expand(s, source, at);
        if cast == CastOp::PtrToInt {
            return self.address(s, value, s[expr].bits, at);
        }
        let flags = if cast == CastOp::ZExt && s.is_non_negative(source) {
            Flags::NNEG
        } else {
            Flags::empty()
        };
        self.emit(s.m, at, &|b| b.op(Op::Cast(cast), flags, ty, &[value], b""))
    }

    fn binary(
        &mut self,
        s: &mut Solver,
        op: BinOp,
        wrap: Wrap,
        operands: [Value; 2],
        at: Position,
    ) -> Value {
        self.binary_at(s, op, wrap, operands, at, op != BinOp::URem)
    }

    fn binary_at(
        &mut self,
        s: &mut Solver,
        op: BinOp,
        wrap: Wrap,
        operands: [Value; 2],
        at: Position,
        may_hoist: bool,
    ) -> Value {
        let [left, right] = operands;
        let are_constant = left.is_constant() && right.is_constant();
        if let Some(folded) = are_constant.then(|| fold_binary(s.m, op, left, right)).flatten() {
            return folded;
        }
        // LLVM's test of the flags only ever passes when neither side has any.
        let is_same = |&inst: &Inst| {
            s.m[inst].op == Op::Binary(op)
                && s.m.operands(inst) == operands
                && s.m[inst].flags.is_empty()
                && wrap.flags().is_empty()
        };
        if let Some(same) = just_before(s.m, at).find(is_same) {
            return same.into();
        }
        let (loc, at) =
            (s.m[next_inst(at)].loc, if may_hoist { out_of_loops(s, operands, at) } else { at });
        let mut builder = s.m.build_raw(at);
        builder.loc = loc;
        let made = builder.binary_with(op, wrap.flags(), left, right, "");
        self.note(made.as_inst().expect("the builder does not fold"))
    }

    pub(super) fn offset_pointer(
        &mut self,
        s: &mut Solver,
        base: Value,
        offset: Expr,
        wrap: Wrap,
        at: Position,
    ) -> Value {
        let (operands, flags) = ([base, self.expand(s, offset, at)], (wrap & Wrap::NUW).flags());
        let is_same =
            |&inst: &Inst| s.m[inst].op == Op::Gep(Type::I8) && s.m.operands(inst) == operands;
        let same = just_before(s.m, at).find(is_same);
        if let Some(same) = same.filter(|_| operands.iter().any(|it| it.is_local())) {
            self.old_flags.push((same, s.m[same].flags));
            s.m[same].flags &= flags;
            return same.into();
        }
        self.emit(s.m, out_of_loops(s, operands, at), &|b| {
            b.gep(Type::I8, &operands, flags, "scevgep")
        })
    }

    fn sum(&mut self, s: &mut Solver, expr: Expr, at: Position) -> Value {
        if let Some((dividend, divisor)) = s.as_remainder(expr) {
            let operands = [dividend, divisor].map(|it| self.expand(s, it, at));
            return self.binary(s, BinOp::URem, Wrap::ANY, operands, at);
        }
        let terms = outer_first(s, expr);
        let mut total = self.expand(s, terms[0].0, at);
        if s[expr].is_pointer() {
            for group in terms[1..].chunk_by(|(_, a), (_, b)| a == b) {
                let mut offsets: Vec<Expr> = group.iter().map(|&(term, _)| term).collect();
                for term in &mut offsets {
                    *term = s[*term]
                        .value()
                        .filter(|it| it.as_inst().is_none())
                        .map_or(*term, |it| s.of(it));
                }
                let offset = s.sum(&offsets, Wrap::ANY);
                total = self.offset_pointer(s, total, offset, s[expr].wrap, at);
            }
            return total;
        }
        for &(term, _) in &terms[1..] {
            total = if s.has_minus_sign(term) {
                let term = s.negate(term);
                let value = self.expand(s, term, at);
                self.binary(s, BinOp::Sub, Wrap::ANY, [total, value], at)
            } else {
                let operands = constant_last(total, self.expand(s, term, at));
                self.binary(s, BinOp::Add, s[expr].wrap, operands, at)
            };
        }
        total
    }

    fn product(&mut self, s: &mut Solver, expr: Expr, at: Position) -> Value {
        let (factors, ty) = (outer_first(s, expr), s.ty(expr));
        let mut runs = factors.chunk_by(|a, b| a == b).map(|run| (run[0].0, run.len()));
        let (first, exponent) = runs.next().expect("a product has factors");
        let mut total = self.power(s, first, exponent, at);
        for (factor, exponent) in runs {
            if s[factor].is_minus_one() {
                let zero = s.m.null(ty);
                total = self.binary(s, BinOp::Sub, Wrap::ANY, [zero, total], at);
                continue;
            }
            let [left, right] = constant_last(total, self.power(s, factor, exponent, at));
            total = match s.m.as_int(right).and_then(ApInt::exact_log2) {
                Some(amount) => {
                    let wrap = s[expr].wrap - Wrap::NSW.when(amount + 1 == s[expr].bits);
                    let amount = s.m.const_u64(ty, amount.into());
                    self.binary(s, BinOp::Shl, wrap, [left, amount], at)
                }
                None => self.binary(s, BinOp::Mul, s[expr].wrap, [left, right], at),
            };
        }
        total
    }

    /// By squaring.
    fn power(&mut self, s: &mut Solver, base: Expr, exponent: usize, at: Position) -> Value {
        let mut square = self.expand(s, base, at);
        let mut total = (exponent & 1 == 1).then_some(square);
        for bit in 1..=exponent.ilog2() {
            square = self.binary(s, BinOp::Mul, Wrap::ANY, [square, square], at);
            if exponent >> bit & 1 == 1 {
                total =
                    Some(total.map_or(square, |it| {
                        self.binary(s, BinOp::Mul, Wrap::ANY, [it, square], at)
                    }));
            }
        }
        total.unwrap_or(square)
    }

    fn quotient(&mut self, s: &mut Solver, expr: Expr, at: Position) -> Value {
        let (ty, by) = (s.ty(expr), s[expr].terms[1]);
        let dividend = self.expand(s, s[expr].terms[0], at);
        if let Some(amount) = s[by].int().and_then(ApInt::exact_log2) {
            let amount = s.m.const_u64(ty, amount.into());
            return self.binary(s, BinOp::LShr, Wrap::ANY, [dividend, amount], at);
        }
        let (mut divisor, is_non_zero) = (self.expand(s, by, at), s.is_non_zero(by));
        let may_be_poison = self.guards_divisors && !s.is_never_poison(by);
        if may_be_poison {
            divisor = self.emit(s.m, at, &|b| b.freeze(divisor, "").into());
        }
        if may_be_poison || (self.guards_divisors && !is_non_zero) {
            let one = s.m.const_u64(ty, 1);
            divisor = self.emit(s.m, at, &|b| {
                b.call_intrinsic(Intrinsic::UMAX, &[ty], &[divisor, one], "").into()
            });
        }
        self.binary_at(s, BinOp::UDiv, Wrap::ANY, [dividend, divisor], at, is_non_zero)
    }

    fn extreme(&mut self, s: &mut Solver, expr: Expr, at: Position) -> Value {
        let (is_lazy, ty) = (s[expr].kind == Kind::LazyUMin, s.ty(expr));
        let kind = s[expr].kind.as_min_max().unwrap_or(MinMax::UMin);
        let (name, was_guarding) =
            (["umin", "umax", "smin", "smax"][kind as usize], self.guards_divisors);
        let mut best = None;
        for (place, term) in s.terms(expr).into_iter().enumerate().rev() {
            let may_be_hidden = is_lazy && place > 0;
            self.guards_divisors = was_guarding || may_be_hidden;
            let value = self.expand(s, term, at);
            best = Some(self.emit(s.m, at, &|b| {
                let value = if may_be_hidden { b.freeze(value, "").into() } else { value };
                match best {
                    None => value,
                    Some(best) if b.is_int(ty) => {
                        b.call_intrinsic(kind.intrinsic(), &[ty], &[best, value], name).into()
                    }
                    Some(best) => {
                        let wins = b.icmp(kind.predicate(), best, value, "");
                        b.select(wins, best, value, name)
                    }
                }
            }));
        }
        best.expect("it has terms")
    }
}

fn constant_last(a: Value, b: Value) -> [Value; 2] {
    if a.is_constant() { [b, a] } else { [a, b] }
}

fn just_before(m: &Module, at: Position) -> impl Iterator<Item = Inst> {
    successors(m.prev_inst(next_inst(at)), |&inst| m.prev_inst(inst)).take(LOOKBACK)
}

fn out_of_loops(s: &Solver, operands: [Value; 2], mut at: Position) -> Position {
    while let Some(cycle) = s.loops.innermost(s.m.block_at(at))
        && operands.iter().all(|&operand| s.loops.is_invariant(s.m, cycle, operand))
        && let Some(preheader) = s.loops.preheader(s.m, cycle)
    {
        at = s.m.terminator(preheader).into();
    }
    at
}

/// The later or the inner of two loops.
fn later(s: &Solver, a: Option<Cycle>, b: Option<Cycle>) -> Option<Cycle> {
    let precedes = |(a, b)| s.dominators.dominates(s.loops.header(a), s.loops.header(b));
    if a.is_none() || a.zip(b).is_some_and(precedes) { b } else { a }
}

/// The terms in the order in which they are combined, each with the last loop that it waits for.
/// A pointer comes first, and within a loop what is subtracted comes last.
fn outer_first(s: &Solver, expr: Expr) -> Vec<(Expr, Option<Cycle>)> {
    let home =
        |part: Expr| s[part].cycle().or_else(|| s.loops.innermost(s.m.block_of(s[part].inst()?)));
    let mut sorted: Vec<(Expr, Option<Cycle>)> = Vec::new();
    for &term in s[expr].terms.iter().rev() {
        let cycle =
            s.all_parts(term).into_iter().fold(None, |last, part| later(s, last, home(part)));
        let goes_after_it = |&&(other, other_cycle): &&(Expr, Option<Cycle>)| match () {
            () if s[term].is_pointer() != s[other].is_pointer() => s[term].is_pointer(),
            () if cycle != other_cycle => later(s, cycle, other_cycle) != cycle,
            () => s.has_minus_sign(other) && !s.has_minus_sign(term),
        };
        sorted.insert(
            sorted.len() - sorted.iter().rev().take_while(goes_after_it).count(),
            (term, cycle),
        );
    }
    sorted
}
