//! Rules for shifts.

use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::{into_cases, into_select};
use crate::instcombine::shared::{demanded_bits, shuffles};

pub static RULES: Rules = rules! {
    shuffles::operate_before_shuffle,
    unsigned_amount,
    demanded_bits::simplify_bits,
    shift_constant_by_cases,
    shift_in_place,
    shift_twice,
    shift_shifted_operand,
    shift_round_trip,
    shift_cases,
    shift_before_constant,
    shift_extended,
    shift_opposite_ways,
    shift_sum_back,
    spread_low_bit,
    shift_out_sign,
    infer_flags,
    shift_unsigned,
};

/// An amount by which a shift is not poison.
fn in_range(amount: &ApInt) -> Option<u32> {
    amount.to_u32().filter(|&count| count < amount.bits())
}

fn is_top_bit(amount: &ApInt) -> bool {
    amount.to_u32() == Some(amount.bits() - 1)
}

/// `x << sext n` → `x << zext n`
#[rule]
fn unsigned_amount(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(op, x, amount @ once(sext(narrow))) => {
            let amount = c.cast(ZExt, narrow, c.ty(x), c.suffixed(amount, ""));
            c.make(op, x, amount)
        }
    }
}

/// `c << (p ? a : b)` → `p ? c << a : c << b`
#[rule]
fn shift_constant_by_cases(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(_, constant(_), amount @ select(_, _, _)) => into_select(c, amount, false),
    }
}

/// `((x >> a) & c) >> b` → `(x >> (a + b)) & (c >> b)`, for any expression that absorbs the shift
#[rule]
fn shift_in_place(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(op @ (Shl | LShr), x, int(amount)) => {
            let amount =
                in_range(&amount).filter(|&amount| absorbs_shift(c, x, (op, amount), 0))?;
            absorb_shift(c, x, (op, amount)).map(Replaced)
        }
    }
}

/// The operation, the shifted value and the constant amount of a `shl` or an `lshr`.
fn as_logical_shift(m: &Module, value: Value) -> Option<(BinOp, Value, u32)> {
    find!(m, value, binary(op @ (Shl | LShr), x, int(amount)) => (op, x, in_range(&amount)?))
}

/// The places of the operands that a shift of `value` passes on to.
fn shifted_operands(m: &Module, value: Value) -> Option<std::ops::Range<usize>> {
    match m.op(value)? {
        Op::Binary(And | Or | Xor) | Op::Phi => Some(0..m.operands(value).len()),
        Op::Select => Some(1..3),
        _ => None,
    }
}

fn absorbs_shift(c: &Combiner, value: Value, (op, amount): (BinOp, u32), depth: u32) -> bool {
    const MAX_DEPTH: u32 = 32;
    if value.is_constant() || !c.has_one_use(value) || depth == MAX_DEPTH {
        return c.is_immediate(value);
    }
    let Some((inner, x, first)) = as_logical_shift(c, value) else {
        return shifted_operands(c, value).is_some_and(|mut places| {
            places.all(|index| absorbs_shift(c, c.operand(value, index), (op, amount), depth + 1))
        });
    };
    let lost = || {
        ApInt::low_bits_set(c.width(x), amount).shl(if inner == Shl {
            c.width(x) - first
        } else {
            first - amount
        })
    };
    inner == op || first == amount || (first > amount && c.facts().is_masked_zero(x, &lost()))
}

fn absorb_shift(c: &mut Combiner, value: Value, (op, amount): (BinOp, u32)) -> Option<Value> {
    let Some(inst) = value.as_inst() else { return Some(c.emit(op, value, i64::from(amount))) };
    c.requeue(inst);
    let Some((inner, x, first)) = as_logical_shift(c, value) else {
        for index in shifted_operands(c, value)? {
            let shifted = absorb_shift(c, c.operand(value, index), (op, amount))?;
            c.set(value, index, shifted);
        }
        return Some(value);
    };
    let total = match if inner == op { first + amount } else { first - amount } {
        total if total >= c.width(x) => return Some(c.int(x, 0)),
        0 => {
            let mask = c.emit(op, -1, i64::from(amount));
            let masked = c.at(inst, |c| c.emit(And, x, mask));
            c.set_location(masked, c[c.current].loc);
            c.take_name(masked, value);
            return Some(masked);
        }
        total => c.int(x, i64::from(total)),
    };
    c.set_flags(value, Flags::empty());
    c.set(value, 1, total);
    Some(value)
}

/// `(x << a) << b` → `x << (a + b)`
#[rule]
fn shift_twice(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(op, inner @ binary(op, x, int(first)), int(second)) => match in_range(&first)?
            + in_range(&second)?
        {
            total if total < c.width(x) => c.make((op, c.flags(shift) & c.flags(inner)), x, total),
            _ if op == AShr => c.make(op, x, c.width(x) - 1),
            _ => Some(Replaced(c.int(x, 0))),
        },
    }
}

/// `((x << a) | y) << b` → `(x << (a + b)) | (y << b)`
#[rule]
fn shift_shifted_operand(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(
            op,
            inner @ once(
                binary(join, shifted @ binary(op, x, int(first)), y)
                | binary(join, y, shifted @ binary(op, x, int(first))),
            ),
            int(second),
        ) if (join.is_bitwise() || (op == Shl && matches!(join, Add | Sub)))
            && (c.has_one_use(shifted) || c.is_immediate(y)) =>
        {
            let total =
                Some(in_range(&first)? + in_range(&second)?).filter(|&total| total < c.width(x))?;
            let (x, y) = (c.emit(op, x, total), c.emit(op, y, second));
            if join == Sub && shifted != c.operand(inner, 0) {
                c.make(join, y, x)
            } else {
                c.make(join, x, y)
            }
        }
    }
}

/// `(x >> n) << n` → `x & (-1 << n)`, and `(x << n) >>u n` → `x & (-1 >>u n)`
#[rule]
fn shift_round_trip(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(op @ Shl, inner @ shr(x, amount), amount)
        | binary(op @ LShr, inner @ shl(x, amount), amount)
            if c.has_one_use(inner) || is!(c, amount, int(_)) =>
        {
            let mask = c.emit(op, -1, amount);
            c.make(And, mask, x)
        }
    }
}

/// `(p ? a : b) << c` → `p ? a << c : b << c`, and the same for a phi
#[rule]
fn shift_cases(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(_, select(_, _, _), int(_)) | binary(_, phi(_), _) => into_cases(c, shift),
    }
}

/// `(x & c) << n` → `(x << n) & (c << n)`, and the same for `|`, `^` and `+`
#[rule]
fn shift_before_constant(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        shl(once(sub(minuend @ int(_), x)), amount @ int(_)) => {
            let (minuend, shifted) = (c.emit(Shl, minuend, amount), c.emit(Shl, x, amount));
            c.make(Sub, minuend, shifted)
        }
        binary(op, inner @ once(binary(join, x, constant @ int(_))), amount @ int(_))
            if (join.is_bitwise() || (join, op) == (Add, Shl))
                && (op == AShr || !is!(c, inner, not(_))) =>
        {
            let (constant, shifted) = (c.emit(op, constant, amount), c.emit(op, x, amount));
            c.take_name(shifted, inner);
            c.make(join, shifted, constant)
        }
    }
}

/// `zext x >>u n` → `zext (x >>u n)`, and the like where the narrow shift loses nothing
#[rule]
fn shift_extended(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        shl(zext(boolean(p)), int(amount)) => {
            c.make_select(p, ApInt::one_bit_set(amount.bits(), in_range(&amount)?), 0)
        }
        binary(op, once(cast(cast @ (ZExt | SExt), x)), int(amount))
            if op == Shl || c.prefers_type(c.ty(shift), c.ty(x)) || c.is_vector(c.ty(x)) =>
        {
            let (amount, narrow) = (in_range(&amount)?, c.width(x));
            let (cast, amount) = match (op, cast) {
                (Shl, ZExt)
                    if amount < narrow && c.facts().known_bits(x).leading_zeros() >= amount =>
                {
                    (ZExt, amount)
                }
                (LShr, ZExt) if amount < narrow => (ZExt, amount),
                (LShr, SExt) if amount == c.width(shift) - 1 => (ZExt, narrow - 1),
                (AShr, SExt) => (SExt, amount.min(narrow - 1)),
                _ => return None,
            };
            let shifted = c.emit(op, x, amount);
            c.make_cast(cast, shifted)
        }
    }
}

/// `(x >> a) << b` and `(x << a) >> b` → one shift, masked unless the first lost nothing
#[rule]
fn shift_opposite_ways(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        ashr(shl(zext(x), int(amount)), int(amount))
            if amount.to_u32() == Some(c.width(shift) - c.width(x)) =>
        {
            c.make_cast(SExt, x)
        }
        binary(op @ Shl, inner @ binary(back @ (LShr | AShr), x, int(first)), int(second))
        | binary(op @ (LShr | AShr), inner @ binary(back @ Shl, x, int(first)), int(second)) => {
            let (first, second) = (in_range(&first)?, in_range(&second)?);
            let is_lossless = c.has_flags(
                inner,
                match op {
                    Shl => Flags::EXACT,
                    LShr => Flags::NUW,
                    _ => Flags::NSW,
                },
            );
            let single = match op {
                _ if first < second => (op, c.flags(shift)),
                Shl => (back, c.flags(inner)),
                LShr if is_lossless => (Shl, Flags::NUW | Flags::NSW),
                LShr => (Shl, Flags::empty()),
                _ => (Shl, Flags::NSW),
            };
            if is_lossless {
                return c.make(single, x, first.abs_diff(second));
            }
            let shifted = (op != AShr && c.has_one_use(inner))
                .then(|| c.emit(single, x, first.abs_diff(second)))?;
            let mask = c.emit(op, -1, second);
            c.make(And, shifted, mask)
        }
    }
}

/// `((x << n) + y) >>u n` → `(x + (y >>u n)) & (-1 >>u n)`
#[rule]
fn shift_sum_back(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        lshr(once(add(once(shl(x, imm(amount))), y)), amount) => {
            let (lowered, mask) = (c.emit(LShr, y, amount), c.emit(LShr, -1, amount));
            let sum = c.emit(Add, lowered, x);
            c.make(And, sum, mask)
        }
    }
}

/// `(x << 31) >>s 31` → `-(x & 1)`
#[rule]
fn spread_low_bit(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        ashr(once(shl(x, int(amount))), int(amount)) if is_top_bit(&amount) => {
            let low = c.emit(And, x, 1);
            c.make(Sub, 0, low)
        }
    }
}

/// `(x -nsw y) >>u 31` → `zext (x < y)`, and `(x >>s n) >>u 31` → `x >>u 31`
#[rule]
fn shift_out_sign(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(op @ (LShr | AShr), ashr(x, _), int(amount)) if is_top_bit(&amount) => {
            c.make(op, x, amount)
        }
        binary(op @ (LShr | AShr), once(nsw(sub(x, y))), int(amount)) if is_top_bit(&amount) => {
            let is_less = c.emit(Slt, x, y);
            c.make_cast(if op == LShr { ZExt } else { SExt }, is_less)
        }
    }
}

/// `x << n` → `x <<nuw nsw n`, and `x >> n` → `x >>exact n`, as far as no bits are lost
#[rule]
fn infer_flags(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        binary(op, x, amount) => {
            let facts = c.facts();
            let (known, most) = (
                facts.known_bits(x),
                facts.known_bits(amount).max().limited(u64::from(c.width(x)) - 1) as u32,
            );
            let mut flags = Flags::empty();
            if op == Shl {
                flags.set(Flags::NUW, most <= known.leading_zeros());
                flags.set(
                    Flags::NSW,
                    most < known.sign_bits() || most < facts.without_branches().sign_bits(x),
                );
            } else {
                flags.set(
                    Flags::EXACT,
                    most <= known.trailing_zeros() || is!(c, x, shl(_, &amount)),
                );
            }
            c.add_flags(flags)
        }
    }
}

/// `x >>s n` → `x >>u n`, if `x` is not negative
#[rule]
fn shift_unsigned(c: &mut Combiner, shift: Value) -> Outcome {
    match shift {
        ashr(x, amount) if c.facts().is_non_negative(x) => {
            c.make((LShr, c.flags(shift)), x, amount)
        }
    }
}
