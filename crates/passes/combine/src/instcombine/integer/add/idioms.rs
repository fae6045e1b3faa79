//! Sums that spell out another operation.

use wavepass_analysis::fold::evaluate_checked;
use wavepass_analysis::tracking::sign_test;

use crate::instcombine::prelude::*;

/// `((x.high * y + y.high * x) << half) + x.low * y.low` → `x * y`
#[rule]
pub fn multiply_by_halves(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(
            shl(add(mul(lshr(y, half), like_x), mul(lshr(x, half), like_y)), half @ int(n)),
            once(binary(Mul, low_y @ and(y, int(mask)), low_x @ and(x, int(mask)))),
        ) if n.to_u32()?.checked_mul(2)? == n.bits()
            && mask == ApInt::low_bits_set(n.bits(), n.bits() / 2)
            && [x, low_x].contains(&like_x)
            && [y, low_y].contains(&like_y) =>
        {
            make!(c, mul(x, y))
        }
    }
}

/// An operation with a constant, with a shift or a mask read as the power of two that it stands for.
fn as_arithmetic(m: &Module, value: Value) -> Option<(BinOp, Value, ApInt)> {
    let (op, x, by) = find!(m, value, binary(op, x, int(by)) => (op, x, by))?;
    let power = || Some(ApInt::one(by.bits()).shl(by.to_u32()?));
    match op {
        Shl => Some((Mul, x, power()?)),
        LShr => Some((UDiv, x, power()?)),
        And => by.is_mask().then(|| (URem, x, by.add_i64(1))),
        _ => Some((op, x, by)),
    }
}

/// `x % c1 + (x / c1 % c2) * c1` → `x % (c1 * c2)`
#[rule]
pub fn join_digits(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        sum(low @ binary(URem | SRem | And, _, _), high @ binary(Mul | Shl, digit, _)) => {
            let ((remainder, x, base), (_, _, scale)) =
                (as_arithmetic(c, low)?, as_arithmetic(c, high)?);
            let (inner, quotient, count) = as_arithmetic(c, digit)?;
            let (division, name) = if remainder == SRem { (SDiv, "srem") } else { (UDiv, "urem") };
            let (modulus, overflows) = evaluate_checked(Mul, remainder == SRem, &base, &count);
            let is_next_digit = inner == remainder
                && scale == base
                && as_arithmetic(c, quotient)? == (division, x, base);
            (is_next_digit && !overflows)
                .then(|| replace!(c, binary(remainder, x, modulus).named(name)))?
        }
    }
}

/// `(x / c) * a + (x % c) * b` → `(x / c) * (a - b * c) + x * b`
#[rule]
pub fn join_quotient_and_remainder(c: &mut Combiner, value: Value) -> Outcome {
    let scaled = |c: &Combiner, term| match as_arithmetic(c, term) {
        Some((Mul, x, factor)) if c.has_one_use(term) => (x, factor),
        _ => (term, ApInt::one(c.width(term))),
    };
    match value {
        sum(
            high @ binary(Mul | Shl | UDiv | SDiv | LShr, _, int(_)),
            low @ binary(Mul | Shl | URem | SRem | And, _, int(_)),
        ) => {
            let ((quotient, a), (remainder, b)) = (scaled(c, high), scaled(c, low));
            let (division, x, divisor) = as_arithmetic(c, quotient)?;
            let (op, y, modulus) = as_arithmetic(c, remainder)?;
            let is_shift = a.is_one() && op == URem && divisor.exact_log2().is_some_and(|n| n != 1);
            let rest = a.sub(&b.mul(&divisor));
            let is_gain = matches!((division, op), (UDiv, URem) | (SDiv, SRem))
                && (x, divisor) == (y, modulus)
                && (high == c.operand(value, 0) || !c.is_binary(remainder, And))
                && !is_shift
                && (rest.is_zero() || c.has_one_use(remainder))
                && c.facts().is_never_undef(x);
            let whole = is_gain.then(|| c.emit(Mul, x, b))?;
            if rest.is_zero() {
                Some(Replaced(whole))
            } else {
                replace!(c, add(mul(quotient, rest), whole))
            }
        }
    }
}

/// `sext (x < y) + zext (x > y)` → `cmp(x, y)`
#[rule]
pub fn three_way_compare(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(sext(compare(less @ (Ult | Slt), x, y)), zext(compare(more, x, y)))
            if more == less.swapped() && c.is_int_like(c.ty(x)) =>
        {
            let order = if less == Slt { Intrinsic::SCMP } else { Intrinsic::UCMP };
            let call = c.new_call(order, &[c.ty(sum), c.ty(x)], &[x, y], Flags::empty());
            Some(Replaced(c.place(call, "")))
        }
    }
}

/// `x + zext (x == c)` → `x == c ? c + 1 : x`, and other sums of a value and a test of it
#[rule]
pub fn add_own_test(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(sign @ ashr(x, LAX_TOP), once(zext(once(icmp(Sgt, x, 0))))) => {
            make!(c, or(sign, zext(ne(x, 0).named("isnotnull")).named("isnotnull.zext")))
        }
        add(x, once(cast(cast @ (ZExt | SExt), test @ icmp(Eq, x, imm(special))))) => {
            replace!(c, select(test, add(special, if cast == ZExt { 1 } else { -1 }), x))
        }
        add(add(x, 1), once(sext(once(icmp(Ne, x, 0))))) => {
            replace!(c, call(Intrinsic::UMAX, x, 1))
        }
    }
}

/// `x / 2^n`, less one if that rounded up → `x >>s n`; and `(x >> n) + (x & mask != 0)` → `(x + mask) >> n`
#[rule]
pub fn round_quotient(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(
            sdiv(x, int(divisor)),
            sext(icmp(predicate @ (Ugt | Eq), and(x, int(mask)), int(bound))),
        ) => {
            let n = divisor.exact_log2().filter(|_| !divisor.is_negative())?;
            let rounded_up =
                if predicate == Ugt { bound.is_signed_min() } else { n == 1 && bound == mask };
            let tested = ApInt::signed_min(mask.bits()).or(&divisor.add_i64(-1));
            (rounded_up && mask == tested).then(|| make!(c, ashr(x, n)))?
        }
        add(once(lshr(x, int(n))), zext(icmp(Ne, and(x, low @ int(mask)), 0)))
            if mask.is_mask()
                && n.to_u32()? == mask.count_ones()
                && c.cannot_overflow(Add, false, x, low) =>
        {
            make!(c, lshr(add(x, low).with(Flags::NUW), n))
        }
    }
}

/// `(x >>u (32 - n)) + (x < 0 ? -1 << n : 0)` → `x >>s (32 - n)`, also with `|` and with `-`
#[rule]
pub fn extend_high_bits(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        commuted(op, high @ (lshr(_, _) | trunc(_)), fill @ (select(_, _, _) | ext(_))) => {
            let field = c.before_cast(high, Trunc);
            let (x, skipped, count) = find!(c, field, lshr(x, skipped @ maybe_zext(sub(int(bits), maybe_zext(n))))
                if bits.to_u32() == Some(c.width(x)) => (x, skipped, n))?;
            let (extension, base) = if op == Sub { (ZExt, 1) } else { (SExt, -1) };
            let (test, yes, no) = c.as_select(c.before_cast(fill, extension))?;
            let if_negative =
                find!(c, test, icmp(predicate, &x, int(bound)) => sign_test(predicate, &bound))??;
            let (ones, zero) = if if_negative { (yes, no) } else { (no, yes) };
            let fills_sign = c.is_zero(zero)
                && is!(c, c.before_cast(ones, extension), shl(lax_int(k), maybe_zext(&count))
                    if k == ApInt::from_i64(k.bits(), base));
            (fills_sign && (field == high || c.either_is_sole(high, fill))).then_some(())?;
            match field == high {
                true => make!(c, ashr(x, skipped), c.flags(field)),
                false => make!(c, trunc(ashr(x, skipped).with(c.flags(field)))),
            }
        }
    }
}

/// `umin(x, ~y) + y` → `uadd.sat(x, y)`, and `usub.sat(x, y) + y` → `umax(x, y)`
#[rule]
pub fn add_saturating(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(umin(x, not(y)), y) => make!(c, call(Intrinsic::UADD_SAT, x, y)),
        add(umin(x, int(room)), int(y)) if room == y.not() => {
            make!(c, call(Intrinsic::UADD_SAT, x, y))
        }
        add(once(usub_sat(x, y)), y) => replace!(c, call(Intrinsic::UMAX, x, y)),
    }
}

/// `ctpop(x) + ctpop(y)` → `ctpop(x | y)` if disjoint, and a logarithm, rounded up → `32 - ctlz(x - 1)`
#[rule]
pub fn add_counts(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        binary(Add, once(ctpop(x)), once(ctpop(y))) if c.facts().have_no_common_bits(x, y) => {
            replace!(c, ctpop(or(x, y)))
        }
        add(
            zext(icmp(Ugt | Ne, ctpop(x), 1)),
            once(maybe_zext(once(xor(once(maybe_trunc(once(ctlz(x, 1)))), int(top))))),
        ) if top.to_u32()? == c.width(x) - 1 => {
            let log = emit!(
                c,
                sub(c.width(x), ctlz(add(x, -1), Value::FALSE)).with(Flags::NUW | Flags::NSW)
            );
            Some(Replaced(c.resize(log, c.ty(sum), false)))
        }
    }
}

/// `x * x + 2 * x * y + y * y` → `(x + y) * (x + y)`
#[rule]
pub fn complete_square(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(once(mul(x, x)), once(mul(add(shl(x, 1), y), y)))
        | add(once(shl(mul(x, y), 1) | mul(shl(x, 1), y)), once(add(mul(x, x), mul(y, y)))) => {
            let base = c.emit(Add, x, y);
            make!(c, mul(base, base))
        }
    }
}
