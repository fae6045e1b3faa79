//! Rules that move an operation out of an integer comparison.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::tracking::{class_of, sign_test};
use wavepass_ir::ApFloat;

use super::prelude::*;

/// `x + z < y + z` → `x < y`, `x + 1 > y` → `x >= y`, and `x - y == x` → `y == 0`
pub fn compare_sums(c: &mut Combiner, icmp: Value) -> Option<Value> {
    let (predicate, a, b) = c.as_icmp(icmp).filter(|found| !found.2.is_constant())?;
    let flag = if predicate.is_signed() { Flags::NSW } else { Flags::NUW };
    let is_exact =
        |sum: Value| predicate.is_equality() || c.flags(sum).intersects(flag | Flags::DISJOINT);
    let terms = |sum: Value| find!(c, sum, (sum x y)).filter(|_| is_exact(sum));
    let (left, right) = (terms(a), terms(b));
    if let Some(([p, q], [x, y])) = left.zip(right) {
        let options = [(p == x, q, y), (p == y, q, x), (q == x, p, y), (q == y, p, x)];
        if let Some((_, x, y)) = options.into_iter().find(|option| option.0) {
            return c.new_pair(predicate, x, y);
        }
    }
    if let Some([y]) = find!(c, a, (sub {b} y)).filter(|_| is_exact(a)) {
        return c.new_pair(predicate, 0, y);
    }
    [(left, b, predicate, false), (right, a, predicate.swapped(), true)].into_iter().find_map(
        |(terms, other, predicate, is_swapped)| {
            let [x, y] = terms?;
            let (predicate, x, other) = match predicate {
                _ if x == other || y == other => {
                    (predicate, if x == other { y } else { x }, c.int(x, 0))
                }
                Slt | Sge if c.is_ones(y) => (predicate.flip_strictness(), x, other),
                Sle | Sgt | Ule | Ugt if c.is_one(y) => (predicate.flip_strictness(), x, other),
                _ => return None,
            };
            if is_swapped {
                c.new_pair(predicate.swapped(), other, x)
            } else {
                c.new_pair(predicate, x, other)
            }
        },
    )
}

/// `x + 1 == 5` → `x == 4`, and the like for each operation that a constant can undo
pub fn compare_operation_with_constant(c: &mut Combiner, icmp: Value) -> Option<Value> {
    let (predicate, operation, bound) = c.as_icmp_with_int(icmp)?;
    let test = Test { predicate, bound, operation };
    match c.op(operation)? {
        Op::Binary(Add) => test.of_sum(c),
        Op::Binary(Sub) => test.of_difference(c),
        Op::Binary(Xor) => test.of_xor(c),
        Op::Binary(And) => test.of_mask(c),
        Op::Binary(Or) => test.of_or(c),
        Op::Binary(Shl) if is!(c, operation, (shl 1 _)) => test.of_power_of_two(c),
        Op::Call(_) => test.of_call(c),
        Op::Cast(BitCast) => test.of_float_bits(c),
        Op::Binary(Mul | Shl) => test.of_product(c),
        Op::Binary(LShr | AShr | UDiv | SDiv) => test.of_quotient(c),
        Op::Binary(SRem) => test.of_remainder(c),
        Op::Cast(Trunc) => test.of_truncation(c).or_else(|| test.of_low_bits(c)),
        _ => None,
    }
}

/// `value & mask predicate bound`, where the predicate is `==` or `!=`.
pub struct BitTest {
    pub value: Value,
    pub mask: ApInt,
    pub predicate: IntPredicate,
    pub bound: ApInt,
}

/// Also reads `x <u 8` as `x & -8 == 0`, and the like.
pub fn as_bit_test(m: &Module, icmp: Value) -> Option<BitTest> {
    let (predicate, value, bound) = m.as_icmp_with_int(icmp)?;
    if predicate.is_equality() {
        let whole = ([value], [ApInt::all_ones(bound.bits())]);
        let ([value], [mask]) = find_ints!(m, value, (and x [c])).unwrap_or(whole);
        return Some(BitTest { value, mask, predicate, bound });
    }
    let region = ConstantRange::where_holds(predicate, &bound);
    let mut options = [(Eq, region.clone()), (Ne, region.inverse())];
    if region.lower.is_signed_min() && region.upper.is_zero() {
        options.reverse();
    }
    let (predicate, block) = options.into_iter().find(|(_, block)| {
        let size = block.upper.sub(&block.lower);
        size.is_power_of_two() && block.lower.trailing_zeros() >= size.trailing_zeros()
    })?;
    let (mask, bound) = (block.lower.sub(&block.upper), block.lower);
    Some(match find!(m, value, (trunc x)) {
        Some([x]) => BitTest {
            value: x,
            mask: mask.zext(m.width(x)),
            predicate,
            bound: bound.zext(m.width(x)),
        },
        None => BitTest { value, mask, predicate, bound },
    })
}

/// `operation predicate bound`.
struct Test {
    predicate: IntPredicate,
    bound: ApInt,
    operation: Value,
}

impl Test {
    fn region(&self) -> ConstantRange {
        ConstantRange::where_holds(self.predicate, &self.bound)
    }

    fn operands(&self, m: &Module) -> Option<(Value, ApInt)> {
        let (x, constant) = m.pair(self.operation);
        Some((x, m.int_or_splat(constant)?))
    }

    fn is_exact(&self, m: &Module) -> bool {
        m.has_flags(
            self.operation,
            if self.predicate.is_signed() { Flags::NSW } else { Flags::NUW },
        )
    }

    fn of_sum(&self, c: &mut Combiner) -> Option<Value> {
        if let Some([x, y]) = find!(c, self.operation, (once (add x y)))
            && !y.is_constant()
            && self.predicate.is_equality()
            && self.bound.is_zero()
        {
            let negation = c.emit(Sub, 0, y);
            c.take_name(negation, self.operation);
            return c.new_pair(self.predicate, x, negation);
        }
        let ((x, addend), is_sole) = (self.operands(c)?, c.has_one_use(self.operation));
        if self.predicate.is_equality() {
            return is_sole.then(|| c.new_pair(self.predicate, x, self.bound.sub(&addend)))?;
        }
        let (difference, overflows) = wavepass_analysis::fold::evaluate_checked(
            Sub,
            self.predicate.is_signed(),
            &self.bound,
            &addend,
        );
        if self.is_exact(c) && !overflows {
            return c.new_pair(self.predicate, x, difference);
        }
        let (signed_difference, overflows) = self.bound.ssub_overflow(&addend);
        let stays_positive =
            !overflows && !self.bound.is_negative() && !signed_difference.is_negative();
        if c.has_flags(self.operation, Flags::NSW)
            && stays_positive
            && c.facts()
                .range(x, true)
                .binary(Add, Flags::empty(), &addend.clone().into())
                .is_all_non_negative()
        {
            return c.new_pair(self.predicate.signed(), x, signed_difference);
        }
        let region = self.region().shifted(&addend.neg());
        let (predicate, bound, offset) = region.as_comparison();
        if offset.is_zero() {
            return c.new_pair(predicate, x, bound);
        }
        if is_sole
            && self.predicate == Ult
            && self.bound.is_power_of_two()
            && addend.trailing_zeros() >= self.bound.trailing_zeros()
        {
            let block = c.emit(And, x, self.bound.neg());
            return c.new_pair(Eq, block, addend.neg());
        }
        if is_sole
            && self.predicate == Ult
            && addend.is_power_of_two()
            && self.bound == addend.neg()
        {
            let block = c.emit(And, x, self.bound.clone());
            return c.new_pair(Ne, block, self.bound.shl(1));
        }
        if is_sole
            && self.predicate == Ugt
            && self.bound.is_mask()
            && !addend.intersects(&self.bound)
        {
            let block = c.emit(And, x, self.bound.not());
            return c.new_pair(Ne, block, addend.neg());
        }
        let shifted = (is_sole && self.predicate == Ugt).then(|| c.emit(Add, x, offset))?;
        c.new_pair(Ult, shifted, bound)
    }

    fn of_difference(&self, c: &mut Combiner) -> Option<Value> {
        let (x, y) = c.pair(self.operation);
        if let Some(minuend) = c.int_or_splat(x) {
            let (difference, overflows) = wavepass_analysis::fold::evaluate_checked(
                Sub,
                self.predicate.is_signed(),
                &minuend,
                &self.bound,
            );
            return (self.predicate.is_equality() || (self.is_exact(c) && !overflows))
                .then(|| c.new_pair(self.predicate.swapped(), y, difference))?;
        }
        let is_plain = c.has_one_use(self.operation) && c.has_flags(self.operation, Flags::NSW);
        let predicate = match (self.predicate, self.bound.to_i64()?) {
            (Eq | Ne, 0) if !c.users(self.operation).any(|user| c.as_phi(user).is_some()) => {
                self.predicate
            }
            (Sgt | Slt, 0) if is_plain => self.predicate,
            (Sgt, -1) | (Slt, 1) if is_plain => self.predicate.flip_strictness(),
            _ => return None,
        };
        c.new_pair(predicate, x, y)
    }

    fn of_xor(&self, c: &mut Combiner) -> Option<Value> {
        let (x, y) = c.pair(self.operation);
        match c.int_or_splat(y) {
            Some(flipped) if self.predicate.is_equality() => {
                c.new_pair(self.predicate, x, self.bound.xor(&flipped))
            }
            Some(flipped) if flipped.is_all_ones() => {
                c.new_pair(self.predicate.swapped(), x, self.bound.not())
            }
            None if self.predicate.is_equality() && self.bound.is_zero() => {
                c.new_pair(self.predicate, x, y)
            }
            _ => None,
        }
    }

    fn of_or(&self, c: &mut Combiner) -> Option<Value> {
        let (x, set) = self.operands(c)?;
        match self.predicate {
            Eq | Ne if c.has_flags(self.operation, Flags::DISJOINT) => {
                c.new_pair(self.predicate, x, self.bound.xor(&set))
            }
            Eq | Ne if set == self.bound && set.is_mask() => {
                c.new_pair(if self.predicate == Eq { Ule } else { Ugt }, x, set)
            }
            Eq | Ne if c.has_one_use(self.operation) => {
                let rest = c.emit(And, x, set.not());
                c.new_pair(self.predicate, rest, self.bound.xor(&set))
            }
            Slt if !self.bound.is_negative() && set.sge(&self.bound) => c.new_pair(Slt, x, 0),
            Sgt if !self.bound.is_negative() && set.sgt(&self.bound) => c.new_pair(Sge, x, 0),
            _ => None,
        }
    }

    fn of_power_of_two(&self, c: &mut Combiner) -> Option<Value> {
        let predicate = match self.predicate {
            Ult if !self.bound.is_power_of_two() => Ule,
            Eq | Ne if self.bound.is_power_of_two() => self.predicate,
            Ult | Ugt => self.predicate,
            _ => return None,
        };
        c.new_pair(predicate, c.operand(self.operation, 1), i64::from(self.bound.log2()?))
    }

    fn of_call(&self, c: &mut Combiner) -> Option<Value> {
        let x = *c.operands(self.operation).first().filter(|_| self.predicate.is_equality())?;
        let is_width = self.bound.to_u32() == Some(self.bound.bits());
        match c.called_intrinsic(self.operation)? {
            Intrinsic::ABS | Intrinsic::CTPOP | Intrinsic::BSWAP | Intrinsic::BITREVERSE
                if self.bound.is_zero() =>
            {
                c.new_pair(self.predicate, x, 0)
            }
            Intrinsic::CTLZ | Intrinsic::CTTZ if is_width => c.new_pair(self.predicate, x, 0),
            Intrinsic::USUB_SAT if self.bound.is_zero() => c.new_pair(
                if self.predicate == Eq { Ule } else { Ugt },
                x,
                c.operand(self.operation, 1),
            ),
            _ => None,
        }
    }

    /// The bits of an infinity or a zero are those of its class.
    fn of_float_bits(&self, c: &mut Combiner) -> Option<Value> {
        let x = Some(c.operand(self.operation, 0)).filter(|&x| {
            self.predicate.is_equality()
                && c.has_one_use(self.operation)
                && c.compare_type(c.ty(x)) == c.ty(c.current)
                && c.may_treat_bits_as_float(x)
        })?;
        let number =
            ApFloat::from_bits(c.float_kind(c.scalar_type(c.ty(x)))?, self.bound.low_u128());
        let class = (number.is_zero() || number.is_infinite()).then(|| class_of(number))?;
        let mask =
            c.const_u64(Type::I32, if self.predicate == Eq { class } else { !class }.bits().into());
        Some(c.call(Intrinsic::IS_FPCLASS, &[x, mask], Flags::empty()))
    }

    fn of_low_bits(&self, c: &mut Combiner) -> Option<Value> {
        let test = as_bit_test(c, c.current.into())
            .filter(|_| !self.predicate.is_equality() && c.has_one_use(self.operation))?;
        let masked = c.emit(And, test.value, test.mask);
        c.new_pair(test.predicate, masked, test.bound)
    }

    fn of_mask(&self, c: &mut Combiner) -> Option<Value> {
        let (x, mask) = self.operands(c).filter(|_| self.predicate.is_equality())?;
        let (is_sole, is_equal) = (c.has_one_use(self.operation), self.predicate == Eq);
        if mask.is_one() && self.bound.is_zero() && !is_equal && c.is_vector(c.ty(x)) {
            return c.new_cast(Trunc, x, c.current.into());
        }
        if let Some(([y], [amount])) =
            find_ints!(c, x, (either (lshr y [n]) (shl y [n]))).filter(|_| is_sole)
        {
            let amount = amount.to_u32()?;
            let [undo, redo] = if c.is_binary(x, Shl) {
                [ApInt::lshr, ApInt::shl]
            } else {
                [ApInt::shl, ApInt::lshr]
            };
            let masked = (redo(&undo(&self.bound, amount), amount) == self.bound)
                .then(|| c.emit(And, y, undo(&mask, amount)))?;
            return c.new_pair(self.predicate, masked, undo(&self.bound, amount));
        }
        if let Some([y, amount]) = find!(c, x, (once (either (lshr y n) (shl y n))))
            && is_sole
            && self.bound.is_zero()
            && (!y.is_constant() || (mask.is_one() && c.is_binary(x, LShr)))
        {
            let moved = c.emit(if c.is_binary(x, Shl) { LShr } else { Shl }, mask, amount);
            let masked = c.emit(And, y, moved);
            return c.new_pair(self.predicate, masked, 0);
        }
        if let Some([wide]) = find!(c, x, (once (trunc y))).filter(|_| is_sole && c.is_int(c.ty(x)))
        {
            let masked =
                c.emit_named(And, wide, mask.zext(c.width(wide)), c.suffixed(self.operation, ""));
            return c.new_pair(self.predicate, masked, self.bound.zext(c.width(wide)));
        }
        match mask.is_negated_power_of_two() {
            true if self.bound == mask => {
                if is_equal {
                    c.new_pair(Ugt, x, mask.add_i64(-1))
                } else {
                    c.new_pair(Ult, x, mask)
                }
            }
            true if self.bound.is_zero() && is_sole => {
                c.new_pair(if is_equal { Ult } else { Uge }, x, mask.neg())
            }
            _ => None,
        }
    }

    fn of_product(&self, c: &mut Combiner) -> Option<Value> {
        let ((x, scale), bits) = (self.operands(c)?, self.bound.bits());
        let is_shift = c.is_binary(self.operation, Shl);
        let factor = if is_shift { ApInt::one(bits).shl(scale.to_u32()?) } else { scale };
        let signed = c.has_flags(self.operation, Flags::NSW) && !self.predicate.is_unsigned();
        if factor.is_strictly_positive()
            && (signed || (c.has_flags(self.operation, Flags::NUW) && !self.predicate.is_signed()))
        {
            let (mut quotient, rest) = if signed {
                (self.bound.sdiv(&factor), self.bound.srem(&factor))
            } else {
                (self.bound.udiv(&factor), self.bound.urem(&factor))
            };
            let is_below = signed && rest.is_negative();
            match self.predicate.unsigned() {
                _ if rest.is_zero() => {}
                Ult => quotient = quotient.add_i64((!is_below).into()),
                Ugt => quotient = quotient.add_i64(-i64::from(is_below)),
                _ => return None,
            }
            return c.new_pair(self.predicate, x, quotient);
        }
        let amount = factor.trailing_zeros();
        (is_shift
            && self.predicate.is_equality()
            && c.has_one_use(self.operation)
            && self.bound.trailing_zeros() >= amount)
            .then_some(())?;
        let kept = c.emit_named(
            And,
            x,
            ApInt::low_bits_set(bits, bits - amount),
            c.suffixed(self.operation, ".mask"),
        );
        c.new_pair(self.predicate, kept, self.bound.lshr(amount))
    }

    /// The dividends that give one quotient are a range.
    fn of_quotient(&self, c: &mut Combiner) -> Option<Value> {
        let ((x, scale), op, bits) =
            (self.operands(c)?, c.as_binary(self.operation)?.0, self.bound.bits());
        let divisor =
            Some(if op.is_shift() { ApInt::one(bits).shl(scale.to_u32()?) } else { scale })
                .filter(|d| {
                    (d.is_strictly_positive() && !d.is_one()) || (op == LShr && d.is_signed_min())
                })?;
        let signed = matches!(op, AShr | SDiv);
        if op.is_shift()
            && self.predicate.is_equality()
            && self.bound.is_zero()
            && divisor.is_signed_min()
        {
            return if self.predicate == Eq {
                c.new_pair(Sgt, x, -1)
            } else {
                c.new_pair(Slt, x, 0)
            };
        }
        (self.predicate.is_equality() || self.predicate.is_signed() == signed).then_some(())?;
        let slack = if c.has_flags(self.operation, Flags::EXACT) {
            ApInt::zero(bits)
        } else {
            divisor.add_i64(-1)
        };
        let checked = |op, a: &ApInt, b: &ApInt| {
            Some(wavepass_analysis::fold::evaluate_checked(op, signed, a, b))
                .filter(|result| !result.1)
                .map(|result| result.0)
        };
        let product = checked(Mul, &self.bound, &divisor)?;
        let first = if op == SDiv && !self.bound.is_strictly_positive() {
            checked(Sub, &product, &slack)?
        } else {
            product.clone()
        };
        let last = if op == SDiv && self.bound.is_negative() {
            product
        } else {
            checked(Add, &product, &slack)?
        };
        match self.predicate.unsigned() {
            Ult | Ugt if op == AShr && !c.has_one_use(self.operation) => None,
            Eq | Ne if op.is_shift() && !slack.is_zero() && !c.has_one_use(self.operation) => None,
            Eq | Ne if op.is_shift() && !slack.is_zero() && !first.is_zero() => {
                let high = c.emit_named(And, x, slack.not(), c.suffixed(self.operation, ".mask"));
                c.new_pair(self.predicate, high, first)
            }
            Ult => c.new_pair(self.predicate, x, first),
            Ugt => c.new_pair(self.predicate, x, last),
            Eq | Ne => {
                let range = ConstantRange::inclusive(first, last);
                let (predicate, bound, offset) =
                    if self.predicate == Eq { range } else { range.inverse() }.as_comparison();
                let shifted = if offset.is_zero() {
                    x
                } else {
                    c.emit_named(Add, x, offset, c.suffixed(x, ".off"))
                };
                c.new_pair(predicate, shifted, bound)
            }
            _ => None,
        }
    }

    fn of_remainder(&self, c: &mut Combiner) -> Option<Value> {
        let (x, divisor) = self.operands(c).filter(|found| {
            found.1.is_power_of_two()
                && c.has_one_use(self.operation)
                && self.predicate.is_equality()
        })?;
        if self.bound.is_zero() {
            let low = c.emit(And, x, divisor.add_i64(-1));
            return c.new_pair(self.predicate, low, 0);
        }
        let masked = self
            .bound
            .is_strictly_positive()
            .then(|| c.emit(And, x, divisor.add_i64(-1).or(&ApInt::signed_min(divisor.bits()))))?;
        c.new_pair(self.predicate, masked, self.bound.clone())
    }

    fn of_truncation(&self, c: &mut Combiner) -> Option<Value> {
        let (x, flags) = (c.operand(self.operation, 0), c.flags(self.operation));
        let (narrow, wide) = (self.bound.bits(), c.width(x));
        let is_preferred = c.prefers_type(c.ty(self.operation), c.ty(x));
        if is_preferred
            && (flags.contains(Flags::NSW)
                || (flags.contains(Flags::NUW) && !self.predicate.is_signed()))
        {
            return c.new_pair(
                self.predicate,
                x,
                if flags.contains(Flags::NSW) {
                    self.bound.sext(wide)
                } else {
                    self.bound.zext(wide)
                },
            );
        }
        if is_preferred && self.predicate.is_equality() && c.has_one_use(self.operation) {
            let low = c.emit(And, x, ApInt::low_bits_set(wide, narrow));
            return c.new_pair(self.predicate, low, self.bound.zext(wide));
        }
        let ([y], _) = find_ints!(c, x, (shr y [n]))
            .filter(|found| found.1[0].to_u32() == Some(wide - narrow))?;
        if sign_test(self.predicate, &self.bound)? {
            c.new_pair(Slt, y, 0)
        } else {
            c.new_pair(Sgt, y, -1)
        }
    }
}
