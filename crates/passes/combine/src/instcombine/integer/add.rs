//! Rules for `add`.

use wavepass_analysis::fold::evaluate_checked;

use crate::instcombine::prelude::*;
use crate::instcombine::shared::{binary, cases, shuffles};

pub static RULES: Rules = rules! {
    binary::reorder_operands,
    shuffles::operate_before_shuffle,
    shuffles::join_splats,
    cases::merge_complementary_phis,
    binary::factor_out,
    binary::join_selects,
    binary::factor_out_shift,
    cases::into_cases,
    add_to_difference,
    add_to_boolean,
    add_to_complement,
    add_after_or,
    add_sign_bit,
    add_across_extension,
    binary::join_shifts,
    add_booleans,
    double,
    add_negation,
    add_cancelling_differences,
    add_twice,
    move_minuend_outwards,
    join_digits,
    add_disjoint,
    add_logic,
    subtract_shifted,
    low_mask_by_complement,
    binary::narrow_arithmetic,
    binary::infer_no_wrap,
};

/// `(c1 - x) + c2` → `(c1 + c2) - x`, and `(x - y) + -1` → `~y + x`
#[rule]
fn add_to_difference(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(once(sub(x, y)), -1) if !x.is_constant() => {
            let not = c.emit(Xor, y, -1);
            c.make(Add, not, x)
        }
        add(sub(imm(minuend), x), imm(addend)) => {
            let total = c.fold(Add, minuend, addend)?;
            c.make(Sub, total, x)
        }
    }
}

/// `zext p + c` → `p ? c + 1 : c`
#[rule]
fn add_to_boolean(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(cast(cast @ (ZExt | SExt), boolean(p)), imm(base)) => {
            let changed = c.emit(Add, base, if cast == ZExt { 1 } else { -1 });
            c.make_select(p, changed, base)
        }
    }
}

/// `~x + c` → `(c - 1) - x`
#[rule]
fn add_to_complement(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(not(x), int(addend)) => {
            let flags =
                if addend.is_signed_min() { Flags::empty() } else { c.flags(sum) & Flags::NSW };
            c.make((Sub, flags), addend.add_i64(-1), x)
        }
    }
}

/// `(x | c1) + c2` → `x + (c1 + c2)` if disjoint, and `(x | c) + -c` → `(x | c) ^ c`
#[rule]
fn add_after_or(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(disjoint(or(x, int(bits))), int(addend)) => {
            let (total, overflows) = bits.sadd_overflow(&addend);
            let lost = if overflows { Flags::NSW } else { Flags::empty() };
            c.make((Add, c.flags(sum) - lost), x, total)
        }
        add(or @ or(_, int(bits)), int(addend)) if bits == addend.neg() => c.make(Xor, or, bits),
    }
}

/// `x + sign` → `x ^ sign`, and `(x ^ sign) + c` → `x + (c ^ sign)`
#[rule]
fn add_sign_bit(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(x, int(sign)) if sign.is_signed_min() => {
            c.make(if c.flags(sum).is_empty() { Xor } else { Or }, x, sign)
        }
        add(xor(x, int(sign)), int(addend)) if sign.is_signed_min() => {
            c.make(Add, x, sign.xor(&addend))
        }
        add(xor(x, int(mask)), int(addend))
            if mask.is_mask() && c.facts().is_masked_zero(x, &mask.not()) =>
        {
            c.make(Sub, mask.add(&addend), x)
        }
    }
}

/// `sext (x +nsw c1) + c2` → `sext x + (c1 + c2)`, and the same unsigned
#[rule]
fn add_across_extension(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        add(extended @ once(ext(narrow @ sum(x, int(inner)))), int(outer)) => {
            let is_exact = |flag| c.flags(narrow).intersects(flag | Flags::DISJOINT);
            let (cast, inner) = if is!(c, extended, sext(_) | nneg(_)) && is_exact(Flags::NSW) {
                (SExt, inner.sext(outer.bits()))
            } else {
                (is!(c, extended, zext(_)) && is_exact(Flags::NUW))
                    .then(|| (ZExt, inner.zext(outer.bits())))?
            };
            let wide = c.cast(cast, x, c.ty(value), "");
            c.make(Add, wide, inner.add(&outer))
        }
    }
}

/// `p + q` and `p - q` → `p ^ q`, on one bit
#[rule]
pub fn add_booleans(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        boolean(binary(Add | Sub, p, q)) => c.make(Xor, p, q),
    }
}

/// `x + x` → `x << 1`
#[rule]
fn double(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(x, x) => c.make((Shl, c.flags(sum)), x, 1),
    }
}

/// `x + -y` → `x - y`
#[rule]
fn add_negation(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(neg(x), neg(y)) => {
            let positive = c.emit(Add, x, y);
            c.make(Sub, 0, positive)
        }
        add(negation @ neg(y), x) => {
            c.make((Sub, c.flags(sum) & c.flags(negation) & Flags::NSW), x, y)
        }
    }
}

/// `(x - y) + (z - x)` → `z - y`, and `(x + 1) + ~y` → `x - y`
#[rule]
fn add_cancelling_differences(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(add(x, 1), not(y)) | add(add(x, not(y)), 1) => c.make(Sub, x, y),
        add(a @ sub(x, y), b @ sub(z, x)) => {
            c.make((Sub, c.flags(a) & c.flags(b) & (c.flags(sum) | Flags::NUW)), z, y)
        }
    }
}

/// `(x + y) + y` → `x + (y << 1)`
#[rule]
fn add_twice(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(once(add(x, y)), y) => {
            let doubled = c.emit_named(Shl, y, 1, "reass.add");
            c.make(Add, x, doubled)
        }
    }
}

/// `(c - x) + y` → `(y - x) + c`
#[rule]
fn move_minuend_outwards(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(once(sub(imm(minuend), x)), y) => {
            let difference = c.emit_named(Sub, y, x, "reass.sub");
            c.make(Add, difference, minuend)
        }
    }
}

/// An operation with a constant, with a shift or a mask read as the power of two that it stands for.
fn as_arithmetic(m: &Module, value: Value) -> Option<(BinOp, Value, ApInt)> {
    let (op, x, by) = find!(m, value, binary(op, x, int(by)) => (op, x, by))?;
    let power = || Some(ApInt::one(by.bits()).shl(by.to_u32()?));
    match op {
        Shl => Some((Mul, x, power()?)),
        LShr => Some((UDiv, x, power()?)),
        And => by.is_mask().then(|| (URem, x, by.add_i64(1))),
        _ => Some((op, x, by)),
    }
}

/// `x % c1 + (x / c1 % c2) * c1` → `x % (c1 * c2)`
#[rule]
fn join_digits(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(low @ binary(URem | SRem | And, _, _), high @ binary(Mul | Shl, digit, _)) => {
            let ((remainder, x, base), (_, _, scale)) =
                (as_arithmetic(c, low)?, as_arithmetic(c, high)?);
            let (inner, quotient, count) = as_arithmetic(c, digit)?;
            let (division, name) = if remainder == SRem { (SDiv, "srem") } else { (UDiv, "urem") };
            let (modulus, overflows) = evaluate_checked(Mul, remainder == SRem, &base, &count);
            let is_next_digit = inner == remainder
                && scale == base
                && as_arithmetic(c, quotient)? == (division, x, base);
            (is_next_digit && !overflows)
                .then(|| Replaced(c.emit_named(remainder, x, modulus, name)))
        }
    }
}

/// `x + y` → `x | y`, if they share no bits
#[rule]
fn add_disjoint(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        binary(Add, x, y) if c.facts().have_no_common_bits(x, y) => {
            c.make((Or, Flags::DISJOINT), x, y)
        }
    }
}

/// `(x ^ y) + (x & y)` → `x | y`, and `(x | y) + (x & y)` → `x + y`
#[rule]
fn add_logic(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(xor(x, y), and(x, y)) => c.make(Or, x, y),
        add(or(x, y), and(x, y)) => c.make((Add, c.flags(sum)), x, y),
    }
}

/// `x * -(2^n) + y` → `y - (x << n)`
#[rule]
fn subtract_shifted(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(once(mul(x, int(factor))), y) if factor.is_negated_power_of_two() => {
            let shifted = c.emit(Shl, x, factor.trailing_zeros());
            c.make(Sub, y, shifted)
        }
    }
}

/// `(1 << n) - 1` → `~(-1 << n)`
#[rule]
fn low_mask_by_complement(c: &mut Combiner, sum: Value) -> Outcome {
    match sum {
        add(once(shl(1, amount)), -1) => {
            let high = c.emit_named((Shl, c.flags(sum) | Flags::NSW), -1, amount, "notmask");
            c.make(Xor, high, -1)
        }
    }
}
