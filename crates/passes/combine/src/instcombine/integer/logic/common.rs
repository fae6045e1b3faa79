//! Rules that `and`, `or` and `xor` share.

use super::dual;
use crate::instcombine::float::classes::join_class_tests;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::as_loop_step;

/// `bitcast x & ~sign` → `bitcast fabs(x)`, and the same for flipping and for setting the sign
#[rule]
pub fn change_float_sign(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(lanewise(x), imm(mask))
            if c.may_treat_bits_as_float(x) && c.every_int(mask, &ApInt::is_signed_max) =>
        {
            make!(c, bitcast(fabs(x)))
        }
        or(lanewise(x), SIGN) if c.may_treat_bits_as_float(x) => make!(c, bitcast(fneg(fabs(x)))),
        xor(lanewise(x), SIGN) if c.may_treat_bits_as_float(x) => make!(c, bitcast(fneg(x))),
    }
}

/// `p & (q ? x : y)` → `p && x`, if `p` implies `q`, and the like
#[rule]
pub fn choose_implied_arm(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        commuted(op, boolean(select(q, yes, no)), p) if c.ty(q) == c.ty(p) => {
            let arm = if c.facts().implied(p, op == And, q)? { yes } else { no };
            if op == And { make!(c, select(p, arm, 0)) } else { make!(c, select(p, 1, arm)) }
        }
    }
}

/// `~x & ~y` → `~(x | y)`, also where one stands within a chain
#[rule]
pub fn de_morgan(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, once(not(x)), once(not(y)))
            if !c.is_free_to_invert(x) && !c.is_free_to_invert(y) =>
        {
            make!(c, not(binary(dual(op), x, y).named(c.suffixed(value, ".demorgan"))))
        }
        binary(op, once(commuted(op, z, not(x))), not(y)) => {
            make!(c, binary(op, z, not(binary(dual(op), x, y))))
        }
    }
}

/// `zext x & zext y` → `zext (x & y)`, the same for other casts, and where one side is a constant
#[rule]
pub fn logic_before_cast(c: &mut Combiner, value: Value) -> Outcome {
    let stays = |c: &Combiner, cast, x: Value| {
        let joins = |(first, source)| {
            c.joined_cast(first, cast, [c.ty(source), c.ty(x), c.ty(value)], true).is_some()
        };
        !x.is_constant() && !c.as_cast(x).is_some_and(joins)
    };
    match value {
        commuted(op, once(lshr(x, TOP)), once(zext(test @ icmp(_, _, _)))) => {
            make!(c, zext(binary(op, slt(x, 0), test)))
        }
        binary(op, once(zext(x)), constant(k)) => {
            make!(c, zext(binary(op, x, c.narrowed_constant(k, c.ty(x), ZExt)?)))
        }
        binary(op, once(signext(x)), constant(k)) => {
            make!(c, sext(binary(op, x, c.narrowed_constant(k, c.ty(x), SExt)?)))
        }
        binary(op, a @ cast(extension @ (ZExt | SExt), x), b @ cast(extension, y))
            if (c.has_one_use(a) && c.has_one_use(b))
                || (c.ty(x) == c.ty(y) && c.either_is_sole(a, b)) =>
        {
            let ty = c.ty(if c.width(x) < c.width(y) { y } else { x });
            let [x, y] = [x, y].map(|narrow| c.cast(extension, narrow, ty, ""));
            make!(
                c,
                cast(extension, binary(op, x, y).with(c.flags(value)).named(c.suffixed(value, "")))
            )
        }
        binary(op, a @ cast(kind @ (Trunc | BitCast), x), b @ cast(kind, y))
            if c.ty(x) == c.ty(y)
                && c.is_int_like(c.ty(x))
                && c.either_is_sole(a, b)
                && stays(c, kind, x)
                && stays(c, kind, y) =>
        {
            make!(c, cast(kind, binary(op, x, y).named(c.suffixed(value, ""))))
        }
    }
}

/// `x = phi(start, x & step)` → `start & step`, since a second step changes nothing
#[rule]
pub fn settle_recurrence(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        commuted(op, phi(_), _) => {
            let (phi, start, step) = as_loop_step(c, value)?;
            let is_invariant = step
                .as_inst()
                .is_none_or(|step| c.dominators.dominates_block(c, step, c.block_of(phi)));
            is_invariant.then(|| replace!(c, binary(op, start, step)))?
        }
    }
}

/// `(x ^ y) ^ z` → `(y ^ z) ^ x`, if only `x` has other uses
#[rule]
pub fn group_single_uses(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, _, _) => {
            // Only the first order of this shape counts, even if the other one would do.
            let (x, y, z) =
                find!(c, value, commuted(_, once(binary(&op, x, y)), once(z)) => (x, y, z))?;
            (![x, y, z].iter().any(|term| term.is_constant())).then_some(())?;
            let (shared, single) =
                if c.has_one_use(x) { (!c.has_one_use(y)).then_some((y, x))? } else { (x, y) };
            make!(c, binary(op, binary(op, single, z), shared))
        }
    }
}

/// `(x + 16) | 3` → `(x | 3) + 16`, if the two touch different bits
#[rule]
pub fn logic_before_offset(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, sum @ once(add(x, int(addend))), int(mask)) => {
            let touched = if op == And { mask.not() } else { mask.clone() };
            let early =
                (touched.active_bits() <= addend.trailing_zeros()).then(|| c.emit(op, x, mask))?;
            c.make((Add, c.flags(sum)), early, addend)
        }
    }
}

/// `is.fpclass(x, a) ^ is.fpclass(x, b)` → `is.fpclass(x, a ^ b)`, also for comparisons that test a class
#[rule]
pub fn logic_of_class_tests(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(
            op,
            a @ (call(IS_FPCLASS) | fcmp(_, _, _)),
            b @ (call(IS_FPCLASS) | fcmp(_, _, _)),
        ) => join_class_tests(c, op, a, b).map(Replaced),
    }
}

/// `bswap(x) & bswap(y)` → `bswap(x & y)`, and the same for other calls that only move bits
#[rule]
pub fn logic_before_permutation(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, once(call(shift @ (FSHL | FSHR), x, y, n)), once(call(shift, z, w, n))) => {
            make!(c, call(shift, binary(op, x, z), binary(op, y, w), n))
        }
        binary(op, once(call(reversal @ (BSWAP | BITREVERSE), x)), once(call(reversal, y))) => {
            make!(c, call(reversal, binary(op, x, y)))
        }
        binary(op, once(call(reversal @ (BSWAP | BITREVERSE), x)), int(k)) => {
            let reversed =
                if reversal == Intrinsic::BSWAP { k.swap_bytes() } else { k.reverse_bits() };
            make!(c, call(reversal, binary(op, x, reversed)))
        }
    }
}

/// `x & f(x)` → `x & f(-1)`, and `x | f(x)` → `x | f(0)`, where `f` works bit by bit
#[rule]
pub fn assume_other_side(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        commuted(op, side @ binary(And | Or | Xor, _, _), x) => {
            let neutral = c.int(x, if op == And { -1 } else { 0 });
            let simpler = (x != neutral).then(|| substituted(c, side, (x, neutral), true, 0))??;
            if side == c.operand(value, 0) {
                c.make(op, simpler, x)
            } else {
                c.make(op, x, simpler)
            }
        }
    }
}

fn substituted(
    c: &mut Combiner,
    value: Value,
    (old, new): (Value, Value),
    may_build: bool,
    depth: u32,
) -> Option<Value> {
    const MAX_DEPTH: u32 = 3;
    if value == old {
        return Some(new);
    }
    let (op, a, b) = c.as_binary(value).filter(|(op, ..)| op.is_bitwise() && depth < MAX_DEPTH)?;
    let may_build = may_build && c.has_one_use(value);
    let [x, y] = [a, b].map(|side| substituted(c, side, (old, new), may_build, depth + 1));
    let (x, y) = x.or(y).map(|_| (x.unwrap_or(a), y.unwrap_or(b)))?;
    c.simplified_pair(op, x, y).or_else(|| may_build.then(|| c.emit(op, x, y)))
}
