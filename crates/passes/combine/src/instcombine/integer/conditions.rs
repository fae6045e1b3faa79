//! Rules for `&&`, `||` and `!` of comparisons.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::tracking::sign_test;
use wavepass_ir::FloatPredicate;

use super::logic::dual;
use crate::instcombine::compare::bit_test::BitTest;
use crate::instcombine::float::classes::join_class_tests;
use crate::instcombine::prelude::*;

/// `x > 1 && x < 5` → `x - 2 <u 3`, and other pairs of comparisons that are one
#[rule]
pub fn join_compares(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        logical(op, a, b) => {
            Pair { op, a, b, is_lazy: c.as_select(value).is_some() }.joined(c).map(Replaced)
        }
    }
}

/// `p & (q & r)` → `(p & q) & r`, if `p & q` is one comparison
#[rule]
pub fn join_compares_across(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        commuted(op @ (And | Or), p, inner @ once(logical(op, q, r))) => {
            let mut with = |b| Pair { op, a: p, b, is_lazy: false }.joined(c);
            let (q, r) = with(q).map(|joined| (joined, r)).or_else(|| Some((q, with(r)?)))?;
            Some(Replaced(c.logical(op, q, r, c.as_select(inner).is_some(), b"")))
        }
    }
}

/// `(x < y) ^ (x == y)` → `x <= y`, and `(x < 0) ^ (y < 0)` → `(x ^ y) < 0`
#[rule]
pub fn xor_of_compares(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(Xor, a @ icmp(_, _, _), b @ icmp(_, _, _)) => {
            Pair { op: Xor, a, b, is_lazy: false }.of_same_operands(c).map(Replaced)
        }
        binary(Xor, a @ icmp(p, x, int(first)), b @ icmp(q, y, int(second)))
            if c.ty(x) == c.ty(y) && (c.has_one_use(a) || c.has_one_use(b)) =>
        {
            let agree = sign_test(p, &first)? == sign_test(q, &second)?;
            let signs = c.emit(Xor, x, y);
            Some(Replaced(if agree { c.emit(Slt, signs, 0) } else { c.emit(Sgt, signs, -1) }))
        }
    }
}

/// `a op b`, where `b` may be poison without harm if the pair is lazy and `a` decides.
struct Pair {
    op: BinOp,
    a: Value,
    b: Value,
    is_lazy: bool,
}

impl Pair {
    fn joined(&self, c: &mut Combiner) -> Option<Value> {
        if c.as_icmp(self.a).and(c.as_icmp(self.b)).is_none() {
            return self.of_floats(c).or_else(|| {
                let are_compares = c.is_compare(self.a) && c.is_compare(self.b);
                (are_compares || !self.is_lazy)
                    .then(|| join_class_tests(c, self.op, self.a, self.b))?
            });
        }
        let rules = [
            Self::of_same_operands,
            Self::of_masks,
            Self::of_bounds_check,
            Self::of_same_test,
            Self::of_ranges,
        ];
        rules.into_iter().find_map(|rule| rule(self, c))
    }

    fn outcomes(&self, first: u8, second: u8) -> u8 {
        match self.op {
            And => first & second,
            Or => first | second,
            _ => first ^ second,
        }
    }

    /// The predicate as it reads in the `&&` that this pair is, or is the inverse of.
    fn in_conjunction(&self, predicate: IntPredicate) -> IntPredicate {
        if self.op == And { predicate } else { predicate.inverse() }
    }

    fn of_floats(&self, c: &mut Combiner) -> Option<Value> {
        let ((p, x, y), (q, z, w)) = c.as_fcmp(self.a).zip(c.as_fcmp(self.b))?;
        let flags = c.flags(self.a) & c.flags(self.b);
        let nan_test = if self.op == And { FloatPredicate::Ord } else { FloatPredicate::Uno };
        if (p, q) == (nan_test, nan_test)
            && !self.is_lazy
            && c.ty(x) == c.ty(z)
            && is!(c, y, 0.0)
            && is!(c, w, 0.0)
        {
            return Some(c.emit((p, flags), x, z));
        }
        // `ord x, 0.0 && fabs(x) une inf` → `fabs(x) one inf`
        for ((test, subject, zero), (predicate, magnitude, bound)) in
            [((p, x, y), (q, z, w)), ((q, z, w), (p, x, y))]
        {
            let is_about_subject = magnitude == subject || is!(c, magnitude, fabs(&subject));
            if (self.op, test) == (And, FloatPredicate::Ord)
                && !self.is_lazy
                && c.is_null(zero)
                && is_about_subject
                && c.every_float(bound, &|x| x.is_infinite())
            {
                return Some(c.emit(
                    (FloatPredicate::from_outcomes(predicate as u8 & test as u8), flags),
                    magnitude,
                    bound,
                ));
            }
        }
        let q = if (x, y) == (z, w) { q } else { ((x, y) == (w, z)).then(|| q.swapped())? };
        Some(c.emit((FloatPredicate::from_outcomes(self.outcomes(p as u8, q as u8)), flags), x, y))
    }

    /// `x < y || x == y` → `x <= y`
    fn of_same_operands(&self, c: &mut Combiner) -> Option<Value> {
        const BY_OUTCOMES: [IntPredicate; 6] = [Ugt, Eq, Uge, Ult, Ne, Ule];
        let ((p, x, y), (q, z, w)) = c.as_icmp(self.a).zip(c.as_icmp(self.b))?;
        let q = if (x, y) == (z, w) { q } else { ((x, y) == (w, z)).then(|| q.swapped())? };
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

    /// `x & 1 == 0 && x & 6 == 2` → `x & 7 == 2`
    fn of_masks(&self, c: &mut Combiner) -> Option<Value> {
        let wanted = self.in_conjunction(Eq);
        let required = |test: Value| {
            let test = BitTest::of(c, test).filter(|test| test.bound.is_subset_of(&test.mask))?;
            let bound = if test.predicate == wanted {
                test.bound
            } else {
                test.mask.is_power_of_two().then(|| test.mask.xor(&test.bound))?
            };
            Some((test.value, test.mask, bound))
        };
        let ((x, first, p), (y, second, q)) = required(self.a).zip(required(self.b))?;
        if x != y {
            return None;
        }
        if p.xor(&q).intersects(&first.and(&second)) {
            return Some(c.int(self.a, i64::from(self.op == Or)));
        }
        let masked = c.emit(And, x, first.or(&second));
        Some(c.emit(wanted, masked, p.or(&q)))
    }

    /// `x >= 0 && x < n` → `x <u n`, if `n` is not negative
    fn of_bounds_check(&self, c: &mut Combiner) -> Option<Value> {
        let orders = [(self.a, self.b), (self.b, self.a)];
        orders.into_iter().filter(|_| !self.is_lazy).find_map(|(lower, upper)| {
            let (predicate, x, bound) = c.as_icmp_with_int(lower)?;
            (predicate.is_signed() && !sign_test(self.in_conjunction(predicate), &bound)?)
                .then_some(())?;
            let (predicate, left, right) = c.as_icmp(upper)?;
            let is_input = |side: Value| side == x || is!(c, side, sext(&x));
            let (predicate, x, n) = if is_input(left) {
                (predicate, left, right)
            } else {
                is_input(right).then(|| (predicate.swapped(), right, left))?
            };
            (matches!(self.in_conjunction(predicate), Slt | Sle)
                && c.facts().at(upper.as_inst()?).is_non_negative(n))
            .then(|| c.emit(predicate.unsigned(), x, n))
        })
    }

    /// `x == 0 && y == 0` → `(x | y) == 0`, and the same for all ones, signs and high bits
    fn of_same_test(&self, c: &mut Combiner) -> Option<Value> {
        let ((p, x, bound), (q, y, other)) =
            c.as_icmp_with_int(self.a).zip(c.as_icmp_with_int(self.b))?;
        (p == q && bound == other && x != y && (!self.is_lazy || c.facts().is_never_poison(y)))
            .then_some(())?;
        let is_gain = c.has_one_use(self.a) || c.has_one_use(self.b);
        let region = ConstantRange::where_holds(self.in_conjunction(p), &bound);
        let op = match sign_test(self.in_conjunction(p), &bound) {
            _ if p.is_equality() && region.single().is_some_and(ApInt::is_zero) => Or,
            _ if p.is_equality() && region.single().is_some_and(ApInt::is_all_ones) => And,
            Some(negative) if is_gain => {
                if negative {
                    And
                } else {
                    Or
                }
            }
            _ => (region.lower.is_zero()
                && region.upper.is_power_of_two()
                && c.has_one_use(self.a)
                && c.has_one_use(self.b))
            .then_some(Or)?,
        };
        let both = c.emit(op, x, y);
        Some(c.emit(p, both, bound))
    }

    /// The values that pass either test are one range, or two that differ in one bit.
    fn of_ranges(&self, c: &mut Combiner) -> Option<Value> {
        let through_sums = c.operand(self.a, 0) != c.operand(self.b, 0);
        let deciding = |test: Value| {
            let (predicate, x, bound) = c.as_icmp_with_int(test)?;
            let region =
                ConstantRange::where_holds(self.in_conjunction(predicate).inverse(), &bound);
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
            (are_twins
                && !first.wraps()
                && !second.wraps()
                && c.has_one_use(self.a)
                && c.has_one_use(self.b))
            .then_some(())?;
            x = c.emit(And, x, bit.not());
            Some(if first.lower.ult(&second.lower) { first } else { second })
        })?;
        let (predicate, bound, offset) =
            if self.op == And { either.inverse() } else { either }.as_comparison();
        let shifted = if offset.is_zero() { x } else { c.emit(Add, x, offset) };
        Some(c.emit(predicate, shifted, bound))
    }
}

impl Combiner<'_> {
    /// Whether `operand` of `user` could be inverted at no cost to its other users.
    fn can_flip(&mut self, operand: Value, user: Value) -> bool {
        self.invertible(operand, true).is_some()
            && (operand.is_constant() || self.can_invert_users(operand, user))
    }

    fn flipped(&mut self, operand: Value, user: Value) -> Value {
        let Some(inst) = operand.as_inst() else { return self.emit(Xor, operand, -1) };
        self.go_to(if self[inst].op == Op::Phi {
            self.first_insertion_point(self.block_of(inst))
        } else {
            self.after(inst)
        });
        let not = self.emit_named(Xor, operand, -1, self.suffixed(operand, ".not"));
        self.redirect_uses(operand, not, |c, slot| c.user(slot) != not);
        self.invert_users(not, user);
        not
    }

    /// Puts the dual of `logic`, on these inverted operands, in its place, and inverts its users.
    fn dualize(&mut self, logic: Value, op: BinOp, p: Value, q: Value) -> Outcome {
        self.go_to(self.after(logic.as_inst()?));
        let (is_lazy, name) = (self.as_select(logic).is_some(), self.suffixed(logic, ".not"));
        let inverse = self.logical(dual(op), p, q, is_lazy, &name);
        self.replace(logic, inverse);
        self.invert_users(inverse, Value::VACANT);
        Some(Changed)
    }
}

/// `!(x < y && z < w)` → `x >= y || z >= w`, if all other users can take the inverse
#[rule]
pub fn invert_both_sides(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        not(logic @ logical(op, p, q))
            if p != q
                && !p.is_constant()
                && !is!(c, p, not(&q))
                && !is!(c, q, not(&p))
                && c.can_invert_users(logic, Value::VACANT)
                && c.can_flip(p, logic)
                && c.can_flip(q, logic) =>
        {
            let (p, q) = (c.flipped(p, logic), c.flipped(q, logic));
            c.dualize(logic, op, p, q)
        }
    }
}

/// `br (!p && x < y), a, b` → `br (p || x >= y), b, a`
#[rule]
pub fn invert_other_side(c: &mut Combiner, logic: Value) -> Outcome {
    match logic {
        commuted_logical(op, negation @ not(p), q)
            if negation != q
                && p != q
                && !p.is_constant()
                && c.can_invert_users(logic, Value::VACANT)
                && c.can_flip(q, logic) =>
        {
            let is_first = negation == c.operand(logic, 0);
            let q = c.flipped(q, logic);
            if is_first { c.dualize(logic, op, p, q) } else { c.dualize(logic, op, q, p) }
        }
    }
}
