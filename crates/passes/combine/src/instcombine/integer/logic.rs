//! Rules for `and`, `or` and `xor`.

use super::conditions;
use crate::instcombine::float::classes;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::{binary, cases, demanded_bits, shuffles};

pub static RULES: Rules = rules! {
    binary::reorder_operands,
    shuffles::operate_before_shuffle,
    shuffles::join_splats,
    cases::merge_complementary_phis,
    demanded_bits::simplify_bits,
    recognize_xor,
    binary::factor_out,
    binary::multiply_out,
    binary::join_selects,
    binary::join_shifts,
    invert_compare,
    conditions::invert_both_sides,
    classes::invert_class_test,
    sink_not,
    constant_through_constant,
    mask_one_side,
    mask_narrow_arithmetic,
    mask_to_narrow_type,
    mask_shifted_sign,
    change_float_sign,
    cases::into_cases,
    de_morgan,
    absorb_complement,
    recognize_rotate,
    recognize_masked_rotate,
    conditions::join_compares,
    conditions::join_compares_across,
    conditions::xor_of_compares,
    logic_before_cast,
    mask_by_boolean,
    mask_by_inverted_boolean,
    mask_by_sign,
    move_constant_outwards,
    conditions::invert_other_side,
    group_single_uses,
    logic_before_offset,
};

/// `|` for `&`, and `&` for `|`.
pub fn dual(op: BinOp) -> BinOp {
    if op == And { Or } else { And }
}

/// `(x | y) & ~(x & y)` → `x ^ y`, and other ways to spell it
#[rule]
fn recognize_xor(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(or(x, y), not(and(x, y)))
        | or(and(x, not(y)), and(not(x), y))
        | xor(and(x, y), or(x, y)) => c.make(Xor, x, y),
    }
}

/// `!(x < y)` → `x >= y`
#[rule]
fn invert_compare(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        not(test @ (icmp(_, _, _) | fcmp(_, _, _)))
            if c.has_one_use(test) || c.can_invert_users(test, value) =>
        {
            let inverse = match c.op(test)? {
                Op::ICmp(predicate) => Op::ICmp(predicate.inverse()),
                Op::FCmp(predicate) => Op::FCmp(predicate.inverse()),
                _ => return None,
            };
            c.set_op(test, inverse);
            c.invert_users(test, Value::VACANT);
            Some(Changed)
        }
    }
}

/// `~(~x & y)` → `x | ~y`, and any complement that is free
#[rule]
fn sink_not(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        not(once(commuted(op @ (And | Or), not(x), y))) => {
            let other = c.emit_named(Xor, y, -1, c.suffixed(y, ".not"));
            c.make(dual(op), x, other)
        }
        not(add(x, int(addend))) => c.make(Sub, addend.not(), x),
        not(x) => c.inverted(x, c.has_one_use(x)).map(Replaced),
    }
}

/// `(x ^ c1) & c2` → `(x & c2) ^ (c1 & c2)`, and the like
#[rule]
fn constant_through_constant(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        xor(once(add(x, int(addend))), int(sign)) if sign.is_signed_min() => {
            c.make(Add, x, addend.add(&sign))
        }
        binary(outer, inner @ once(binary(op @ (Or | Xor), x, int(first))), int(second)) => {
            let (early, mask, late, rest) = match (op, outer) {
                (Xor, And) => (And, second.clone(), Xor, first.and(&second)),
                (Or, And) => (And, second.and(&first.not()), Or, first.and(&second)),
                (Xor, Or) if !first.is_all_ones() => {
                    (Or, second.clone(), Xor, first.and(&second.not()))
                }
                (Or, Xor) => (And, first.not(), Xor, first.xor(&second)),
                _ => return None,
            };
            let moved = c.emit(early, x, mask);
            if early == outer {
                c.take_name(moved, inner);
            }
            c.make(late, moved, rest)
        }
    }
}

/// `(x ^ y) & c` → `x ^ (y & c)`, if the mask keeps all of `x`
#[rule]
fn mask_one_side(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(once(binary(op @ (Or | Xor), x, y)), int(mask)) if !y.is_constant() => {
            let is_kept = |side| c.facts().is_masked_zero(side, &mask.not());
            let other = if is_kept(x) { y } else { is_kept(y).then_some(x)? };
            let masked = c.emit_named(And, other, mask, c.suffixed(other, ".masked"));
            if other == y { c.make(op, x, masked) } else { c.make(op, masked, y) }
        }
    }
}

/// `(zext x + c1) & c2` → `zext ((x + c1) & c2)`, for narrow masks
#[rule]
fn mask_narrow_arithmetic(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(once(binary(op @ (Add | Mul | Xor | Or), zext(x), int(constant))), int(mask))
            if mask.active_bits() <= c.width(x) =>
        {
            let narrow = c.emit(op, x, constant.trunc(c.width(x)));
            let masked = c.emit(And, narrow, mask.trunc(c.width(x)));
            c.make_cast(ZExt, masked)
        }
    }
}

/// `(zext x + y) & mask` → `zext (x + trunc y)`, if the mask is as wide as `x`
#[rule]
fn mask_to_narrow_type(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(
            inner @ once(
                binary(op @ (Add | Sub | Mul | Or | Xor), extended @ once(zext(x)), y)
                | binary(op @ (Add | Sub | Mul | Or | Xor), y, extended @ once(zext(x))),
            ),
            int(mask),
        ) if mask == ApInt::low_bits_set(mask.bits(), c.width(x)) => {
            let y = c.cast(Trunc, y, c.ty(x), c.suffixed(y, ".tr"));
            let (x, y) = if extended == c.operand(inner, 0) { (x, y) } else { (y, x) };
            let narrow = c.emit_named(op, x, y, c.suffixed(inner, ".narrow"));
            c.make_cast(ZExt, narrow)
        }
    }
}

/// `(x >>s n) & (-1 >>u n)` → `x >>u n`
#[rule]
fn mask_shifted_sign(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(ashr(x, int(amount)), int(mask))
            if mask.is_mask() && amount.to_u32() == Some(mask.leading_zeros()) =>
        {
            c.make(LShr, x, amount)
        }
    }
}

/// `bitcast x & ~sign` → `bitcast fabs(x)`, and the same for flipping and for setting the sign
#[rule]
fn change_float_sign(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, bitcast(x), imm(mask))
            if c.may_treat_bits_as_float(x)
                && c.width(x) == c.width(value)
                && c.every_int(
                    mask,
                    if op == And { &ApInt::is_signed_max } else { &ApInt::is_signed_min },
                ) =>
        {
            let x = if op == Xor { x } else { c.call(Intrinsic::FABS, &[x], Flags::empty()) };
            let x = if op == And { x } else { c.fneg(x, Flags::empty()) };
            c.make_cast(BitCast, x)
        }
    }
}

/// `~x & ~y` → `~(x | y)`
#[rule]
fn de_morgan(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op @ (And | Or), once(not(x)), once(not(y)))
            if [x, y].into_iter().all(|side| c.invertible(side, c.has_one_use(side)).is_none()) =>
        {
            let inverse = c.emit_named(dual(op), x, y, c.suffixed(value, ".demorgan"));
            c.make(Xor, inverse, -1)
        }
    }
}

/// `x & (x ^ y)` → `x & ~y`, `x | (x ^ y)` → `x | y`, and `(x & y) | (x ^ y)` → `x | y`
#[rule]
fn absorb_complement(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        or(x, xor(x, y)) | or(and(x, y), xor(x, y)) => c.make(Or, x, y),
        and(or(not(y), x), y) => c.make(And, x, y),
        or(and(not(y), x), y) => c.make(Or, x, y),
        xor(once(or(y, x)), y) | and(x, once(xor(x, y))) => {
            let not = c.emit(Xor, y, -1);
            c.make(And, x, not)
        }
        xor(once(and(y, x)), y) if !y.is_constant() => {
            let not = c.emit(Xor, x, -1);
            c.make(And, not, y)
        }
    }
}

/// `(x << n) | (y >>u (width - n))` → `fshl(x, y, n)`
#[rule]
fn recognize_rotate(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        or(once(shl(x, left)), once(lshr(y, right))) => {
            let bits = u64::from(c.width(value));
            let completes =
                |amount: Value, rest: Value| match c.int_or_splat(amount).zip(c.int_or_splat(rest))
                {
                    Some((a, b)) => a.limited(bits) + b.limited(bits) == bits,
                    None => {
                        is!(c, rest, once(sub(int(total), &amount)) if total.to_u64() == Some(bits))
                            && c.facts().known_bits(amount).max().limited(bits) < bits
                    }
                };
            if completes(left, right) {
                return c.make_call(Intrinsic::FSHL, &[x, y, left], Flags::empty());
            }
            completes(right, left)
                .then(|| c.make_call(Intrinsic::FSHR, &[x, y, right], Flags::empty()))?
        }
    }
}

/// `(x << (n & 31)) | (x >>u (-n & 31))` → `fshl(x, x, n)`, and the same to the right
#[rule]
fn recognize_masked_rotate(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        or(once(shl(x, and(left, int(mask)))), once(lshr(x, and(right, int(mask)))))
            if mask.bits().is_power_of_two() && mask.to_u32() == Some(mask.bits() - 1) =>
        {
            let (intrinsic, amount) = find!(c, right, neg(&left) => (Intrinsic::FSHL, left))
                .or_else(|| find!(c, left, neg(&right) => (Intrinsic::FSHR, right)))?;
            c.make_call(intrinsic, &[x, x, amount], Flags::empty())
        }
    }
}

/// `zext x & zext y` → `zext (x & y)`, also where one side is a constant that fits
#[rule]
fn logic_before_cast(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, a @ cast(cast @ (ZExt | SExt), x), b @ cast(cast, y))
            if c.ty(x) == c.ty(y) && (c.has_one_use(a) || c.has_one_use(b)) =>
        {
            let narrow = c.emit_named((op, c.flags(value)), x, y, c.suffixed(value, ""));
            c.make_cast(cast, narrow)
        }
        binary(op, once(cast(cast @ (ZExt | SExt), x)), constant(wide)) => {
            let y = c.narrowed_constant(wide, c.ty(x), cast)?;
            let narrow = c.emit(op, x, y);
            c.make_cast(cast, narrow)
        }
    }
}

/// `sext p & x` → `p ? x : 0`, and `sext p | x` → `p ? -1 : x`
#[rule]
fn mask_by_boolean(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(once(zext(boolean(p))), x) => {
            let low = c.emit(And, x, 1);
            c.make_select(p, low, 0)
        }
        and(sext(boolean(p)), x) => c.make_select(p, x, 0),
        or(once(sext(boolean(p))), x) => c.make_select(p, -1, x),
    }
}

/// `~sext p & x` → `p ? 0 : x`
#[rule]
fn mask_by_inverted_boolean(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(not(sext(boolean(p))), x) => c.make_select(p, 0, x),
    }
}

/// `(x >>s 31) & y` → `x < 0 ? y : 0`
#[rule]
fn mask_by_sign(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        and(once(ashr(x, int(amount))), y) if amount.to_u32() == Some(amount.bits() - 1) => {
            let is_negative = c.emit_named(Slt, x, 0, "isneg");
            c.make_select(is_negative, y, 0)
        }
    }
}

/// `(x | c) | y` → `(x | y) | c`, and the same for `^`
#[rule]
fn move_constant_outwards(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        commuted(op @ (Or | Xor), inner @ once(commuted(op, x, imm(constant))), y)
            if !y.is_constant() =>
        {
            let flags = c.flags(value) & c.flags(inner);
            let variables = c.emit((op, flags), x, y);
            if op == Or {
                c.take_name(variables, inner);
            }
            c.make((op, flags), variables, constant)
        }
    }
}

/// `(x ^ y) ^ z` → `(y ^ z) ^ x`, if only `x` has other uses
#[rule]
fn group_single_uses(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        commuted(op, inner @ once(binary(op, x, y)), once(z))
            if ![x, y, z].iter().any(|term| term.is_constant()) =>
        {
            let (shared, single) =
                if c.has_one_use(x) { (!c.has_one_use(y)).then_some((y, x))? } else { (x, y) };
            let flags = c.flags(value) & c.flags(inner);
            let singles = c.emit((op, flags), single, z);
            c.make((op, flags), singles, shared)
        }
    }
}

/// `(x + 16) | 3` → `(x | 3) + 16`, if the two touch different bits
#[rule]
fn logic_before_offset(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        binary(op, sum @ once(add(x, int(addend))), int(mask)) => {
            let touched = if op == And { mask.not() } else { mask.clone() };
            let early =
                (touched.active_bits() <= addend.trailing_zeros()).then(|| c.emit(op, x, mask))?;
            c.make((Add, c.flags(sum)), early, addend)
        }
    }
}
