//! Rules for `and`.

use crate::instcombine::prelude::*;

/// `(x | y) & ~(x & y)` → `x ^ y`, and `(x | ~y) & (~x | y)` → `~(x ^ y)`
#[rule]
pub fn recognize_xor(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(And, or(x, y), not(and(x, y))) => make!(c, xor(x, y)),
        binary(And, a @ or(x, not(y)), b @ or(not(x), y)) if c.either_is_sole(a, b) => {
            make!(c, not(xor(x, y)))
        }
    }
}

/// `(odd << n) & 1` → `zext (n == 0)`, and `-(x & 1) & y` → `-(x & 1) == 0 ? 0 : y`
#[rule]
pub fn test_low_bit(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(once(binary(Shl | LShr, 1, n)), 1) => make!(c, zext(eq(n, 0))),
        and(once(shl(int(odd), n)), 1) if odd.bit(0) => make!(c, zext(eq(n, 0))),
        and(mask @ once(neg(and(_, 1))), y) => make!(c, select(eq(mask, 0), 0, y)),
    }
}

/// `(x + bit) & bit` → `~x & bit`
#[rule]
pub fn toggle_by_sum(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(bit, once(add(x, bit) | sub(x, bit))) if c.facts().is_power_of_two(bit, true) => {
            make!(c, and(not(x), bit))
        }
        and(once(add(x, int(addend))), int(bit))
            if bit.exact_log2()? <= addend.trailing_zeros() =>
        {
            make!(c, xor(and(x, bit.clone()), bit))
        }
    }
}

/// `(x ^ c1) & c2` → `(x & c2) ^ (c1 & c2)`, and the like for `|`
#[rule]
pub fn mask_before_constant(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(inner @ once(binary(op @ (Or | Xor), x, int(k))), int(mask)) => {
            let masked = c.emit(And, x, if op == Or { mask.and(&k.not()) } else { mask.clone() });
            c.take_name(masked, inner);
            make!(c, binary(op, masked, k.and(&mask)))
        }
    }
}

/// `(x >>s n) & (-1 >>u n)` → `x >>u n`, and `(zext x << n) & sign` → `sext x & sign`
#[rule]
pub fn mask_shifted_sign(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(once(sext(ashr(x, int(n)))) | ashr(x, int(n)), int(mask))
            if mask.is_mask() && n.to_u32()? == mask.leading_zeros() =>
        {
            make!(c, lshr(sext(x), mask.leading_zeros()))
        }
        and(once(shl(zext(x), lax_int(n))), sign @ SIGN)
            if n.to_u32()? == n.bits() - c.width(x) =>
        {
            make!(c, and(sext(x).named(c.suffixed(x, ".signext")), sign))
        }
    }
}

/// `(zext x + c1) & c2` → `zext ((x + c1) & c2)`, and `(zext x + y) & mask` → `zext (x + trunc y)`
#[rule]
pub fn mask_narrow_arithmetic(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(
            inner @ once(
                binary(op @ (Add | Sub | Mul | Or | Xor), wide @ once(zext(x)), y)
                | binary(op @ (Add | Sub | Mul | Or | Xor), y, wide @ once(zext(x))),
            ),
            mask @ int(bits),
        ) if bits.active_bits() <= c.width(x)
            && (is!(c, y, int(_)) || bits.count_ones() == c.width(x)) =>
        {
            let (is_constant, ty) = (is!(c, y, int(_)), c.ty(x));
            let y = c.cast(Trunc, y, ty, c.suffixed(y, ".tr"));
            let (x, y) = if wide == c.operand(inner, 0) { (x, y) } else { (y, x) };
            match is_constant {
                true if bits.count_ones() == c.width(x) => make!(c, zext(binary(op, x, y))),
                true => make!(c, zext(and(binary(op, x, y), trunc(mask).to(ty)))),
                false => make!(c, zext(binary(op, x, y).named(c.suffixed(inner, ".narrow")))),
            }
        }
    }
}

/// `(x ^ y) & c` → `x ^ (y & c)`, if the mask keeps all of `x`
#[rule]
pub fn mask_one_side(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(once(binary(op @ (Or | Xor), x, y)), int(mask)) => {
            let is_kept = |side| c.facts().is_masked_zero(side, &mask.not());
            let other =
                if is_kept(x) { y } else { (!y.is_constant() && is_kept(y)).then_some(x)? };
            let masked = c.emit_named(And, other, mask, c.suffixed(other, ".masked"));
            if other == y { c.make(op, x, masked) } else { c.make(op, masked, y) }
        }
    }
}

/// `(2^a << n) & 2^b` → `n == b - a ? 2^b : 0`, also to the right and under a constant shift back
#[rule]
pub fn test_shifted_bit(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(once(binary(op @ (Shl | LShr), lax_int(power), n)), bit @ int(mask)) => {
            let distance = i64::from(mask.exact_log2()?) - i64::from(power.exact_log2()?);
            make!(c, select(eq(n, if op == Shl { distance } else { -distance }), bit, 0))
        }
        and(once(lshr(shl(imm(power), n), imm(back))), bit @ int(mask)) => {
            let (start, end) = (c.constant_log2(power)?, c.emit(Add, back, mask.exact_log2()?));
            c.every_int_below(end, mask.bits())
                .then(|| make!(c, select(eq(n, sub(end, start)), bit, 0)))?
        }
        and(once(shl(lshr(imm(power), n), imm(back))), bit @ int(mask)) => {
            let (start, end) = (c.constant_log2(power)?, mask.exact_log2()?);
            (c.every_int_below(back, end + 1) && !c.has_undefined_lane(back))
                .then(|| make!(c, select(eq(n, sub(add(back, start), end)), bit, 0)))?
        }
    }
}

/// `(zext x + c) & zext x` → `zext ((x + c) & x)`
#[rule]
pub fn mask_own_arithmetic(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(
            And,
            once(
                binary(op @ (Add | Mul | Shl | LShr), wide, constant(k))
                | binary(op @ Sub, constant(k), wide),
            ),
            wide @ zext(x),
        ) if c.has_two_uses(wide)
            && (c.is_vector(c.ty(x)) || c.prefers_type(c.ty(wide), c.ty(x)))
            && (!op.is_shift() || c.every_int_below(k, c.width(x))) =>
        {
            let k = emit!(c, trunc(k).to(c.ty(x)));
            let narrow = if op == Sub { c.emit(op, k, x) } else { c.emit(op, x, k) };
            make!(c, zext(and(narrow, x)))
        }
    }
}

/// `x & ~(x ^ y)` → `x & y`, and other masks that decide part of an `xor`
#[rule]
pub fn absorb_xor(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(x, not(xor(x, y))) => make!(c, and(x, y)),
        binary(And, kept @ binary(Xor, x, y), chain @ binary(Xor, binary(Xor, y, z), x))
        | binary(And, chain @ binary(Xor, binary(Xor, x, z), y), kept @ binary(Xor, y, x)) => {
            let inverse = if c.has_one_use(chain) { emit!(c, not(z)) } else { c.inverse(z)? };
            make!(c, and(kept, inverse))
        }
        and(xor(not(x), y), or(x, y)) => make!(c, and(x, y)),
        and(or(not(x), y), xor(x, y)) => make!(c, and(not(x), y)),
    }
}

/// `sext p & x` → `p ? x : 0`, and the like for other masks that are made of a condition
#[rule]
pub fn mask_by_boolean(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(sext(boolean(p)), x) => make!(c, select(p, x, 0)),
        and(not(sext(boolean(p))), x) => make!(c, select(p, 0, x)),
        and(once(zext(boolean(p))), x) => make!(c, select(p, and(x, 1), 0)),
        and(once(add(maybe_zext(p), -1)), x) => match c.is_bool(p) {
            true => make!(c, select(p, 0, x)),
            false => (c.facts().known_bits(p).active_bits() <= 1)
                .then(|| make!(c, select(eq(p, 0), x, 0)))?,
        },
    }
}

/// `(x >>s 31) & y` → `x < 0 ? y : 0`, and the same with the mask inverted
#[rule]
pub fn mask_by_sign(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(once(maybe_sext(ashr(x, LAX_TOP))), y) => {
            make!(c, select(slt(x, 0).named("isneg"), y, 0))
        }
        and(once(maybe_sext(not(ashr(x, LAX_TOP)))), y) => {
            make!(c, select(slt(x, 0).named("isneg"), 0, y))
        }
    }
}
