//! Rules for the integer minima and maxima.

use wavepass_analysis::fold::evaluate_checked;
use wavepass_analysis::pattern::MinMax;
use wavepass_analysis::tracking::are_negations;

use super::known_sign;
use crate::instcombine::prelude::*;
use Intrinsic as I;

/// `umin(x, 1)` → `zext (x != 0)`, and `umin(cttz(x), 8)` → `cttz(x | 256)`
#[rule]
pub fn bound_count(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        call(UMIN, x, 1) if !c.is_bool(x) => make!(c, zext(ne(x, 0))),
        call(UMIN, once(call(kind @ (CTTZ | CTLZ), x)), imm(limit))
            if c.every_int_below(limit, c.width(x)) =>
        {
            let stop = if kind == I::CTTZ {
                c.emit(Shl, 1, limit)
            } else {
                c.emit(LShr, ApInt::signed_min(c.width(x)), limit)
            };
            replace!(c, call(kind, or(x, stop), Value::TRUE))
        }
    }
}

/// `umax(zext x, zext y)` → `zext umax(x, y)`, and the same for a constant that fits
#[rule]
pub fn extreme_before_extension(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        min_max(kind, wide @ cast(cast @ (ZExt | SExt), x), other)
            if cast == SExt || !kind.is_signed() =>
        {
            let y = match find!(c, other, cast(&cast, y) if c.ty(y) == c.ty(x) && c.either_is_sole(wide, other) => y)
            {
                Some(y) => y,
                None => {
                    c.has_one_use(wide).then(|| c.narrowed_constant(other, c.ty(x), cast))??
                }
            };
            make!(c, cast(cast, call(kind.intrinsic(), x, y)))
        }
    }
}

/// `umax(x *nuw c, x + 1)` → `x == 0 ? 1 : x * c`
#[rule]
pub fn multiple_or_successor(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        umax(multiple @ nuw(binary(op @ (Shl | Mul), x, int(scale))), once(add(x, 1)))
            if scale.active_bits() > u32::from(op == Mul) =>
        {
            replace!(c, select(eq(x, 0), 1, multiple))
        }
    }
}

/// `smax(smin(x, high), low)` → `smin(smax(x, low), high)`, and the forms that other operations have
#[rule]
pub fn order_clamp(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        min_max(
            kind @ (SMax | UMax),
            once(min_max(inner, x, high @ int(most))),
            low @ int(least),
        ) if inner == kind.inverse() && kind.predicate().holds(&most, &least) => {
            replace!(c, call(inner.intrinsic(), call(kind.intrinsic(), x, low), high))
        }
        min_max(kind, boolean(p), q) => {
            c.make(if matches!(kind, MinMax::UMin | MinMax::SMax) { And } else { Or }, p, q)
        }
        min_max(SMin, once(smax(x, -1)), 1) => {
            let zero = c.int(x, 0);
            Some(Replaced(c.three_way(true, x, zero)))
        }
        min_max(kind @ (SMax | SMin), a @ nsw(neg(x)), b @ nsw(neg(y)))
            if c.either_is_sole(a, b) =>
        {
            make!(c, neg(call(kind.inverse().intrinsic(), x, y)), Flags::NSW)
        }
    }
}

/// `umax(x ^ bit, x)` → `(x ^ bit) | bit`, and `umin` clears the bit
#[rule]
pub fn extreme_of_flipped_bit(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extreme(kind, xor(x, bit), x) if c.facts().is_power_of_two(bit, true) => {
            let is_sign = kind.is_signed() && known_sign(c, bit, false)?;
            let (first, bit) = (
                c.operand(value, 0),
                if is_sign { c.int(x, ApInt::signed_min(c.width(x))) } else { bit },
            );
            match matches!(kind, MinMax::UMax | MinMax::SMax) != is_sign {
                true => c.make(Or, first, bit),
                false => make!(c, and(first, not(bit))),
            }
        }
    }
}

/// `smax(~x, y)` → `~smin(x, ~y)`, if `~y` is free
#[rule]
pub fn invert_after_extreme(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extreme(kind, once(not(x)), y) if !c.is_free_to_invert(x) => {
            make!(c, not(call(kind.inverse().intrinsic(), x, c.inverse(y)?)))
        }
    }
}

/// `smax(x +nsw c1, c2)` → `smax(x, c2 - c1) +nsw c1`, and the same for rounding down
#[rule]
pub fn add_after_extreme(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        min_max(kind, sum @ once(add(x, int(addend))), int(bound)) => {
            let flag = if kind.is_signed() { Flags::NSW } else { Flags::NUW };
            let (bound, overflows) = evaluate_checked(Sub, kind.is_signed(), &bound, &addend);
            let bound = (c.has_flags(sum, flag) && !overflows).then(|| c.int(x, bound))?;
            let early = c.call(kind.intrinsic(), &[x, bound], Flags::empty());
            c.make((Add, flag), early, addend)
        }
        min_max(kind, once(and(x, int(high))), once(and(y, int(high))))
            if high.is_negated_power_of_two() =>
        {
            make!(c, and(call(kind.intrinsic(), x, y), high))
        }
    }
}

/// `smax(x, -x)` → `abs(x)`, and `smin` is its negation
#[rule]
pub fn extreme_as_abs(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        min_max(kind, a, b) if are_negations(c, a, b, false) => {
            let (x, is_exact) = (
                if c.has_one_use(a) && !c.has_one_use(b) { b } else { a },
                are_negations(c, a, b, true),
            );
            let magnitude = emit!(c, abs(x, Value::bool(is_exact)));
            match kind {
                MinMax::SMax | MinMax::UMin => Some(Replaced(magnitude)),
                _ => replace!(c, neg(magnitude).named("nabs"), Flags::NSW.when(is_exact)),
            }
        }
    }
}

/// `smin(smax(x, 4), 5)` → `x < 5 ? 4 : 5`
#[rule]
pub fn clamp_to_two_values(c: &mut Combiner, value: Value) -> Outcome {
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

/// `smin(smax(sext x + sext y, -128), 127)` → `sext sadd.sat(x, y)`
#[rule]
pub fn recognize_saturation(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        min_max(
            SMin,
            once(min_max(SMax, result @ once(binary(op @ (Add | Sub), x, y)), int(least))),
            int(most),
        )
        | min_max(
            SMax,
            once(min_max(SMin, result @ once(binary(op @ (Add | Sub), x, y)), int(most))),
            int(least),
        ) if least == most.not() => {
            let (bits, facts) =
                (most.add_i64(1).exact_log2()? + 1, c.facts().at(result.as_inst()?));
            let fits = bits < most.bits()
                && c.prefers_width(most.bits(), bits)
                && [x, y].iter().all(|&term| facts.significant_bits(term) <= bits);
            let narrow = fits.then(|| c.with_scalar_type(c.ty(x), c.int_type(bits)))?;
            make!(
                c,
                sext(call(
                    if op == Add { I::SADD_SAT } else { I::SSUB_SAT },
                    trunc(x).to(narrow),
                    trunc(y).to(narrow)
                ))
            )
        }
    }
}

/// `smax(smax(x, c1), c2)` → `smax(x, c)`
#[rule]
pub fn extreme_of_constants(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        min_max(outer, min_max(inner, x, imm(first)), imm(second)) => {
            let stays_positive =
                matches!(
                    (outer, inner),
                    (MinMax::UMax, MinMax::SMax) | (MinMax::SMin, MinMax::UMin)
                ) && [first, second].iter().all(|&bound| c.facts().is_non_negative(bound));
            (inner == outer || stays_positive).then(|| {
                replace!(
                    c,
                    call(
                        inner.intrinsic(),
                        x,
                        select(icmp(outer.predicate(), first, second), first, second)
                    )
                )
            })?
        }
    }
}

/// `smax(smax(x, c), y)` → `smax(smax(x, y), c)`
#[rule]
pub fn move_bound_outwards(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        extreme(kind, inner @ once(min_max(kind, x, imm(bound))), y)
            if !c.is_immediate(x) && !c.is_immediate(y) =>
        {
            let variables = c.call(kind.intrinsic(), &[x, y], Flags::empty());
            c.take_name(variables, inner);
            c.make_call(kind.intrinsic(), &[variables, bound], Flags::empty())
        }
    }
}

/// `smax(smax(x, y), smax(x, z))` → `smax(smax(x, z), y)`
#[rule]
pub fn share_operand(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        min_max(kind, left @ min_max(kind, _, _), right @ min_max(kind, _, _))
            if c.either_is_sole(left, right) =>
        {
            let (kept, (a, b)) =
                if c.has_one_use(left) { (right, c.pair(left)) } else { (left, c.pair(right)) };
            let orders = if kept == right { [(a, b), (b, a)] } else { [(b, a), (a, b)] };
            let (_, third) =
                orders.into_iter().find(|(shared, _)| c.operands(kept).contains(shared))?;
            make!(c, call(kind.intrinsic(), kept, third))
        }
    }
}

/// `smax(x, c)` → `x` or `c`, by the range of `x`
#[rule]
pub fn settle_by_range(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        min_max(kind, x, lax_int(bound)) => {
            let (range, wins) = (
                c.facts().range_with_bits(x, kind.is_signed()),
                kind.predicate().flip_strictness(),
            );
            match () {
                () if range.is_full() => None,
                () if range.always(wins, &bound.clone().into()) => Some(Replaced(x)),
                () => range
                    .always(wins.swapped(), &bound.clone().into())
                    .then(|| Replaced(c.int(x, bound))),
            }
        }
    }
}

/// `umax(z +nuw x, z +nuw y)` → `z +nuw umax(x, y)`, and the same for `<<`
#[rule]
pub fn factor_out_of_extreme(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        min_max(
            kind,
            left @ once(binary(op @ (Add | Shl), a, b)),
            right @ once(binary(op, x, y)),
        ) => {
            let flags = c.flags(left) & c.flags(right);
            (if kind.is_signed() {
                op == Add && flags.contains(Flags::NSW)
            } else {
                flags.contains(Flags::NUW)
            })
            .then_some(())?;
            let (x, y) = if op == Add && a != x && b != y { (y, x) } else { (x, y) };
            match () {
                () if a == x => replace!(c, binary(op, a, call(kind.intrinsic(), b, y)), flags),
                () => (b == y)
                    .then(|| replace!(c, binary(op, call(kind.intrinsic(), a, x), b), flags))?,
            }
        }
    }
}
