//! Rules for the intrinsics that move bits: reversals and funnel shifts.

use crate::instcombine::prelude::*;
use crate::instcombine::shared::demanded_bits::{Demand, simplify_bits};
use Intrinsic as I;

/// `bswap(x << 8)` → `bswap(x) >> 8`, and a reversal of one byte or bit as a shift
#[rule]
pub fn reverse_simpler(c: &mut Combiner, value: Value) -> Outcome {
    let bits = c.width(value);
    match value {
        call(BITREVERSE, zext(boolean(p))) => c.make_select(p, ApInt::signed_min(bits), 0),
        bswap(once(binary(op @ (Shl | LShr), x, amount)))
            if c.facts().known_bits(amount).trailing_zeros() >= 3 =>
        {
            make!(c, binary(if op == Shl { LShr } else { Shl }, bswap(x), amount))
        }
        bswap(x) => {
            let known = c.facts().known_bits(x);
            let [above, below] =
                [known.leading_zeros(), known.trailing_zeros()].map(|zeros| zeros / 8 * 8);
            let shift = if above > below { (Shl, Flags::NUW) } else { (LShr, Flags::EXACT) };
            (above + below + 8 == bits).then(|| c.make(shift, x, above.abs_diff(below)))?
        }
        bswap(trunc(bswap(x))) => make!(c, trunc(lshr(x, c.width(x) - bits))),
    }
}

/// `bswap(bswap(x) & y)` → `x & bswap(y)`
#[rule]
pub fn reverse_across_logic(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(
            kind @ (BSWAP | BITREVERSE),
            once(binary(op @ (And | Or | Xor), call(kind, x), call(kind, y))),
        ) => c.make(op, x, y),
        call(
            kind @ (BSWAP | BITREVERSE),
            once(binary(op @ (And | Or | Xor), once(call(kind, x)), y)),
        ) => make!(c, binary(op, x, call(kind, y))),
        call(
            kind @ (BSWAP | BITREVERSE),
            once(binary(op @ (And | Or | Xor), x, once(call(kind, y)))),
        ) => make!(c, binary(op, call(kind, x), y)),
    }
}

/// `fshr(x, y, c)` → `fshl(x, y, width - c)`, with `c` below the width
#[rule]
pub fn funnel_left(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(intrinsic @ (FSHL | FSHR), x, y, imm(amount)) => {
            let width = c.int(x, c.width(x));
            let reduced = c.fold(URem, amount, width)?;
            if reduced != amount {
                return c.change(2, reduced);
            }
            let left = (intrinsic == I::FSHR && c.facts().is_non_zero(amount))
                .then(|| c.emit(Sub, width, amount))?;
            c.make_call(I::FSHL, &[x, y, left], Flags::empty())
        }
    }
}

/// `fshl(x, 0, c)` → `x << c`, and `fshl(0, x, c)` → `x >> (width - c)`
#[rule]
pub fn funnel_with_zero(c: &mut Combiner, value: Value) -> Outcome {
    let bits = c.width(value);
    let is_within = |lane: &ApInt| lane.to_u32().is_some_and(|count| count < bits);
    match value {
        call(FSHL, x, 0 | UNDEF, imm(amount)) if c.every_int(amount, &is_within) => {
            c.make(Shl, x, amount)
        }
        call(FSHL, 0 | UNDEF, y, imm(amount)) if c.every_int(amount, &is_within) => {
            if c.any_lane(amount, Module::is_null) {
                c.warn_of_miscompile(
                    "a lane that was shifted by nothing is shifted by the whole width",
                );
            }
            let rest = c.emit(Sub, bits, amount);
            c.make(LShr, y, rest)
        }
        call(FSHL, x, x, splat(amount)) if bits == 16 && c.is_number(amount, 8) => {
            make!(c, bswap(x))
        }
    }
}

/// `rotl(x, -n)` → `rotr(x, n)`, `rotl(rotl(x, c1), c2)` → `rotl(x, c)`, and `fshl(x, 0, n)` → `x << (n & 31)`
#[rule]
pub fn simplify_rotation(c: &mut Combiner, value: Value) -> Outcome {
    let bits = c.width(value);
    match value {
        call(FSHL, inner @ call(FSHL, x, x, imm(first)), inner, imm(second))
            if bits > 2 && c.every_int_below(first, bits) =>
        {
            make!(c, call(I::FSHL, x, x, add(first, second)))
        }
        call(kind @ (FSHL | FSHR), x, x, neg(amount)) if bits.is_power_of_two() => {
            make!(c, call(if kind == I::FSHL { I::FSHR } else { I::FSHL }, x, x, amount))
        }
        call(FSHL, x, 0, amount) if bits.is_power_of_two() => {
            make!(c, shl(x, and(amount, bits - 1)))
        }
    }
}

/// `fshl(x, y, n & 31)` → `fshl(x, y, n)`, and the same for bits that are shifted out
#[rule]
pub fn drop_unread_bits(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(FSHL | FSHR) => simplify_bits(c, value),
        call(FSHL | FSHR) if c.width(value).is_power_of_two() => {
            let low = ApInt::low_bits_set(c.width(value), c.width(value).ilog2());
            Demand::new(c).operand(value, 2, &low).is_err().then_some(Changed)
        }
    }
}
