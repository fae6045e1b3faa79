//! Rules for the integer intrinsics of all targets.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::fold::evaluate_checked;
use wavepass_analysis::pattern::MinMax;
use wavepass_analysis::tracking::declared_range;
use wavepass_ir::{AttrPlace, Attribute};

use crate::instcombine::prelude::*;
use crate::instcombine::shared::demanded_bits::Demand;
use Intrinsic as I;

pub static RULES: Rules = rules! {
    count_before_extension,
    count_known_bits,
    funnel_left,
    funnel_with_zero,
    wrap_funnel_amount,
    least_of_one,
    extreme_before_extension,
    add_after_extreme,
    order_clamp,
    extreme_as_abs,
    clamp_to_two_values,
    extreme_of_constants,
    move_bound_outwards,
    ignore_negation,
};

/// `ctpop(zext x)` → `zext ctpop(x)`, and the same for `cttz` where zero is poison
#[rule]
fn count_before_extension(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(intrinsic @ CTPOP, once(zext(x))) | call(intrinsic @ CTTZ, once(zext(x)), 1) => {
            let args = &[x, Value::TRUE][..c.call_args(c.current).len()];
            let narrow = c.call(intrinsic, args, Flags::empty());
            Some(Replaced(c.cast(ZExt, narrow, c.ty(value), "")))
        }
    }
}

/// `ctlz(x)` → a constant, or the same call with the range that the known bits allow
#[rule]
fn count_known_bits(c: &mut Combiner, call: Value) -> Outcome {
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

/// `fshr(x, y, c)` → `fshl(x, y, width - c)`, with `c` below the width
#[rule]
fn funnel_left(c: &mut Combiner, value: Value) -> Outcome {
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
fn funnel_with_zero(c: &mut Combiner, value: Value) -> Outcome {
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
    }
}

/// `fshl(x, y, n & 31)` → `fshl(x, y, n)`
#[rule]
fn wrap_funnel_amount(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(FSHL | FSHR) if c.width(value).is_power_of_two() => {
            let low = ApInt::low_bits_set(c.width(value), c.width(value).ilog2());
            Demand::new(c).operand(value, 2, &low).is_err().then_some(Changed)
        }
    }
}

/// `umin(x, 1)` → `zext (x != 0)`
#[rule]
fn least_of_one(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(UMIN, x, 1) if !c.is_bool(x) => {
            let is_set = c.emit(Ne, x, 0);
            c.make_cast(ZExt, is_set)
        }
    }
}

/// `umax(zext x, zext y)` → `zext umax(x, y)`, and the same for a constant that fits
#[rule]
fn extreme_before_extension(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        min_max(kind, once(cast(cast @ (ZExt | SExt), x)), other)
            if kind.is_signed() == (cast == SExt) =>
        {
            let y = find!(c, other, cast(&cast, y) if c.ty(y) == c.ty(x) => y)
                .or_else(|| c.narrowed_constant(other, c.ty(x), cast))?;
            let narrow = c.call(kind.intrinsic(), &[x, y], Flags::empty());
            c.make_cast(cast, narrow)
        }
    }
}

/// `smax(x +nsw c1, c2)` → `smax(x, c2 - c1) +nsw c1`
#[rule]
fn add_after_extreme(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        min_max(kind, sum @ once(add(x, int(addend))), int(bound)) => {
            let flag = if kind.is_signed() { Flags::NSW } else { Flags::NUW };
            let (bound, overflows) = evaluate_checked(Sub, kind.is_signed(), &bound, &addend);
            let bound = (c.has_flags(sum, flag) && !overflows).then(|| c.int(x, bound))?;
            let early = c.call(kind.intrinsic(), &[x, bound], Flags::empty());
            c.make((Add, flag), early, addend)
        }
    }
}

/// `smax(smin(x, high), low)` → `smin(smax(x, low), high)`
#[rule]
fn order_clamp(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        min_max(SMax, once(min_max(SMin, x, high @ int(most))), low @ int(least))
            if least.sle(&most) =>
        {
            let raised = c.call(I::SMAX, &[x, low], Flags::empty());
            Some(Replaced(c.call(I::SMIN, &[raised, high], Flags::empty())))
        }
    }
}

/// `smax(x, -x)` → `abs(x)`
#[rule]
fn extreme_as_abs(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        smax(negation @ once(neg(x)), x) => {
            let min_is_poison = Value::bool(c.has_flags(negation, Flags::NSW));
            Some(Replaced(c.call(I::ABS, &[x, min_is_poison], Flags::empty())))
        }
    }
}

/// `smin(smax(x, 4), 5)` → `x < 5 ? 4 : 5`
#[rule]
fn clamp_to_two_values(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        min_max(kind, once(min_max(inner, x, int(first))), int(second))
            if inner == kind.inverse()
                && kind.predicate().holds(&first, &second)
                && first.add_i64(if matches!(kind, MinMax::SMin | MinMax::UMin) {
                    1
                } else {
                    -1
                }) == second =>
        {
            let is_cut = c.emit(kind.predicate(), x, second.clone());
            c.make_select(is_cut, first, second)
        }
    }
}

/// `smax(smax(x, c1), c2)` → `smax(x, c)`
#[rule]
fn extreme_of_constants(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        min_max(kind, min_max(kind, x, int(first)), int(second)) => {
            let bound = c.int(x, kind.pick(&first, &second));
            Some(Replaced(c.call(kind.intrinsic(), &[x, bound], Flags::empty())))
        }
    }
}

/// `smax(smax(x, c), y)` → `smax(smax(x, y), c)`
#[rule]
fn move_bound_outwards(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extreme(kind, inner @ once(min_max(kind, x, imm(bound))), y)
            if !x.is_constant() && !y.is_constant() =>
        {
            let variables = c.call(kind.intrinsic(), &[x, y], Flags::empty());
            c.take_name(variables, inner);
            c.make_call(kind.intrinsic(), &[variables, bound], Flags::empty())
        }
    }
}

/// `abs(-x)` → `abs(x)`, and `abs(x)` → `x` if that is not negative
#[rule]
fn ignore_negation(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(ABS, neg(x)) => c.change(0, x),
        call(ABS, x) if c.facts().is_non_negative(x) => Some(Replaced(x)),
    }
}
