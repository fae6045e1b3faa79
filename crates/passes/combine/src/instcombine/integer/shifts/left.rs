//! Rules for `shl`.

use super::common::joined_amounts;
use super::in_range;
use crate::instcombine::prelude::*;

/// `(x & low_bits(a)) << b` → `x << b`, masked by a constant if need be, where `a + b` is constant
#[rule]
pub fn drop_mask(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        shl(
            operand @ maybe_trunc(masked @ binary(And | LShr | AShr, _, _)),
            amount @ maybe_zext(n),
        ) if operand == masked || c.has_one_use(operand) => {
            let (x, wide_mask) = surviving_bits(c, masked, n)?;
            let mask = emit!(c, trunc(wide_mask));
            if c.is_ones(mask) {
                return make!(c, shl(trunc(x), amount));
            }
            (c.has_one_use(masked) && !c.is_binary(masked, AShr))
                .then(|| make!(c, and(shl(trunc(x), amount), mask)))?
        }
    }
}

/// What `masked` keeps some low bits of, and where those are after a shift by `n`, at twice the width.
fn surviving_bits(c: &mut Combiner, masked: Value, n: Value) -> Option<(Value, Value)> {
    let bits = c.width(masked);
    let widths = [c.width(c.current.into()), bits];
    let wide = |c: &Combiner| c.with_scalar_type(c.ty(masked), c.int_type(2 * bits));
    if let Some((x, kept)) =
        find!(c, masked, and(add(shl(1, kept), -1) | not(shl(-1, kept)), x) => (x, kept))
    {
        let end = joined_amounts(c, Add, [c.before_cast(kept, ZExt), n], widths)?;
        let end = c.filled(end, (2 * bits).into())?;
        return Some((x, emit!(c, not(shl(-1, zext(end).to(wide(c)))))));
    }
    let (x, cleared) =
        find!(c, masked, and(lshr(-1, k) | lshr(shl(-1, k), k), x) | shr(shl(x, k), k) => (x, k))?;
    let excess = joined_amounts(c, Sub, [n, c.before_cast(cleared, ZExt)], widths)?;
    let excess = c.filled(excess, -i64::from(bits))?;
    Some((x, emit!(c, lshr(-1, zext(sub(bits, excess)).to(wide(c))))))
}

/// `zext x << n` → `zext (x << n)`, if the narrow shift loses nothing
#[rule]
pub fn shift_extended(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        shl(once(zext(x)), int(n)) => {
            let n = n
                .to_u32()
                .filter(|&n| n < c.width(x) && c.facts().known_bits(x).leading_zeros() >= n)?;
            make!(c, zext(shl(x, n)))
        }
    }
}

/// `trunc (x >> a) << b` → `trunc (x >> (a - b)) & (-1 << b)`
#[rule]
pub fn shift_truncated(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        shl(once(trunc(once(binary(back @ (LShr | AShr), x, int(a))))), int(b)) => {
            let (down, up) = (in_range(&a)?, in_range(&b)?);
            let moved = emit!(
                c,
                binary(if down > up { back } else { Shl }, x, down.abs_diff(up)).named("sh.diff")
            );
            make!(c, and(trunc(moved).named("tr.sh.diff"), shl(-1, up)))
        }
    }
}

/// `((x >> n) + y) << n` → `(x + (y << n)) & (-1 << n)`, also where `x >> n` is masked
#[rule]
pub fn shift_operand_back(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        shl(inner @ once(binary(op @ (Add | Sub | And | Or | Xor), a, b)), n @ int(_)) => {
            let is_lowered = |x| is!(c, x, once(shr(_, &n) | and(once(shr(_, &n)), int(_))));
            let (low, y) = if op != Sub && is_lowered(b) {
                (b, a)
            } else {
                is_lowered(a).then_some((a, b))?
            };
            let raised = emit!(c, shl(y, n).named(c.suffixed(inner, "")));
            match find!(c, low, and(shr(x, _), mask @ int(_)) => (x, mask)) {
                Some((x, mask)) => {
                    let masked = emit!(c, and(x, shl(mask, n)).named(c.suffixed(x, ".mask")));
                    make!(c, binary(op, masked, raised), c.flags(inner) & Flags::DISJOINT)
                }
                None => make!(
                    c,
                    and(
                        binary(op, c.operand(low, 0), raised).named(c.suffixed(low, "")),
                        shl(-1, n)
                    )
                ),
            }
        }
    }
}

/// `(c - x) << n` → `(c << n) - (x << n)`
#[rule]
pub fn shift_difference(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        shl(once(sub(k @ int(_), x)), n @ int(_)) => make!(c, sub(shl(k, n), shl(x, n))),
    }
}

/// `(x * c) << n` → `x * (c << n)`, and `zext p << n` → `p ? 1 << n : 0`
#[rule]
pub fn shift_multiple(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        shl(mul(x, imm(k)), imm(n)) => make!(c, mul(x, shl(k, n))),
        shl(zext(boolean(p)), imm(n)) => make!(c, select(p, shl(1, n), 0)),
    }
}

/// `1 << (31 - n)` → `sign >>u n`, and `1 << cttz(x)` → `-x & x`
#[rule]
pub fn shift_one(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        shl(1, sub(TOP, n)) => make!(c, lshr(ApInt::signed_min(c.width(n)), n)),
        shl(1, once(cttz(x))) => make!(c, and(neg(x).named("neg"), x)),
    }
}
