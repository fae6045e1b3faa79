//! Differences that spell out another operation.

use crate::instcombine::prelude::*;

/// `(x & c1) - (x & c2)` → `x & (c1 ^ c2)`, if `c1` has all bits of `c2`
#[rule]
pub fn subtract_masks(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(and(x, imm(all)), and(x, imm(some))) => {
            let both = c.emit(And, all, some);
            c.are_equal_lanes(both, some).then(|| make!(c, and(x, xor(all, some))))?
        }
    }
}

/// `mask - x` → `x ^ mask`, and `c1 - ((c2 - x) & c3)` → `(x & c3) + c4`, if nothing is borrowed
#[rule]
pub fn subtract_from_mask(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(int(mask), x)
            if mask.is_mask() && c.facts().without_branches().is_masked_zero(x, &mask.not()) =>
        {
            make!(c, xor(x, mask))
        }
        sub(int(outer), once(and(inner @ sub(int(minuend), x), int(mask))))
            if c.has_flags(inner, Flags::NUW) || mask.is_negated_power_of_two() =>
        {
            let kept = mask.and(&minuend);
            let below = kept.add_i64(-1);
            (minuend.sub(&below).is_power_of_two() && below.is_subset_of(&mask.add(&minuend)))
                .then(|| make!(c, add(and(x, mask), outer.sub(&kept))))?
        }
    }
}

/// `(x | y) - (x & y)` → `x ^ y`, and the other differences among `&`, `|`, `^` and `+`
#[rule]
pub fn subtract_logic(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(or(x, y), binary(And, x, y)) => make!(c, xor(x, y)),
        sub(add(x, y), or(x, y)) | sub(or(x, y), binary(Xor, x, y)) => make!(c, and(x, y)),
        sub(add(x, y), and(x, y)) => make!(c, or(x, y)),
        sub(a @ binary(op @ (And | Xor), x, y), b @ or(x, y)) if c.either_is_sole(a, b) => {
            make!(c, neg(binary(if op == And { Xor } else { And }, x, y)))
        }
        sub(once(or(y, x)), x) => make!(c, and(y, not(x).named(c.suffixed(x, ".not")))),
        sub(once(and(x, once(neg(y)))), x) => make!(c, neg(and(x, add(y, -1)))),
        sub(once(and(x, constant(mask))), x) => make!(c, neg(and(x, not(mask)))),
    }
}

/// `(x ^ sext p) - sext p` → `p ? -x : x`
#[rule]
pub fn negate_on_condition(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(once(xor(x, mask)), mask @ sext(boolean(p))) => make!(c, select(p, neg(x), x)),
        sub(mask @ sext(boolean(p)), once(xor(x, mask))) => make!(c, select(p, x, neg(x))),
    }
}

/// `(x + y) - min(x, y)` → `max(x, y)`, and the like
#[rule]
pub fn subtract_extreme_of_terms(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(a @ add(x, y), b @ min_max(kind, x, y)) if c.either_is_sole(a, b) => {
            make!(c, call(kind.inverse().intrinsic(), x, y))
        }
        sub(once(add(y, x)), once(min_max(UMin, y, z) | min_max(UMin, z, y))) => {
            make!(c, add(x, usub_sat(y, z)))
        }
        sub(x, min_max(kind @ (SMin | SMax), nsw(sub(x, y)), 0)) => {
            make!(c, call(kind.inverse().intrinsic(), x, y))
        }
    }
}

/// `x - (x & y)` → `x & ~y`, also where high bits were added to the first `x`
#[rule]
pub fn subtract_own_bits(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(x, taken @ and(x, y)) if c.has_one_use(taken) || y.is_constant() => {
            make!(c, and(x, not(y).named(c.suffixed(y, ".not"))))
        }
        sub(sum @ add(x, int(addend)), and(x, int(mask)))
            if mask.active_bits() <= addend.trailing_zeros() =>
        {
            make!(c, and(sum, mask.not()))
        }
    }
}

/// `~x - min(~x, y)` → `~min(~x, y) - x`, if the complement can sink into the minimum
#[rule]
pub fn subtract_inverted_extreme(c: &mut Combiner, difference: Value) -> Outcome {
    let may_sink = |c: &mut Combiner, not, y| c.has_two_uses(not) && c.is_free_to_invert(y);
    match difference {
        sub(a @ not(x), b @ extreme(_, a, y)) if may_sink(c, a, y) => make!(c, sub(not(b), x)),
        sub(a @ extreme(_, b, y), b @ not(x)) if may_sink(c, b, y) => make!(c, sub(x, not(a))),
    }
}

/// `(x ^ sign) - sign` and `(x + sign) ^ sign` → `x < 0 ? -x : x`, where `sign` is `x >>s 31`
#[rule]
pub fn magnitude_by_sign(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        arithmetic @ sub(once(xor(x, sign)), sign @ ashr(x, TOP))
        | xor(arithmetic @ once(add(x, sign)), sign @ ashr(x, TOP))
            if c.has_two_uses(sign) =>
        {
            let (is_negative, flags) = (c.emit(Slt, x, 0), c.flags(arithmetic));
            let negation =
                if flags.contains(Flags::NUW) { c.int(x, 0) } else { emit!(c, neg(x), flags) };
            make!(c, select(is_negative, negation, x))
        }
    }
}

/// `x - umin(x, y)` and `umax(x, y) - y` → `usub.sat(x, y)`, and the like
#[rule]
pub fn subtract_extreme(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(x, once(usub_sat(x, y))) => replace!(c, call(Intrinsic::UMIN, x, y)),
        sub(once(umax(x, y)), y) | sub(x, once(umin(x, y))) => replace!(c, usub_sat(x, y)),
        sub(y, once(umax(x, y))) | sub(once(umin(x, y)), x) => make!(c, neg(usub_sat(x, y))),
        sub(once(smax(x, y)), once(smin(x, y))) if !c.flags(difference).is_empty() => {
            replace!(c, abs(sub(x, y).with(Flags::NSW).named("sub"), Value::TRUE))
        }
    }
}

/// `32 - ctpop(x)` → `ctpop(~x)`
#[rule]
pub fn count_clear_bits(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(WIDTH, once(ctpop(x))) => replace!(c, ctpop(not(x))),
    }
}

/// `x * x - y * y` → `(x + y) * (x - y)`
#[rule]
pub fn difference_of_squares(c: &mut Combiner, difference: Value) -> Outcome {
    match difference {
        sub(a @ once(mul(x, x)), b @ once(mul(y, y))) => {
            let kept = Flags::NSW.when(c.width(x) > 2) | Flags::NUW.when(c.width(x) > 1);
            let flags = c.flags(difference) & c.flags(a) & c.flags(b) & kept;
            replace!(c, mul(add(x, y).named("add"), sub(x, y).named("sub")), flags)
        }
    }
}
