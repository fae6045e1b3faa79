//! Pairs of integer comparisons that order the same values.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::tracking::sign_test;

use super::{Pair, test_range};
use crate::instcombine::prelude::*;

impl Pair {
    /// `x < y || x == y` → `x <= y`
    pub(super) fn of_same_operands(self, c: &mut Combiner) -> Option<Value> {
        const BY_OUTCOMES: [IntPredicate; 6] = [Ugt, Eq, Uge, Ult, Ne, Ule];
        let (q, x, y) = c.as_icmp(self.b)?;
        let p = find!(c, self.a, compare(p, &x, &y) => p)?;
        (p.is_signed() == q.is_signed() || p.is_equality() || q.is_equality()).then_some(())?;
        let code = |predicate: IntPredicate| {
            BY_OUTCOMES
                .iter()
                .position(|&other| other == predicate.unsigned())
                .map(|index| index as u8 + 1)
        };
        Some(match self.outcomes(code(p)?, code(q)?) {
            outcomes @ (0 | 7) => c.int(self.a, i64::from(outcomes & 1)),
            outcomes => {
                let joined = BY_OUTCOMES[usize::from(outcomes) - 1];
                c.emit(if p.is_signed() || q.is_signed() { joined.signed() } else { joined }, x, y)
            }
        })
    }

    /// `x != c && x - c <=u y` → `x - (c + 1) <u y`
    pub(super) fn of_excluded_start(self, c: &mut Combiner) -> Option<Value> {
        let (Ne, x, start) = self.read(c, self.a)? else { return None };
        let start = c.int_allowing_poison(start).filter(|_| c.either_is_sole(self.a, self.b))?;
        let is_offset = |side| {
            is!(c, side, add(&x, lax_int(k)) if k == start.neg()) || (side == x && start.is_zero())
        };
        let mut y = find!(c, self.b, compare(p, side, y) if self.in_conjunction(p) == Ule && is_offset(side) => y)?;
        if self.is_lazy {
            y = c.emit_op(Op::Freeze, Flags::empty(), c.ty(y), &[y], b"");
        }
        Some(emit!(c, icmp(self.in_conjunction(Ult), sub(x, start.add_i64(1)), y)))
    }

    /// `x == c && y < x` → `x == c && y < c`
    pub(super) fn of_known_value(self, c: &mut Combiner) -> Option<Value> {
        let (Eq, x, k) = self.read(c, self.a)? else { return None };
        (k.is_constant() && !x.is_constant() && c.facts().is_well_defined(k)).then_some(())?;
        let (predicate, y) = find!(c, self.b, compare(predicate, y, &x) => (predicate, y))?;
        let simpler = c.simplified(Op::ICmp(predicate), Flags::empty(), c.ty(self.b), &[y, k]);
        let test = simpler.or_else(|| c.has_one_use(self.b).then(|| c.emit(predicate, y, k)))?;
        Some(c.logical(self.op, self.a, test, self.is_lazy, b""))
    }

    /// The same with the equality second, which is then evaluated always.
    pub(super) fn of_value_known_later(self, c: &mut Combiner) -> Option<Value> {
        let joined = self.reversed().of_known_value(c)?;
        if self.is_lazy && c.has_flags(self.b, Flags::SAMESIGN) {
            c.set_flags(self.b, Flags::empty());
            c.revisit(self.b);
        }
        Some(joined)
    }

    /// `x >= 0 && x < n` → `x <u n`, if `n` is not negative
    pub(super) fn of_bounds_check(self, c: &mut Combiner) -> Option<Value> {
        let (predicate, x, bound) = self.read_bound(c, self.a)?;
        (predicate.is_signed() && c.is_int(c.ty(x)) && !sign_test(predicate, &bound)?)
            .then_some(())?;
        let (predicate, x, n) = find!(c, self.b, compare(p, y @ (&x | sext(&x)), n) => (p, y, n))?;
        (matches!(self.in_conjunction(predicate), Slt | Sle)
            && c.facts().at(self.b.as_inst()?).is_non_negative(n))
        .then(|| c.emit(predicate.unsigned(), x, n))
    }

    /// `x + y != 0 && x + y <u x` → `-y <u x`, if `y` is not zero
    pub(super) fn of_wrap_check(self, c: &mut Combiner) -> Option<Value> {
        let (Ne, sum, zero) = self.read(c, self.a)? else { return None };
        let (Ult, x) = self.read_about(c, self.b, sum)? else { return None };
        let y =
            find!(c, sum, add(&x, y) if c.is_zero(zero) && c.either_is_sole(self.a, self.b) => y)?;
        let (y, x) = [(y, x), (x, y)].into_iter().find(|&(term, _)| c.facts().is_non_zero(term))?;
        Some(emit!(c, icmp(self.in_conjunction(Ult), neg(y), x)))
    }

    /// `x == 0 && y == 0` → `(x | y) == 0`, and the same for all ones, signs and high bits
    pub(super) fn of_same_test(self, c: &mut Combiner) -> Option<Value> {
        let ((p, x, bound), (q, y, other)) = self.read(c, self.a).zip(self.read(c, self.b))?;
        let bound = c
            .int_allowing_poison(bound)
            .filter(|k| Some(k) == c.int_allowing_poison(other).as_ref())?;
        (p == q && x != y && c.ty(x) == c.ty(y) && (!self.is_lazy || c.facts().is_never_poison(y)))
            .then_some(())?;
        let region = ConstantRange::where_holds(p, &bound);
        let op = match sign_test(p, &bound) {
            _ if p == Eq && bound.is_zero() => Or,
            _ if p == Eq && bound.is_all_ones() => And,
            Some(true) if c.either_is_sole(self.a, self.b) => And,
            Some(false) if c.either_is_sole(self.a, self.b) => Or,
            _ => (region.lower.is_zero() && region.upper.is_power_of_two() && self.are_sole(c))
                .then_some(Or)?,
        };
        Some(emit!(c, icmp(self.in_conjunction(p), binary(op, x, y), bound)))
    }

    /// `(x | y) < 0 && (x & y) >= 0` → `(x ^ y) < 0`
    pub(super) fn of_mixed_signs(self, c: &mut Combiner) -> Option<Value> {
        let ((p, first, low), (q, second, high)) =
            self.read_bound(c, self.a).zip(self.read_bound(c, self.b))?;
        let (op, x, y) = find!(c, first, binary(op @ (And | Or), x, y) => (op, x, y))?;
        let is_mixed = is!(c, second, commuted(other @ (And | Or), &x, &y) if other != op)
            && (sign_test(p, &low)?, sign_test(q, &high)?) == (op == Or, op == And)
            && c.either_is_sole(self.a, self.b);
        let signs = is_mixed.then(|| c.emit(Xor, x, y))?;
        Some(if self.op == And { c.emit(Slt, signs, 0) } else { c.emit(Sgt, signs, -1) })
    }

    /// The values that fail either test are one range, or two that differ in one bit.
    pub(super) fn of_ranges(self, c: &mut Combiner) -> Option<Value> {
        let through_sums = c.operand(self.a, 0) != c.operand(self.b, 0);
        let deciding = |test: Value| {
            let (predicate, x, bound) = self.read_bound(c, test)?;
            let region = ConstantRange::where_holds(predicate.inverse(), &bound);
            Some(match find!(c, x, add(x, int(offset)) if through_sums => (x, offset)) {
                Some((x, offset)) => (x, region.shifted(&offset.neg())),
                None => (x, region),
            })
        };
        let ((mut x, first), (_, second)) =
            deciding(self.a).zip(deciding(self.b)).filter(|((x, _), (y, _))| x == y)?;
        let either = first.exact_union(&second).or_else(|| {
            let bit = first.lower.xor(&second.lower);
            let are_twins = bit.is_power_of_two()
                && first.umax().xor(&second.umax()) == bit
                && first.size() == second.size();
            (are_twins && !first.wraps() && !second.wraps() && self.are_sole(c)).then_some(())?;
            x = c.emit(And, x, bit.not());
            Some(if first.lower.ult(&second.lower) { first } else { second })
        })?;
        Some(test_range(c, x, &if self.op == And { either.inverse() } else { either }))
    }
}
