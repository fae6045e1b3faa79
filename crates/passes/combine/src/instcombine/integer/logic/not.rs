//! Rules for `x ^ -1`.

use super::dual;
use crate::instcombine::prelude::*;

/// `~(~x & y)` → `x | ~y`, and `~(-x | y)` → `(x - 1) & ~y`
#[rule]
pub fn cancel_complement(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        not(once(commuted(op @ (And | Or), not(x), y))) => {
            make!(c, binary(dual(op), x, not(y).named(c.suffixed(y, ".not"))))
        }
        not(once(logical(op, not(p), q))) => {
            let q = emit!(c, not(q).named(c.suffixed(q, ".not")));
            if op == And { make!(c, select(p, 1, q)) } else { make!(c, select(p, q, 0)) }
        }
        not(once(or(once(neg(x)), y))) => make!(c, and(add(x, -1), not(y))),
    }
}

/// `~(~x >>s n)` → `x >>s n`, `~(c >>s n)` → `~c >>u n`, and the like
#[rule]
pub fn invert_shift(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        not(binary(op @ (LShr | AShr), not(x), n)) if op == AShr || c.facts().is_negative(x) => {
            make!(c, ashr(x, n))
        }
        not(once(ashr(x, TOP))) => make!(c, sext(sgt(x, -1).named("isnotneg"))),
        not(ashr(constant(k), n)) if c.every_int(k, &ApInt::is_negative) => {
            make!(c, lshr(not(k), n))
        }
        not(lshr(constant(k), n)) if c.every_int(k, &|lane| !lane.is_negative()) => {
            make!(c, ashr(not(k), n))
        }
    }
}

/// `~(x + c)` → `~c - x`, `~(x - y)` → `~x + y`, and `~(~x + y)` → `x - y`
#[rule]
pub fn invert_arithmetic(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        not(add(x, imm(k))) => make!(c, sub(not(k), x)),
        not(difference @ sub(x, y)) if x.is_constant() || c.has_one_use(difference) => {
            make!(c, add(not(x), y))
        }
        not(sum @ add(not(x), y)) => make!(c, sub(x, y), c.flags(sum)),
    }
}

/// `!(x < y)` → `x >= y`
#[rule]
pub fn invert_compare(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        not(test @ (icmp(_, _, _) | fcmp(_, _, _)))
            if c.has_one_use(test) || c.can_invert_users(test, value) =>
        {
            c.invert_predicate(test);
            c.invert_users(test, Value::VACANT);
            Some(Changed)
        }
    }
}

/// `~bitcast (sext p)` → `bitcast (sext !p)`
#[rule]
pub fn invert_mask(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        not(once(bitcast(mask @ once(sext(boolean(p)))))) => {
            make!(c, bitcast(sext(not(p)).to(c.ty(mask))))
        }
    }
}

/// `~max(~x, y)` → `min(x, ~y)`
#[rule]
pub fn invert_extreme(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        not(once(min_max(kind, not(x), y) | min_max(kind, y, not(x)))) => {
            replace!(c, call(kind.inverse().intrinsic(), x, not(y)))
        }
    }
}

/// `!(p ? x < y : c)` → `p ? x >= y : !c`, in place
#[rule]
pub fn invert_arms(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        not(chosen @ once(select(_, yes, no)))
            if [yes, no]
                .iter()
                .all(|&arm| arm.is_constant() || (c.is_compare(arm) && c.has_one_use(arm))) =>
        {
            for (index, arm) in [(1, yes), (2, no)] {
                if arm.is_constant() {
                    let inverse = emit!(c, not(arm));
                    c.set(chosen, index, inverse);
                } else {
                    c.invert_predicate(arm);
                }
            }
            Some(Replaced(chosen))
        }
    }
}

/// `~((x & y) ^ (x | z))` → `(x & y) | ~(x | z)`
#[rule]
pub fn invert_mixed_xor(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        not(once(xor(both @ and(x, _), either @ or(x, _)))) => make!(c, or(both, not(either))),
    }
}

/// `~x` → an expression with the complement sunk into it, if that is free
#[rule]
pub fn invert_freely(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        not(x) => c.inverse(x).map(Replaced),
    }
}
