//! Rules for the counts of ones, and of leading and trailing zeros.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::tracking::declared_range;
use wavepass_ir::{AttrPlace, Attribute};

use crate::instcombine::compare::picks::{Pick, Picked};
use crate::instcombine::prelude::*;
use Intrinsic as I;

/// `cttz(-x)` → `cttz(x)`, `ctlz(bitreverse(x))` → `cttz(x)`, and the like
#[rule]
pub fn count_zeros_of_simpler(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(kind @ (CTLZ | CTTZ), call(BITREVERSE, x), flag) => {
            make!(c, call(if kind == I::CTLZ { I::CTTZ } else { I::CTLZ }, x, flag))
        }
        call(CTLZ | CTTZ, boolean(p), 0) => make!(c, not(p)),
        call(CTLZ | CTTZ, boolean(p), _) => Some(Replaced(c.int(p, 0))),
        // A shift by the whole width is poison anyway.
        call(CTLZ | CTTZ, _, 0)
            if is!(c, c.user(c.sole_use(value)?), binary(Shl | LShr | AShr, _, &value)) =>
        {
            c.drop_undefined_behaviour_promises(c.current);
            c.change(1, Value::TRUE)
        }
        cttz(neg(x) | and(neg(x), x) | abs(x)) => c.change(0, x),
        cttz(once(sext(x)), flag) => replace!(c, cttz(zext(x), flag)),
        cttz(once(zext(x)), 1) => replace!(c, zext(cttz(x, Value::TRUE))),
        cttz(chosen @ select(_, _, _)) => {
            let picked = Picked::by_select(c, chosen)
                .filter(|picked| matches!(picked.pick, Pick::Magnitude { .. }))?;
            c.change(0, picked.left)
        }
    }
}

/// `cttz(c << n)` → `cttz(c) + n`, and a count of what has a known logarithm
#[rule]
pub fn count_zeros_of_power(c: &mut Combiner, value: Value) -> Outcome {
    let bits = c.width(value);
    match value {
        call(kind @ CTTZ, shl(imm(start), amount), 1)
        | call(kind @ CTLZ, lshr(imm(start), amount), 1) => {
            make!(c, add(c.fold_call(kind, &[start, Value::TRUE])?, amount))
        }
        call(kind @ CTTZ, exact(lshr(imm(start), amount)), 1)
        | call(kind @ CTLZ, nuw(shl(imm(start), amount)), 1) => {
            make!(c, sub(c.fold_call(kind, &[start, Value::TRUE])?, amount))
        }
        cttz(add(lshr(-1, amount), 1)) => c.make(Sub, bits, amount),
        ctlz(once(and(not(x), add(x, -1)))) => replace!(c, sub(bits, cttz(x, Value::FALSE))),
        cttz(x, flag) => c.free_log2(x, flag == Value::TRUE).map(Replaced),
        ctlz(x, flag) => {
            make!(c, sub(bits - 1, c.free_log2(x, flag == Value::TRUE)?), Flags::NUW | Flags::NSW)
        }
    }
}

/// `ctpop(bswap(x))` → `ctpop(x)`, `ctpop(~x & (x - 1))` → `cttz(x)`, and the count of one bit
#[rule]
pub fn count_ones_of_simpler(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        ctpop(call(BITREVERSE | BSWAP, x) | call(FSHL | FSHR, x, x)) => c.change(0, x),
        ctpop(once(or(x, neg(x)))) => replace!(c, sub(c.width(x), cttz(x, Value::FALSE))),
        ctpop(and(not(x), add(x, -1))) => make!(c, cttz(x, Value::FALSE)),
        ctpop(once(zext(x))) => make!(c, zext(ctpop(x))),
        ctpop(x) => make!(c, lshr(x, c.facts().known_bits(x).max().exact_log2()?)),
        ctpop(x) if c.facts().is_power_of_two(x, true) => make!(c, zext(ne(x, 0))),
    }
}

/// `ctlz(x)` → a constant, or the same call with the range that the known bits allow
#[rule]
pub fn count_known_bits(c: &mut Combiner, call: Value) -> Outcome {
    match call {
        call(intrinsic @ (CTLZ | CTTZ | CTPOP), x) => {
            let (known, bits) = (c.facts().known_bits(x), c.width(x));
            let (least, most) = match intrinsic {
                I::CTLZ => (known.leading_zeros(), known.one.leading_zeros()),
                I::CTTZ => (known.trailing_zeros(), known.one.trailing_zeros()),
                _ => (
                    known.one.count_ones().max(c.facts().is_non_zero(x).into()),
                    known.max().count_ones(),
                ),
            };
            if least == most {
                return Some(Replaced(c.int(call, least)));
            }
            if bits == 1 {
                return None;
            }
            if intrinsic != I::CTPOP
                && c.operand(call, 1) == Value::FALSE
                && c.facts().is_non_zero(x)
            {
                return c.change(1, Value::TRUE);
            }
            let [lower, upper] = [least, most + 1].map(|count| ApInt::new(bits, count.into()));
            let mut range = ConstantRange::new(lower, upper);
            if intrinsic != I::CTPOP {
                declared_range(c, call).is_none().then_some(())?;
            } else if let Some((lower, upper)) =
                c.attrs_at(c.call_site(c.current).attrs, AttrPlace::Return).range()
            {
                let old = ConstantRange::new(lower.clone(), upper.clone());
                range = Some(range.intersect(&old))
                    .filter(|new| new.is_smaller_than(&old) && !new.is_empty())?;
            }
            c.add_call_attr(
                c.current,
                AttrPlace::Return,
                Attribute::Range { lower: range.lower, upper: range.upper },
            );
            Some(Changed)
        }
    }
}
