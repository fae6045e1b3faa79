//! Quotients whose operands share a factor.

use wavepass_analysis::fold::evaluate_checked;

use super::exactness;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::binary::set_both;

/// `a / b`, if it leaves nothing over.
fn ratio(op: BinOp, a: &ApInt, b: &ApInt) -> Option<ApInt> {
    let remainder = if op == SDiv { SRem } else { URem };
    remainder.evaluate(a, b).filter(ApInt::is_zero).and(op.evaluate(a, b))
}

/// `(x / c1) / c2` → `x / (c1 * c2)`
#[rule]
pub fn divide_twice(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, binary(op, x, int(first)), int(second)) => {
            let (product, overflows) = evaluate_checked(Mul, op == SDiv, &first, &second);
            (!overflows).then(|| make!(c, binary(op, x, product)))?
        }
    }
}

/// `(x * c1) / c2` → `x * (c1 / c2)` or `x / (c2 / c1)`, and `(x * c + d) / c` → `x + d / c`
#[rule]
pub fn divide_scaled(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, product @ binary(first @ (Mul | Shl), x, int(by)), int(divisor))
            if c.has_flags(product, exactness(op)) =>
        {
            let limit = by.bits() - u32::from(op == SDiv);
            let factor = match first {
                Mul => by,
                _ => ApInt::one_bit_set(by.bits(), by.to_u32().filter(|&n| n < limit)?),
            };
            match ratio(op, &divisor, &factor) {
                Some(rest) => make!(c, binary(op, x, rest), c.flags(value)),
                None => make!(
                    c,
                    mul(x, ratio(op, &factor, &divisor)?),
                    c.flags(product) & (Flags::NSW | exactness(op))
                ),
            }
        }
        sdiv(nsw_sum(nsw(mul(x, int(k))), int(addend)), int(k)) => {
            make!(c, add(x, ratio(SDiv, &addend, &k)?), Flags::NSW)
        }
        udiv(nuw_sum(nuw(mul(x, int(k))), int(addend)), int(k)) => {
            make!(c, add(x, UDiv.evaluate(&addend, &k)?), Flags::NUW)
        }
    }
}

/// `(x - x % y) / y` → `x / y`, `(x << n) / x` → `1 << n`, and `x / (x * y)` → `1 / y`
#[rule]
pub fn cancel_operand(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op @ SDiv, sub(x, srem(x, y)), y) | binary(op @ UDiv, sub(x, urem(x, y)), y) => {
            make!(c, binary(op, x, y))
        }
        binary(op, shifted @ shl(x, n), x) if c.has_flags(shifted, exactness(op)) => {
            make!(c, shl(1, n), exactness(op))
        }
        binary(op, x, product @ mul(x, y)) if c.has_flags(product, exactness(op)) => {
            let one = c.int(x, 1);
            set_both(c, one, y)
        }
    }
}

/// `(x * y) / (x << n)` → `y >> n`, `(x << n) / (y << n)` → `x / y`, and the like, if nothing wraps
#[rule]
pub fn cancel_shift(c: &mut Combiner, value: Value) -> Outcome {
    let exact = c.flags(value);
    match value {
        udiv(nuw(shl(x, n)), once(nuw(mul(x, y)))) => {
            make!(c, udiv(shl(1, n).with(Flags::NUW), y), exact)
        }
        udiv(nuw(mul(x, y)), nuw(shl(x, n))) => replace!(c, lshr(y, n), exact),
        sdiv(a @ nsw(mul(x, y)), b @ nsw(shl(x, n))) if c.either_is_sole(a, b) => {
            replace!(c, sdiv(y, shl(1, n)).with(exact))
        }
        udiv(a @ nuw(shl(x, n)), b @ shl(y, n)) if (c.flags(a) & c.flags(b)) != Flags::empty() => {
            replace!(c, udiv(x, y), exact)
        }
        sdiv(nsw(shl(x, n)), nsw(nuw(shl(y, n)))) => replace!(c, sdiv(x, y), exact),
        binary(op, a @ shl(x, up), b @ shl(x, down))
            if (c.flags(a) & c.flags(b)).contains(exactness(op)) =>
        {
            let keeps_sign = match op {
                SDiv => (c.flags(a) | c.flags(b)).contains(Flags::NUW),
                _ => c.has_flags(a, Flags::NSW),
            };
            let flags = Flags::NUW | Flags::NSW.when(keeps_sign);
            replace!(c, lshr(shl(1, up).with(flags).named("shl.dividend"), down), exact)
        }
    }
}

/// `(x * y / z) / x` → `y / z`, and `(x * y) / (x * z)` → `y / z`, if nothing wraps
#[rule]
pub fn cancel_factor(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, inner @ binary(op, product @ mul(x, y), z), x)
            if c.has_flags(product, exactness(op)) =>
        {
            make!(c, binary(op, y, z), c.flags(value) & c.flags(inner))
        }
        sdiv(nsw(mul(x, y)), nsw(mul(x, int(z)))) if !z.is_all_ones() => make!(c, sdiv(y, z)),
        udiv(nuw(mul(x, y)), nuw(mul(x, z))) => make!(c, udiv(y, z)),
        udiv(nuw(mul(x, int(y))), mul(x, int(z))) if z.ule(&y) => make!(c, udiv(y, z)),
    }
}

/// `(x >> n) / c` → `x / (c << n)`, and `((x * y) >> n) / x` → `y >> n`
#[rule]
pub fn divide_shifted(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        udiv(shift @ lshr(x, int(n)), int(divisor)) => {
            let n = n.to_u32().filter(|&n| n <= divisor.leading_zeros() && n < divisor.bits())?;
            make!(c, udiv(x, divisor.shl(n)), c.flags(value) & c.flags(shift))
        }
        udiv(shift @ lshr(nuw(mul(x, y)), n), x) => {
            make!(c, lshr(y, n), c.flags(value) & c.flags(shift))
        }
    }
}
