//! Rules for `&&`, `||` and `!` of comparisons.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::tracking::sign_test;
use wavepass_ir::FloatPredicate;

use super::float_classes::join_class_tests;
use super::icmp_constant::as_bit_test;
use super::prelude::*;

/// `x > 1 && x < 5` → `x - 2 <u 3`, and other pairs of comparisons that are one
pub fn join_compares(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, a, b) = c.as_logical(value)?;
    Pair { op, a, b, is_lazy: c.as_select(value).is_some() }.joined(c)
}

/// `p & (q & r)` → `(p & q) & r`, if `p & q` is one comparison
pub fn join_compares_across(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, a, b) = c.as_binary(value)?;
    [(a, b), (b, a)].into_iter().find_map(|(p, inner)| {
        let (_, q, r) =
            c.as_logical(inner).filter(|found| found.0 == op && c.has_one_use(inner))?;
        let mut with = |b| Pair { op, a: p, b, is_lazy: false }.joined(c);
        let (q, r) = with(q).map(|joined| (joined, r)).or_else(|| Some((q, with(r)?)))?;
        Some(c.logical(op, q, r, c.as_select(inner).is_some(), b""))
    })
}

/// `(x < y) ^ (x == y)` → `x <= y`, and `(x < 0) ^ (y < 0)` → `(x ^ y) < 0`
pub fn xor_of_compares(c: &mut Combiner, xor: Value) -> Option<Value> {
    let [a, b] = find!(c, xor, (xor a b))?;
    Pair { op: Xor, a, b, is_lazy: false }.of_same_operands(c).or_else(|| {
        let ((p, x, first), (q, y, second)) = c.as_icmp_with_int(a).zip(c.as_icmp_with_int(b))?;
        let agree = sign_test(p, &first)? == sign_test(q, &second)?;
        let signs = (c.ty(x) == c.ty(y) && (c.has_one_use(a) || c.has_one_use(b)))
            .then(|| c.emit(Xor, x, y))?;
        Some(if agree { c.emit(Slt, signs, 0) } else { c.emit(Sgt, signs, -1) })
    })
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
            && is!(c, y, pzero)
            && is!(c, w, pzero)
        {
            return Some(c.emit((p, flags), x, z));
        }
        // `ord x, 0.0 && fabs(x) une inf` → `fabs(x) one inf`
        for ((test, subject, zero), (predicate, magnitude, bound)) in
            [((p, x, y), (q, z, w)), ((q, z, w), (p, x, y))]
        {
            let is_about_subject = magnitude == subject || is!(c, magnitude, (fabs { subject }));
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
            let test = as_bit_test(c, test).filter(|test| test.bound.is_subset_of(&test.mask))?;
            let bound = if test.predicate == wanted {
                test.bound
            } else {
                test.mask.is_power_of_two().then(|| test.mask.xor(&test.bound))?
            };
            Some((test.value, test.mask, bound))
        };
        let ((x, first, p), (_, second, q)) =
            required(self.a).zip(required(self.b)).filter(|(a, b)| a.0 == b.0)?;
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
            let is_input = |side: Value| side == x || is!(c, side, (sext { x }));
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
        let deciding =
            |test: Value| {
                let (predicate, x, bound) = c.as_icmp_with_int(test)?;
                let region =
                    ConstantRange::where_holds(self.in_conjunction(predicate).inverse(), &bound);
                let sum = find_ints!(c, x, (add x [c])).filter(|_| through_sums);
                Some(sum.map_or((x, region.clone()), |([x], [offset])| {
                    (x, region.shifted(&offset.neg()))
                }))
            };
        let ((mut x, first), (_, second)) =
            deciding(self.a).zip(deciding(self.b)).filter(|(a, b)| a.0 == b.0)?;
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
    /// `p && q` or `p || q`, as a `select` if it `is_lazy`.
    pub fn logical(&mut self, op: BinOp, p: Value, q: Value, is_lazy: bool, name: &[u8]) -> Value {
        let decided = self.int(p, i64::from(op == Or));
        match op {
            _ if !is_lazy => self.emit_named(op, p, q, name),
            And => self.select(p, q, decided, name),
            _ => self.select(p, decided, q, name),
        }
    }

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
        self.replace_uses_if(operand, not, |m, slot| m.user(slot) != not);
        self.invert_users(not, user);
        not
    }

    /// Puts the dual of `logic`, on these inverted operands, in its place, and inverts its users.
    fn dualize(&mut self, logic: Value, p: Value, q: Value) -> Option<Value> {
        let dual = if self.as_logical(logic)?.0 == And { Or } else { And };
        self.go_to(self.after(logic.as_inst()?));
        let inverse = self.logical(
            dual,
            p,
            q,
            self.as_select(logic).is_some(),
            &self.suffixed(logic, ".not"),
        );
        self.replace(logic, inverse);
        self.invert_users(inverse, Value::VACANT);
        Some(self.current.into())
    }
}

/// `!(x < y && z < w)` → `x >= y || z >= w`, if all other users can take the inverse
pub fn invert_both_sides(c: &mut Combiner, not: Value) -> Option<Value> {
    let [logic] = find!(c, not, (not x))?;
    let (_, p, q) =
        c.as_logical(logic).filter(|found| found.1 != found.2 && !found.1.is_constant())?;
    let are_related = is!(c, p, (not { q })) || is!(c, q, (not { p }));
    (!are_related
        && c.can_invert_users(logic, Value::VACANT)
        && c.can_flip(p, logic)
        && c.can_flip(q, logic))
    .then_some(())?;
    let (p, q) = (c.flipped(p, logic), c.flipped(q, logic));
    c.dualize(logic, p, q)
}

/// `br (!p && x < y), a, b` → `br (p || x >= y), b, a`
pub fn invert_other_side(c: &mut Combiner, logic: Value) -> Option<Value> {
    let (_, p, q) = c
        .as_logical(logic)
        .filter(|found| found.1 != found.2 && c.can_invert_users(logic, Value::VACANT))?;
    [(p, q), (q, p)].into_iter().find_map(|(negation, other)| {
        let [plain] = find!(c, negation, (not x))
            .filter(|&[x]| x != other && !x.is_constant() && c.can_flip(other, logic))?;
        let other = c.flipped(other, logic);
        if negation == p { c.dualize(logic, plain, other) } else { c.dualize(logic, other, plain) }
    })
}
