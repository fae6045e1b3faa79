//! Rules for shifts.

use super::binary::operate_before_shuffle;
use super::cases::{into_cases, into_select};
use super::demanded_bits::simplify_bits;
use super::prelude::*;

pub fn visit(c: &mut Combiner, shift: Value) -> Option<Value> {
    rules!(c, shift; operate_before_shuffle, unsigned_amount, simplify_bits, shift_constant_by_cases, shift_in_place, shift_twice, shift_shifted_operand, shift_round_trip,
        into_cases, shift_before_constant, shift_extended, shift_opposite_ways, shift_sum_back, spread_low_bit, shift_out_sign, infer_flags, shift_unsigned)
}

/// The operation, the shifted value and the constant amount.
fn constant_shift(m: &Module, value: Value) -> Option<(BinOp, Value, u32)> {
    let (op, x, amount) = m.as_binary(value).filter(|found| found.0.is_shift())?;
    Some((op, x, m.int_or_splat(amount)?.to_u32().filter(|&amount| amount < m.width(x))?))
}

/// `x << sext n` → `x << zext n`
fn unsigned_amount(c: &mut Combiner, shift: Value) -> Option<Value> {
    let (op, x, amount) = c.as_binary(shift)?;
    let [narrow] = find!(c, amount, (once (sext n)))?;
    let amount = c.cast(ZExt, narrow, c.ty(x), c.suffixed(amount, ""));
    c.new_pair(op, x, amount)
}

/// `c << (p ? a : b)` → `p ? c << a : c << b`
fn shift_constant_by_cases(c: &mut Combiner, shift: Value) -> Option<Value> {
    let (x, amount) = c.pair(shift);
    x.is_constant().then(|| into_select(c, shift, amount, false))?
}

/// `(x << a) << b` → `x << (a + b)`
fn shift_twice(c: &mut Combiner, shift: Value) -> Option<Value> {
    let (op, inner, second) = constant_shift(c, shift)?;
    let (_, x, first) = constant_shift(c, inner).filter(|found| found.0 == op)?;
    match first + second {
        total if total < c.width(x) => {
            c.new_pair((op, c.flags(shift) & c.flags(inner)), x, i64::from(total))
        }
        _ if op == AShr => c.new_pair(op, x, i64::from(c.width(x) - 1)),
        _ => Some(c.int(x, 0)),
    }
}

/// `(x >> n) << n` → `x & (-1 << n)`, and `(x << n) >>u n` → `x & (-1 >>u n)`
fn shift_round_trip(c: &mut Combiner, shift: Value) -> Option<Value> {
    let [inner, x, amount] =
        find!(c, shift, (either (shl (as i (shr x n)) n) (lshr (as i (shl x n)) n)))?;
    let mask = (c.int_or_splat(amount).is_some() || c.has_one_use(inner))
        .then(|| c.emit(if c.is_binary(shift, Shl) { Shl } else { LShr }, -1, amount))?;
    c.new_pair(And, mask, x)
}

/// `(x & c) << n` → `(x << n) & (c << n)`, and the same for `|`, `^` and `+`
fn shift_before_constant(c: &mut Combiner, shift: Value) -> Option<Value> {
    let (op, inner, amount) = c
        .as_binary(shift)
        .filter(|found| c.int_or_splat(found.2).is_some() && c.has_one_use(found.1))?;
    let (inner_op, x, constant) = c.as_binary(inner)?;
    if op == Shl && inner_op == Sub && c.int_or_splat(x).is_some() {
        let (minuend, shifted) = (c.emit(Shl, x, amount), c.emit(Shl, constant, amount));
        return c.new_pair(Sub, minuend, shifted);
    }
    let commutes = (inner_op.is_bitwise() || (inner_op, op) == (Add, Shl))
        && (op == AShr || !is!(c, inner, (not _)));
    c.int_or_splat(constant).filter(|_| commutes)?;
    let (constant, shifted) = (c.emit(op, constant, amount), c.emit(op, x, amount));
    if shifted.as_inst().is_some() {
        c.take_name(shifted, inner);
    }
    c.new_pair(inner_op, shifted, constant)
}

/// `zext x >>u n` → `zext (x >>u n)`, and the like where the narrow shift loses nothing
fn shift_extended(c: &mut Combiner, shift: Value) -> Option<Value> {
    let (op, extended, amount) = constant_shift(c, shift)?;
    let (cast, x) = c.as_cast(extended).filter(|found| matches!(found.0, ZExt | SExt))?;
    let (narrow, wide) = (c.width(x), c.width(shift));
    if (op, cast, narrow) == (Shl, ZExt, 1) {
        return c.new_select(x, ApInt::one_bit_set(wide, amount), 0);
    }
    let is_worth_it = c.has_one_use(extended)
        && (op == Shl || c.prefers_type(c.ty(shift), c.ty(x)) || c.is_vector(c.ty(x)));
    let (op, cast, amount) = match (op, cast) {
        _ if !is_worth_it => return None,
        (Shl, ZExt) if amount < narrow && c.facts().known_bits(x).leading_zeros() >= amount => {
            (Shl, ZExt, amount)
        }
        (LShr, ZExt) if amount < narrow => (LShr, ZExt, amount),
        (LShr, SExt) if amount == wide - 1 => (LShr, ZExt, narrow - 1),
        (AShr, SExt) => (AShr, SExt, amount.min(narrow - 1)),
        _ => return None,
    };
    let shifted = c.emit(op, x, i64::from(amount));
    c.new_cast(cast, shifted, shift)
}

/// `(x >> a) << b` and `(x << a) >> b` → one shift, masked unless the first lost nothing
fn shift_opposite_ways(c: &mut Combiner, shift: Value) -> Option<Value> {
    let (op, inner, second) = constant_shift(c, shift)?;
    let (inner_op, x, first) =
        constant_shift(c, inner).filter(|found| (found.0 == Shl) != (op == Shl))?;
    let bits = c.width(x);
    if let Some([narrow]) = find!(c, x, (zext y))
        && op == AShr
        && first == second
        && first == bits - c.width(narrow)
    {
        return c.new_cast(SExt, narrow, shift);
    }
    let lossless = c.has_flags(
        inner,
        if op == Shl {
            Flags::EXACT
        } else if op == LShr {
            Flags::NUW
        } else {
            Flags::NSW
        },
    );
    let (single, flags) = match (first < second, op) {
        (true, _) => (op, c.flags(shift)),
        (false, Shl) => (inner_op, c.flags(inner)),
        (false, LShr) => (Shl, if lossless { Flags::NUW | Flags::NSW } else { Flags::empty() }),
        (false, _) => (Shl, Flags::NSW),
    };
    let amount = i64::from(first.abs_diff(second));
    if lossless {
        return c.new_pair((single, flags), x, amount);
    }
    let shifted =
        (op != AShr && c.has_one_use(inner)).then(|| c.emit((single, flags), x, amount))?;
    c.new_pair(
        And,
        shifted,
        if op == Shl {
            ApInt::all_ones(bits).shl(second)
        } else {
            ApInt::all_ones(bits).lshr(second)
        },
    )
}

/// `(x -nsw y) >>u 31` → `zext (x < y)`, and `(x >>s n) >>u 31` → `x >>u 31`
fn shift_out_sign(c: &mut Combiner, shift: Value) -> Option<Value> {
    let (op, inner, amount) =
        constant_shift(c, shift).filter(|found| found.0 != Shl && found.2 == c.width(shift) - 1)?;
    if let Some([x]) = find!(c, inner, (ashr x _)) {
        return c.new_pair(op, x, i64::from(amount));
    }
    let [x, y] = find!(c, inner, (once (nsw (sub x y))))?;
    let is_less = c.emit(Slt, x, y);
    c.new_cast(if op == LShr { ZExt } else { SExt }, is_less, shift)
}

/// `x << n` → `x <<nuw nsw n`, and `x >> n` → `x >>exact n`, as far as no bits are lost
fn infer_flags(c: &mut Combiner, shift: Value) -> Option<Value> {
    let (op, x, amount) = c.as_binary(shift)?;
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
        flags.set(Flags::EXACT, most <= known.trailing_zeros() || is!(c, x, (shl _ {amount})));
    }
    c.add_flags(shift, flags)
}

/// `x >>s n` → `x >>u n`, if `x` is not negative
fn shift_unsigned(c: &mut Combiner, shift: Value) -> Option<Value> {
    let [x, amount] = find!(c, shift, (ashr x n))?;
    c.facts().is_non_negative(x).then(|| c.new_pair((LShr, c.flags(shift)), x, amount))?
}

/// `((x << n) + y) >>u n` → `(x + (y >>u n)) & (-1 >>u n)`
fn shift_sum_back(c: &mut Combiner, shift: Value) -> Option<Value> {
    let [x, amount, y] = find!(c, shift, (lshr (once (add (once (shl x (imm n))) y)) n))?;
    let (lowered, mask) = (c.emit(LShr, y, amount), c.emit(LShr, -1, amount));
    let sum = c.emit(Add, lowered, x);
    c.new_pair(And, sum, mask)
}

/// `((x << a) | y) << b` → `(x << (a + b)) | (y << b)`
fn shift_shifted_operand(c: &mut Combiner, shift: Value) -> Option<Value> {
    let (op, inner, second) = constant_shift(c, shift).filter(|found| c.has_one_use(found.1))?;
    let (join, a, b) = c
        .as_binary(inner)
        .filter(|found| found.0.is_bitwise() || (op == Shl && matches!(found.0, Add | Sub)))?;
    [(a, b), (b, a)].into_iter().find_map(|(shifted, y)| {
        let (_, x, first) = constant_shift(c, shifted).filter(|found| {
            found.0 == op
                && found.2 + second < c.width(shift)
                && (c.has_one_use(shifted) || c.is_immediate(y))
        })?;
        let (x, y) = (c.emit(op, x, i64::from(first + second)), c.emit(op, y, i64::from(second)));
        if join == Sub && shifted != a { c.new_pair(join, y, x) } else { c.new_pair(join, x, y) }
    })
}

/// `((x >> a) & c) >> b` → `(x >> (a + b)) & (c >> b)`, for any expression that absorbs the shift
fn shift_in_place(c: &mut Combiner, shift: Value) -> Option<Value> {
    let (op, x, amount) = constant_shift(c, shift).filter(|found| found.0 != AShr)?;
    absorbs_shift(c, x, (op, amount), 0).then(|| absorb_shift(c, x, (op, amount)))?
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
    let Some((inner, x, first)) = constant_shift(c, value).filter(|found| found.0 != AShr) else {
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
    c.worklist.push(inst);
    let Some((inner, x, first)) = constant_shift(c, value) else {
        for index in shifted_operands(c, value)? {
            let shifted = absorb_shift(c, c.operand(value, index), (op, amount))?;
            c.set_operand(value, index, shifted);
        }
        return Some(value);
    };
    let total = match if inner == op { first + amount } else { first - amount } {
        total if total >= c.width(x) => return Some(c.int(x, 0)),
        0 => {
            let mask = c.emit(op, -1, i64::from(amount));
            let masked = c.at(inst, |c| c.emit(And, x, mask));
            if let Some(masked) = masked.as_inst() {
                c.m[masked].loc = c.cursor.1;
                c.take_name(masked, value);
            }
            return Some(masked);
        }
        total => c.int(x, i64::from(total)),
    };
    c.set_flags(value, Flags::empty());
    c.set(value, 1, total)
}

/// `(x << 31) >>s 31` → `-(x & 1)`
fn spread_low_bit(c: &mut Combiner, shift: Value) -> Option<Value> {
    let ([x], amounts) = find_ints!(c, shift, (ashr (once (shl x [a])) [b]))?;
    let low = amounts
        .iter()
        .all(|amount| amount.to_u32() == Some(c.width(x) - 1))
        .then(|| c.emit(And, x, 1))?;
    c.new_pair(Sub, 0, low)
}
