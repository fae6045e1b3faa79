//! Rules for `xor`.

use crate::instcombine::prelude::*;

/// `(x & y) ^ (x | y)` → `x ^ y`, and other ways to spell it or its complement
#[rule]
pub fn recognize_xor(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        xor(and(x, y), or(x, y))
        | binary(Xor, commuted(op @ (And | Or), x, not(y)), commuted(op, not(x), y)) => {
            make!(c, xor(x, y))
        }
        binary(
            Xor,
            a @ binary(op @ (And | Or), x, y),
            b @ not(commuted(other @ (And | Or), x, y)),
        ) if op != other && c.either_is_sole(a, b) => {
            make!(c, not(xor(x, y)))
        }
    }
}

/// `(x | y) ^ z` → `(x ^ z) ^ y`, if the `or` is disjoint and `x ^ z` simplifies
#[rule]
pub fn cancel_disjoint_part(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        xor(once(disjoint(or(x, y))), z) => make!(c, xor(c.simplified_pair(Xor, x, z)?, y)),
    }
}

/// `(x | c1) ^ c2` → `(x & ~c1) ^ (c1 ^ c2)`, and other masked values with some bits flipped
#[rule]
pub fn flip_masked(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        xor(once(or(x, imm(set))), imm(flipped)) => {
            let set = c.filled(set, -1)?;
            let [kept, rest] = [emit!(c, not(set)), c.emit(Xor, flipped, set)]
                .map(|k| c.undefined_like(k, flipped));
            make!(c, xor(and(x, kept), rest))
        }
        xor(once(and(not(x), constant(mask))), constant(flipped)) => {
            make!(c, xor(or(x, not(mask)), not(flipped)))
        }
        xor(once(maybe_trunc(ashr(x, LAX_TOP))), constant(k)) if !c.is_ones(k) => {
            make!(c, select(sgt(x, -1), k, not(k)))
        }
        xor(or(x, int(set)), int(flipped)) if c.facts().is_masked_zero(x, &set) => {
            make!(c, xor(x, set.xor(&flipped)))
        }
    }
}

/// `(x + c) ^ sign` → `x + (c + sign)`, and the same for `c - x`
#[rule]
pub fn flip_sign_of_sum(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        xor(sub(int(k), x), int(sign)) if sign.is_signed_min() => make!(c, sub(k.add(&sign), x)),
        xor(add(x, int(k)), int(sign)) if sign.is_signed_min() => make!(c, add(x, k.add(&sign))),
    }
}

/// `ctlz(x) ^ 31` → `cttz(x)`, and the reverse, for a power of two
#[rule]
pub fn count_from_other_end(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        xor(once(call(count @ (CTLZ | CTTZ), x, 1)), TOP) if c.facts().is_power_of_two(x, true) => {
            let other = if count == Intrinsic::CTLZ { Intrinsic::CTTZ } else { Intrinsic::CTLZ };
            make!(c, call(other, x, Value::TRUE))
        }
    }
}

/// `(x << n) ^ (-1 << n)` → `~x << n`, and `((x ^ c1) >>u n) ^ c2` → `(x >>u n) ^ c3`
#[rule]
pub fn flip_before_shift(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        xor(once(binary(op @ (Shl | LShr), x, int(n))), int(flipped))
            if op.evaluate(&ApInt::all_ones(n.bits()), &n)? == flipped =>
        {
            make!(c, binary(op, not(x), n))
        }
        xor(old @ once(lshr(xor(x, int(first)), int(n))), int(second)) if c.is_int(c.ty(x)) => {
            let flipped = LShr.evaluate(&first, &n)?.xor(&second);
            let shifted = c.emit(LShr, x, n);
            c.take_name(shifted, old);
            make!(c, xor(shifted, flipped))
        }
    }
}

/// `(x | y) ^ y` → `x & ~y`, and `(x & y) ^ y` → `y & ~x`
#[rule]
pub fn absorb_operand(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        xor(y, once(or(x, y))) => make!(c, and(x, not(y))),
        xor(y, once(and(x, y))) if !y.is_constant() => make!(c, and(y, not(x))),
    }
}

/// `(x & y) ^ (x ^ y)` → `x | y`, and other pairs of operations that share an operand
#[rule]
pub fn absorb_shared_term(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        xor(once(xor(x, y)), once(or(x, z))) => make!(c, xor(and(not(x), z), y)),
        binary(Xor, and(x, y), xor(x, y)) | binary(Xor, xor(x, y), and(x, y)) => make!(c, or(x, y)),
        binary(Xor, and(x, not(y)), not(x)) => make!(c, not(and(x, y))),
        xor(and(not(x), y), x) => make!(c, or(x, y)),
        xor(once(or(not(x), y)), x) => make!(c, not(and(x, y))),
        binary(Xor, once(or(x, y)), once(or(x, z))) => {
            let inverse = emit!(c, not(x));
            make!(c, and(xor(y, z), inverse))
        }
        xor(both @ once(land(p, q)), either @ once(lor(p, r))) => {
            // A condition that each side reads only lazily may be poison where neither reads it.
            let is_lazy = |logic| c.as_select(logic).is_some() && c.operand(logic, 0) != p;
            let p = match is_lazy(both) && is_lazy(either) {
                true => c.emit_op(Op::Freeze, Flags::empty(), c.ty(p), &[p], b""),
                false => p,
            };
            make!(c, select(p, not(q), r))
        }
    }
}

/// `(x ^ c) ^ y` → `(x ^ y) ^ c`
#[rule]
pub fn move_constant_outwards(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        xor(once(xor(x, imm(k))), y) if !x.is_constant() && !y.is_constant() => {
            make!(c, xor(xor(x, y), k))
        }
    }
}

/// `(x + sext p) ^ sext p` → `p ? -x : x`
#[rule]
pub fn negate_on_condition(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        xor(sum @ add(sext(p), x), mask @ sext(boolean(p))) if c.either_is_sole(sum, mask) => {
            make!(c, select(p, neg(x).named(c.suffixed(x, ".neg")), x))
        }
    }
}
