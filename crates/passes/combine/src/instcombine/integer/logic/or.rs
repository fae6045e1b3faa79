//! Rules for `or`.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::fold::evaluate_checked;

use crate::instcombine::prelude::*;

/// `(x & ~y) | (~x & y)` → `x ^ y`, `(x & y) | ~(x | y)` → `~(x ^ y)`, and the like
#[rule]
pub fn recognize_xor(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(Or, a @ binary(op @ (And | Xor), x, y), b @ not(or(x, y)))
            if c.either_is_sole(a, b) =>
        {
            make!(c, not(binary(if op == And { Xor } else { And }, x, y)))
        }
        binary(Or, and(x, not(y)), and(not(x), y)) => make!(c, xor(x, y)),
    }
}

/// Whether one of two values is always the complement of the other.
fn are_inverses(m: &Module, a: Value, b: Value) -> bool {
    let holds_for =
        |predicate, bound| Some(ConstantRange::where_holds(predicate, &m.int_or_splat(bound)?));
    is!(m, a, not(&b))
        || is!(m, b, not(&a))
        || m.flags(a) == m.flags(b)
            && is!(m, a, icmp(p, x, y) if is!(m, b, compare(q, &x, z) if match y == z {
                true => p == q.inverse(),
                false => m.flags(a).is_empty() && holds_for(p, y).is_some() && holds_for(p.inverse(), y) == holds_for(q, z),
            }))
}

/// `(p & q) | (!p & !q)` → `p ^ !q`
#[rule]
pub fn join_inverse_tests(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(Or, binary(And, p, q), and(r, s))
            if are_inverses(c, p, r) && are_inverses(c, q, s) =>
        {
            replace!(c, xor(p, s))
        }
    }
}

/// `(x ^ c) | y` → `(x | y) ^ c`, if `y` has none of those bits
#[rule]
pub fn set_before_flip(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        or(once(xor(x, int(flipped))), y)
            if !flipped.is_all_ones() && c.facts().is_masked_zero(y, &flipped) =>
        {
            make!(c, xor(or(x, y), flipped))
        }
    }
}

/// `(x * y) | x` → `x * (y + 1)`, if disjoint
#[rule]
pub fn add_one_more(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        disjoint(or(once(binary(Mul, x, y)), x)) => make!(c, mul(x, add(y, 1))),
    }
}

/// `(x ^ y) | (x ^ y ^ z)` → `(x ^ y) | z`
#[rule]
pub fn absorb_chained_xor(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        or(kept @ xor(x, y), xor(xor(x, z), y)) => make!(c, or(kept, z)),
    }
}

/// `(x | z) | (x ^ y)` → `(x | z) | y`, and other operands that decide part of an `xor`
#[rule]
pub fn absorb_xor(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        or(kept @ or(x, _), xor(x, y)) => make!(c, or(kept, y)),
        or(and(x, y), binary(Xor, x, y)) => make!(c, or(x, y)),
        or(a @ not(z), b @ binary(Xor, x, y)) if (z == x || z == y) && c.either_is_sole(a, b) => {
            make!(c, not(and(x, y)))
        }
        or(a @ not(both @ and(x, _)), b @ xor(x, y)) if c.either_is_sole(a, b) => {
            make!(c, not(and(both, y)))
        }
        or(once(or(not(w), z)), once(binary(Xor, x, y))) if w == x || w == y => {
            make!(c, or(not(and(x, y)).named("nand"), z))
        }
        or(xor(binary(And, x, y), x), xor(binary(And, x, y), y)) => make!(c, xor(x, y)),
    }
}

/// `sext p | x` → `p ? -1 : x`
#[rule]
pub fn set_by_boolean(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        or(mask @ sext(boolean(p)), x) if c.has_one_use(mask) || c.is_immediate(x) => {
            make!(c, select(p, -1, x))
        }
    }
}

/// `(x | c) | y` → `(x | y) | c`
#[rule]
pub fn move_constant_outwards(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(Or, inner @ once(or(x, k @ int(_))), y) if !y.is_constant() && c.is_int(c.ty(x)) => {
            let variables = emit!(c, or(x, y), c.flags(value));
            c.take_name(variables, inner);
            make!(c, or(variables, k), c.flags(value) & c.flags(inner))
        }
    }
}

/// `(p ? x : y) | (p ? z : w)` → `p ? x | z : y | w`
#[rule]
pub fn join_arms(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        or(once(select(p, x, y)), once(select(p, z, w))) => make!(c, select(p, or(x, z), or(y, w))),
    }
}

/// `((y -nsw x) >>s 31) | x` → `x > y ? -1 : x`
#[rule]
pub fn saturate_above(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        or(once(ashr(nsw(sub(y, x)), TOP)), x) => make!(c, select(sgt(x, y), -1, x)),
    }
}

/// `overflows | (result < c)` → a test of the operands, for arithmetic with an overflow flag
#[rule]
pub fn join_overflow_test(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        or(
            flag @ extractvalue(second, checked),
            test @ icmp(predicate, result @ extractvalue(first, checked), lax_int(bound)),
        ) if c[first] == [0] && c[second] == [1] => {
            let (op, signed, x, y) = c.facts().as_checked_arithmetic(checked)?;
            let is_product = (op, signed) == (Mul, false);
            if is_product && predicate == Ne && bound.is_zero() {
                let is_gain = c.has_one_use(flag) || (c.has_one_use(test) && c.has_one_use(result));
                return is_gain.then(|| make!(c, and(ne(x, 0), ne(y, 0))))?;
            }
            let k = c.int_or_splat(y).filter(|_| c.has_one_use(test))?;
            if op == Mul {
                return (is_product && predicate == Ugt)
                    .then(|| replace!(c, ugt(x, UDiv.evaluate(&bound, &k)?)))?;
            }
            let (moved, overflows) = evaluate_checked(
                if op == Add { Sub } else { Add },
                predicate.is_signed(),
                &bound,
                &k,
            );
            (predicate.is_equality() || (signed == predicate.is_signed() && !overflows))
                .then(|| make!(c, or(flag, icmp(predicate, x, moved))))?
        }
    }
}

/// `((1 << n) - 1) | (1 << n)` → `-1 >>u (31 - n)`
#[rule]
pub fn mask_up_to_bit(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        or(a @ add(shl(1, n), -1), b @ shl(1, n)) if c.either_is_sole(a, b) => {
            make!(c, lshr(-1, sub(c.width(n) - 1, n)))
        }
    }
}

/// `(x & y) | (z | (x & w))` → `z | ((x & w) | (x & y))`, so that `x` can be factored out
#[rule]
pub fn group_common_masks(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        or(once(binary(And, x, y)), once(binary(Or, a, b))) => {
            let is_akin = |term| is!(c, term, once(and(&x | &y, _)));
            match is_akin(b) {
                true => make!(c, or(a, or(b, and(x, y)))),
                false => is_akin(a).then(|| make!(c, or(or(a, and(x, y)), b)))?,
            }
        }
    }
}

/// `(x & c1) | c2` → `x & (c1 | c2)`, if `x` has all bits of `c2`
#[rule]
pub fn widen_mask(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        or(once(and(x, int(mask))), int(set)) if set.is_subset_of(&c.facts().known_bits(x).one) => {
            make!(c, and(x, mask.or(&set)))
        }
    }
}
