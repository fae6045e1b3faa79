//! Rules for shifts in either direction.

use super::in_range;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::{into_cases, into_select};

/// `x << sext n` → `x << zext n`
#[rule]
pub fn unsigned_amount(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(op, x, amount @ once(sext(narrow))) => {
            let amount = c.cast(ZExt, narrow, c.ty(x), c.suffixed(amount, ""));
            c.make(op, x, amount)
        }
    }
}

/// `c << (p ? a : b)` → `p ? c << a : c << b`
#[rule]
pub fn shift_constant_by_cases(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(_, constant(_), amount @ select(_, _, _)) => into_select(c, amount, false),
    }
}

/// `(c1 << n) << c2` → `(c1 << c2) << n`
#[rule]
pub fn shift_shifted_constant(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(op, inner @ binary(op, imm(k), n), imm(amount)) => {
            make!(c, binary(op, binary(op, k, amount), n).with(c.flags(shift) & c.flags(inner)))
        }
    }
}

/// `(p ? a : b) << c` → `p ? a << c : b << c`, and the same for a phi
#[rule]
pub fn shift_cases(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(_, select(_, _, _) | phi(_), int(_)) => into_cases(c, shift),
    }
}

/// The operation, the variable and the constant, if a shift by `op` can go to each of the two.
fn with_constant(m: &Module, op: BinOp, value: Value) -> Option<(BinOp, Value, Value)> {
    let (join, x, k) = find!(m, value, once(binary(join, x, k @ int(_))) => (join, x, k))?;
    let distributes = join.is_bitwise() || (join, op) == (Add, Shl);
    (distributes && (op == AShr || !is!(m, value, not(_)))).then_some((join, x, k))
}

/// `(x & c) << n` → `(x << n) & (c << n)`, the same for `|`, `^` and `+`, and in one arm of a `select`
#[rule]
pub fn shift_before_constant(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(op, inner @ binary(_, _, int(_)), n @ int(_)) => {
            let (join, x, k) = with_constant(c, op, inner)?;
            let shifted = c.emit(op, x, n);
            c.take_name(shifted, inner);
            make!(c, binary(join, shifted, binary(op, k, n)))
        }
        binary(op, once(select(p, yes, no)), n @ int(_)) => {
            let (join, x, k) = [(yes, no), (no, yes)].into_iter().find_map(|(arm, other)| {
                with_constant(c, op, arm).filter(|&(_, x, _)| x == other && !x.is_constant())
            })?;
            let shifted = c.emit(op, x, n);
            let joined = emit!(c, binary(join, shifted, binary(op, k, n)));
            if x == no {
                make!(c, select(p, joined, shifted))
            } else {
                make!(c, select(p, shifted, joined))
            }
        }
    }
}

/// The constant that `join` makes of the amounts of two shifts, if their type can hold any sum.
pub fn joined_amounts(
    c: &mut Combiner,
    join: BinOp,
    amounts: [Value; 2],
    widths: [u32; 2],
) -> Option<Value> {
    let [a, b] = amounts;
    let most = ApInt::all_ones(c.width(a)).limited(u64::MAX);
    let fits = c.ty(a) == c.ty(b) && most >= u64::from(widths[0] + widths[1] - 2);
    fits.then(|| c.simplified_pair(join, a, b))?.filter(|total| total.is_constant())
}

/// `(x << a) << b` → `x << (a + b)`, if the sum is a constant, also through a truncation
#[rule]
pub fn shift_twice(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(
            op,
            middle @ maybe_trunc(inner @ binary(op, x, maybe_zext(a))),
            outer @ maybe_zext(b),
        ) if middle == inner || c.either_is_sole(middle, outer) => {
            let bits = c.width(x);
            let total = joined_amounts(c, Add, [b, a], [c.width(shift), bits])?;
            let is_whole = middle == inner
                || op == Shl
                || c.every_int(total, &|n| n.to_u32() == Some(bits - 1));
            let total = (is_whole && c.every_int_below(total, bits))
                .then(|| c.cast(ZExt, total, c.ty(x), ""))?;
            match middle == inner {
                true => make!(c, binary(op, x, total), c.flags(shift) & c.flags(inner)),
                false => make!(c, trunc(binary(op, x, total))),
            }
        }
        ashr(ashr(x, int(a)), int(b)) => {
            make!(c, ashr(x, (in_range(&a)? + in_range(&b)?).min(a.bits() - 1)))
        }
    }
}

/// `c1 << (n + c2)` → `(c1 << c2) << n`, if the sum does not wrap or no bit is lost
#[rule]
pub fn shift_constant_by_sum(c: &mut Combiner, shift: Value) -> Outcome {
    let flags = c.flags(shift);
    match shift {
        binary(op, constant(k), nuw_sum(n, constant(more))) => {
            make!(c, binary(op, binary(op, k, more), n).with(flags))
        }
        binary(op, int(k), add(n, int(less))) if less.is_negative() && !flags.is_empty() => {
            let (count, back) = (less.neg(), if op == Shl { LShr } else { Shl });
            let early = back.evaluate(&k, &count).filter(|_| in_range(&count).is_some())?;
            (op.evaluate(&early, &count)? == k)
                .then(|| make!(c, binary(op, early, n), flags - Flags::NSW))?
        }
    }
}

/// `((x << a) | y) << b` → `(x << (a + b)) | (y << b)`
#[rule]
pub fn shift_shifted_operand(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(
            op,
            inner @ once(
                binary(join, shifted @ binary(op, x, constant(a)), y)
                | binary(join, y, shifted @ binary(op, x, constant(a))),
            ),
            constant(b),
        ) if (join.is_bitwise() || (op == Shl && matches!(join, Add | Sub)))
            && (c.has_one_use(shifted) || c.is_immediate(y)) =>
        {
            let total = c.fold(Add, a, b).filter(|&total| c.every_int_below(total, c.width(x)))?;
            let (x, y) = (c.emit(op, x, total), c.emit(op, y, b));
            if join == Sub && shifted != c.operand(inner, 0) {
                c.make(join, y, x)
            } else {
                c.make(join, x, y)
            }
        }
    }
}

/// `x << (n %s 2^k)` → `x << (n & (2^k - 1))`, and `x << (n | 31)` → `x << 31`
#[rule]
pub fn narrow_amount(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(_, _, old @ once(srem(n, constant(power))))
            if c.every_int(power, &ApInt::is_power_of_two) =>
        {
            let masked = emit!(c, and(n, sub(power, 1)).named(c.suffixed(old, "")));
            c.change(1, masked)
        }
        binary(_, _, or(_, top @ TOP)) => c.change(1, top),
    }
}

/// `(x >> a) << b` and `(x << a) >> b` → one shift, masked unless the first lost nothing
#[rule]
pub fn shift_opposite_ways(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        ashr(shl(zext(x), int(n)), int(n)) if n.to_u32() == Some(c.width(shift) - c.width(x)) => {
            make!(c, sext(x))
        }
        binary(op @ Shl, shr(x, n), n @ int(_)) | binary(op @ LShr, shl(x, n), n @ int(_)) => {
            make!(c, and(x, binary(op, -1, n)))
        }
        binary(op @ Shl, inner @ binary(back @ (LShr | AShr), x, int(first)), int(second))
        | binary(op @ (LShr | AShr), inner @ binary(back @ Shl, x, int(first)), int(second))
            if first != second =>
        {
            let (first, second, flags) = (in_range(&first)?, in_range(&second)?, c.flags(shift));
            let lossless = match op {
                Shl => Flags::EXACT,
                LShr => Flags::NUW,
                _ => Flags::NSW,
            };
            let is_lossless = c.has_flags(inner, lossless);
            let (single, flags) = match op {
                _ if first < second => (
                    op,
                    flags
                        | Flags::NUW.when(back == LShr && first > 0 && flags.contains(Flags::NSW)),
                ),
                Shl => (back, c.flags(inner)),
                _ => (Shl, (lossless | Flags::NSW).when(is_lossless)),
            };
            let distance = first.abs_diff(second);
            if is_lossless {
                return make!(c, binary(single, x, distance), flags);
            }
            (op != AShr && c.has_one_use(inner)).then(|| {
                make!(c, and(binary(single, x, distance).with(flags), binary(op, -1, second)))
            })?
        }
    }
}

/// `x << n` → `x <<nuw nsw n`, and `x >> n` → `x >>exact n`, as far as no bits are lost
#[rule]
pub fn infer_flags(c: &mut Combiner, shift: Value) -> Outcome {
    let most =
        |c: &Combiner, n| c.facts().known_bits(n).max().limited(u64::from(c.width(n)) - 1) as u32;
    let flags = c.flags(shift);
    match shift {
        shl(x, n) if !flags.contains(Flags::NUW | Flags::NSW) => {
            let (known, most) = (c.facts().known_bits(x), most(c, n));
            let keeps_sign = flags.contains(Flags::NSW)
                || most < known.sign_bits()
                || most < c.facts().without_branches().sign_bits(x);
            c.add_flags(
                Flags::NUW.when(most <= known.leading_zeros()) | Flags::NSW.when(keeps_sign),
            )
        }
        shr(x, n) if flags.is_empty() => {
            let is_exact = is!(c, x, shl(_, &n))
                || is!(c, n, cttz(&x))
                || most(c, n) <= c.facts().known_bits(x).trailing_zeros();
            c.add_flags(Flags::EXACT.when(is_exact))
        }
    }
}

/// `(x >> n) << n` → `x & (-1 << n)`, and `(x << n) >>u n` → `x & (-1 >>u n)`
#[rule]
pub fn shift_round_trip(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(op @ Shl, once(shr(x, n)), n) | binary(op @ LShr, once(shl(x, n)), n) => {
            make!(c, and(binary(op, -1, n), x))
        }
        binary(op @ Shl, lshr(-1, n), n) | binary(op @ LShr, shl(-1, n), n) => {
            make!(c, binary(op, -1, n))
        }
    }
}
