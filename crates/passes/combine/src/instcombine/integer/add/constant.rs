//! Sums with a constant.

use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::into_cases;

/// `(p ? a : b) + c` → `p ? a + c : b + c`, and the same for a phi
#[rule]
pub fn add_to_cases(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(select(_, _, _) | phi(_), imm(_)) => into_cases(c, sum),
    }
}

/// `(c1 - x) + c2` → `(c1 + c2) - x`, and `(x - y) + -1` → `~y + x`
#[rule]
pub fn add_to_difference(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(sub(constant(minuend), x), imm(addend)) => make!(c, sub(add(minuend, addend), x)),
        add(once(sub(x, y)), -1) => make!(c, add(not(y), x)),
    }
}

/// `zext p + c` → `p ? c + 1 : c`, and `(x >>s 31) + 1` → `zext (x >= 0)`
#[rule]
pub fn add_to_boolean(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(cast(cast @ (ZExt | SExt), boolean(p)), imm(base)) => {
            make!(c, select(p, add(base, if cast == ZExt { 1 } else { -1 }), base))
        }
        add(once(ashr(x, LAX_TOP)), 1) => make!(c, zext(sgt(x, -1).named("isnotneg"))),
    }
}

/// `~x + c` → `(c - 1) - x`
#[rule]
pub fn add_to_complement(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(not(x), imm(addend)) => {
            let one = c.int(x, 1);
            let flags = Flags::NSW.when(c.cannot_overflow(Sub, true, addend, one));
            make!(c, sub(sub(addend, one), x).with(flags & c.flags(sum)))
        }
    }
}

/// `(x | c1) + c2` → `x + (c1 + c2)` if disjoint, and `(x | c) + -c` → `(x | c) ^ c`
#[rule]
pub fn add_after_or(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(disjoint(or(x, imm(bits))), addend @ int(_)) => {
            let kept = Flags::NUW | Flags::NSW.when(c.cannot_overflow(Add, true, bits, addend));
            make!(c, add(x, add(bits, addend)).with(c.flags(sum) & kept))
        }
        add(set @ or(_, int(bits)), int(addend)) if bits == addend.neg() => {
            make!(c, xor(set, bits))
        }
    }
}

/// `x + sign` → `x ^ sign`, and `zext (x ^ sign) - sign` → `sext x`
#[rule]
pub fn add_sign_bit(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(x, int(sign)) if sign.is_signed_min() => {
            c.make(if c.flags(sum).is_empty() { Xor } else { Or }, x, sign)
        }
        add(zext(xor(x, int(sign))), int(addend))
            if sign.is_signed_min() && sign.sext(addend.bits()) == addend =>
        {
            make!(c, sext(x))
        }
    }
}

/// `(x ^ c1) + c2` → a sum, a difference or two shifts, where the `xor` does arithmetic
#[rule]
pub fn add_after_xor(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(xor(x, int(sign)), int(addend)) if sign.is_signed_min() => {
            make!(c, add(x, sign.xor(&addend)))
        }
        add(xor(x, int(mask)), int(addend))
            if mask.is_mask() && c.facts().is_masked_zero(x, &mask.not()) =>
        {
            make!(c, sub(mask.add(&addend), x))
        }
        add(once(xor(x, int(flipped))), int(addend)) if flipped == addend.neg() => {
            let spare = addend.bits() - 1 - addend.exact_log2().or(flipped.exact_log2())?;
            (spare > 0 && c.facts().known_bits(x).leading_zeros() >= spare)
                .then(|| make!(c, ashr(shl(x, spare).named("sext"), spare)))?
        }
    }
}

/// `umax(x, c) - c` → `usub.sat(x, c)`, and `zext (x - 1) + 1` → `zext x` if `x` is not zero
#[rule]
pub fn add_back(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(once(umax(x, int(floor))), int(addend)) if floor == addend.neg() => {
            replace!(c, usub_sat(x, floor))
        }
        add(zext(add(x, -1)), int(one)) if one.is_one() && c.facts().is_non_zero(x) => {
            make!(c, zext(x))
        }
    }
}

/// `sext (x +nsw c1) + c2` → `sext x + (c1 + c2)`, and the same unsigned
#[rule]
pub fn add_across_extension(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        add(wide @ zext(nuw_sum(x, int(inner))), int(outer))
            if outer.is_negative() && outer.sge(&inner.sext(outer.bits()).neg()) =>
        {
            let rest = inner.add(&outer.trunc(inner.bits()));
            if rest.is_zero() {
                return make!(c, zext(x));
            }
            c.has_one_use(wide).then(|| make!(c, zext(add(x, rest).with(Flags::NUW))))?
        }
        add(once(signext(nsw_sum(x, constant(inner)))), constant(outer)) => {
            make!(c, add(sext(x), add(sext(inner), outer)))
        }
        add(once(zext(nuw_sum(x, constant(inner)))), constant(outer)) => {
            make!(c, add(zext(x), add(zext(inner), outer)))
        }
    }
}
