//! Remainders that need no division.

use super::exactness;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::{into_phi, into_select};
use crate::instcombine::shared::demanded_bits::simplify_bits;

/// `(p ? a : b) % c` → `p ? a % c : b % c`, the same for a phi, and dividends with spare bits
#[rule]
pub fn remainder_by_constant(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, cases @ select(_, _, _), imm(divisor))
            if c.every_int(divisor, &|lane| op == URem || !lane.is_all_ones()) =>
        {
            into_select(c, cases, false)
        }
        binary(op, cases @ phi(_), int(divisor)) if op == URem || !divisor.is_signed_min() => {
            into_phi(c, cases)
        }
        binary(_, x, constant(_)) if x.as_inst().is_some() => simplify_bits(c, value),
    }
}

/// `value` as a constant times `x`, or times `2^x` under `Shl`, and the flags that the product has.
fn as_multiple(m: &Module, value: Value) -> Option<(BinOp, Value, ApInt, Flags)> {
    let flags = m.flags(value);
    find!(m, value, mul(x, int(k)) => (Mul, x, k, flags))
        .or_else(|| find!(m, value, shl(int(k), x) => (Shl, x, k, flags)))
        .or_else(|| {
            let (x, n) = find!(m, value, shl(x, int(n)) => (x, n))?;
            let power = ApInt::one_bit_set(n.bits(), n.to_u32().filter(|&count| count < n.bits())?);
            let lost = Flags::NSW.when(power.is_negative());
            Some((Mul, x, power, flags - lost))
        })
}

/// `(x * c1) % (x * c2)` → `x * (c1 % c2)`, if nothing wraps
#[rule]
pub fn remainder_of_multiples(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, a @ binary(Mul | Shl, _, _), b @ binary(Mul | Shl, _, _)) => {
            let (scaling, x, dividend, above) = as_multiple(c, a)?;
            let (_, _, divisor, below) =
                as_multiple(c, b).filter(|&(other, y, ..)| (other, y) == (scaling, x))?;
            let (rest, exact) = (op.evaluate(&dividend, &divisor)?, exactness(op));
            let flags = match () {
                () if rest.is_zero() && above.contains(exact) => {
                    return Some(Replaced(c.int(value, 0)));
                }
                () if rest == dividend && below.contains(exact) => above | exact,
                () if dividend.uge(&divisor)
                    && above.contains(exact)
                    && (op == URem || below.contains(exact)) =>
                {
                    above | Flags::NSW
                }
                () => return None,
            };
            if scaling == Shl {
                make!(c, shl(rest, x), flags)
            } else {
                make!(c, mul(x, rest), flags)
            }
        }
    }
}

/// `x %u 2^n` → `x & (2^n - 1)`
#[rule]
pub fn remainder_by_power_of_two(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        urem(x, divisor) if c.facts().is_power_of_two(divisor, true) => {
            make!(c, and(x, add(divisor, -1)))
        }
    }
}

/// `x %u y` → `x <u y ? x : x - y` or simpler, if `y` goes into `x` at most once
#[rule]
pub fn remainder_by_one_step(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        urem(1, y) => make!(c, zext(ne(y, 1))),
        urem(x, imm(divisor)) if c.every_int(divisor, &ApInt::is_negative) => {
            let x = c.frozen(x, &c.suffixed(x, ".fr"));
            make!(c, select(ult(x, divisor), x, sub(x, divisor)))
        }
        urem(x, sext(boolean(_))) => {
            let x = c.frozen(x, &c.suffixed(x, ".frozen"));
            make!(c, select(eq(x, -1), 0, x))
        }
        urem(next @ add(x, 1), y) => {
            let is_below =
                c.simplified(Op::ICmp(Ult), Flags::empty(), c.compare_type(c.ty(x)), &[x, y])?;
            let next = c.is_one(is_below).then(|| c.frozen(next, &c.suffixed(next, ".frozen")))?;
            make!(c, select(eq(next, y), 0, next))
        }
    }
}

/// `x % -c` → `x % c`
#[rule]
pub fn remainder_by_magnitude(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        srem(_, imm(divisor)) => {
            let magnitude =
                c.map_ints(divisor, &|lane| Some(lane.abs())).filter(|&new| new != divisor)?;
            c.change(1, magnitude)
        }
    }
}
