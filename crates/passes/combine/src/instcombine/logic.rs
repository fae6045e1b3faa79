//! Rules for `and`, `or` and `xor`.

use super::binary::{
    factor_out, join_selects, join_shifts, multiply_out, operate_before_shuffle, reorder_operands,
};
use super::cases::{into_cases, merge_complementary_phis};
use super::conditions::{
    invert_both_sides, invert_other_side, join_compares, join_compares_across, xor_of_compares,
};
use super::demanded_bits::simplify_bits;
use super::float_classes::invert_class_test;
use super::prelude::*;

pub fn visit(c: &mut Combiner, value: Value) -> Option<Value> {
    rules!(c, value;
        reorder_operands, operate_before_shuffle, merge_complementary_phis, simplify_bits,
        recognize_xor, factor_out, multiply_out, join_selects, join_shifts, invert_compare,
        invert_both_sides, invert_class_test, sink_not, constant_through_constant, mask_one_side,
        mask_narrow_arithmetic, mask_to_narrow_type, mask_shifted_sign, change_float_sign, into_cases, de_morgan,
        absorb_complement, recognize_rotate, recognize_masked_rotate, join_compares,
        join_compares_across, xor_of_compares, logic_before_cast, mask_by_boolean, mask_by_inverted_boolean,
        mask_by_sign, move_constant_outwards, invert_other_side, group_single_uses,
        logic_before_offset)
}

/// `(x | y) & ~(x & y)` → `x ^ y`, and other ways to spell it
fn recognize_xor(c: &mut Combiner, value: Value) -> Option<Value> {
    let [x, y] = find!(c, value, (and (or x y) (not (and x y)))).or_else(
        || find!(c, value, (either (or (and x (not y)) (and (not x) y)) (xor (and x y) (or x y)))),
    )?;
    c.new_pair(Xor, x, y)
}

/// `!(x < y)` → `x >= y`
fn invert_compare(c: &mut Combiner, not: Value) -> Option<Value> {
    let [compare] =
        find!(c, not, (not x)).filter(|&[x]| c.has_one_use(x) || c.can_invert_users(x, not))?;
    let inverse = match c.op(compare)? {
        Op::ICmp(predicate) => Op::ICmp(predicate.inverse()),
        Op::FCmp(predicate) => Op::FCmp(predicate.inverse()),
        _ => return None,
    };
    c.set_op(compare, inverse);
    c.invert_users(compare, Value::VACANT);
    Some(not)
}

/// `~(~x & y)` → `x | ~y`, and any complement that is free
fn sink_not(c: &mut Combiner, not: Value) -> Option<Value> {
    let [inner] = find!(c, not, (not x))?;
    if let Some([x, y]) = find!(c, inner, (once (either (and (not x) y) (or (not x) y)))) {
        let other = c.emit_named(Xor, y, -1, c.suffixed(y, ".not"));
        return c.new_pair(if c.is_binary(inner, And) { Or } else { And }, x, other);
    }
    if let Some(([x], [addend])) = find_ints!(c, inner, (add x [c])) {
        return c.new_pair(Sub, addend.not(), x);
    }
    c.inverted(inner, c.has_one_use(inner))
}

/// `(x ^ c1) & c2` → `(x & c2) ^ (c1 & c2)`, and the like
fn constant_through_constant(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, inner, outer) = c.as_binary(value)?;
    let (inner_op, x, first) = c.as_binary(inner).filter(|_| c.has_one_use(inner))?;
    let (first, second) = (c.int_or_splat(first)?, c.int_or_splat(outer)?);
    let (op, inner_op, early, late) = match (inner_op, op) {
        (Xor, And) => (And, Xor, second.clone(), first.and(&second)),
        (Or, And) => (And, Or, second.and(&first.not()), first.and(&second)),
        (Xor, Or) if !first.is_all_ones() => (Or, Xor, second.clone(), first.and(&second.not())),
        (Or, Xor) => (And, Xor, first.not(), first.xor(&second)),
        (Add, Xor) if second.is_signed_min() => return c.new_pair(Add, x, first.add(&second)),
        _ => return None,
    };
    let moved = c.emit(op, x, early);
    if moved.as_inst().is_some() && c.is_binary(value, op) {
        c.take_name(moved, inner);
    }
    c.new_pair(inner_op, moved, late)
}

/// `(zext x + c1) & c2` → `zext ((x + c1) & c2)`, and `sext x & c` → `zext x & c`, for narrow masks
fn mask_narrow_arithmetic(c: &mut Combiner, and: Value) -> Option<Value> {
    let ([inner], [mask]) = find_ints!(c, and, (and (once x) [c]))?;
    let (op, extended, constant) =
        c.as_binary(inner).filter(|found| matches!(found.0, Add | Mul | Xor | Or))?;
    let [x] = find!(c, extended, (zext x)).filter(|&[x]| mask.active_bits() <= c.width(x))?;
    let narrow = c.int_or_splat(constant)?.trunc(c.width(x));
    let result = c.emit(op, x, narrow);
    let masked = c.emit(And, result, mask.trunc(c.width(x)));
    c.new_cast(ZExt, masked, and)
}

/// `~x & ~y` → `~(x | y)`
fn de_morgan(c: &mut Combiner, value: Value) -> Option<Value> {
    let [x, y] = find!(c, value, (either (and (once (not x)) (once (not y))) (or (once (not x)) (once (not y)))))?;
    if [x, y].into_iter().any(|side| c.invertible(side, c.has_one_use(side)).is_some()) {
        return None;
    }
    let dual = c.emit_named(
        if c.is_binary(value, And) { Or } else { And },
        x,
        y,
        c.suffixed(value, ".demorgan"),
    );
    c.new_pair(Xor, dual, -1)
}

/// `x & (x ^ y)` → `x & ~y`, `x | (x ^ y)` → `x | y`, and `(x & y) | (x ^ y)` → `x | y`
fn absorb_complement(c: &mut Combiner, value: Value) -> Option<Value> {
    if let Some([x, y]) = find!(c, value, (either (or x (xor x y)) (or (and x y) (xor x y)))) {
        return c.new_pair(Or, x, y);
    }
    if let Some([y, x]) = find!(c, value, (either (and (or (not y) x) y) (or (and (not y) x) y))) {
        return c.new_pair(c.as_binary(value)?.0, x, y);
    }
    if let Some([y, x]) = find!(c, value, (xor (once (or y x)) y)) {
        let not = c.emit(Xor, y, -1);
        return c.new_pair(And, x, not);
    }
    if let Some([y, x]) =
        find!(c, value, (xor (once (and y x)) y)).filter(|found| !found[0].is_constant())
    {
        let not = c.emit(Xor, x, -1);
        return c.new_pair(And, not, y);
    }
    let [x, y] = find!(c, value, (and x (once (xor x y))))?;
    let not = c.emit(Xor, y, -1);
    c.new_pair(And, x, not)
}

/// `(x << n) | (y >>u (width - n))` → `fshl(x, y, n)`
fn recognize_rotate(c: &mut Combiner, or: Value) -> Option<Value> {
    let [x, left, y, right] = find!(c, or, (or (once (shl x l)) (once (lshr y r))))?;
    let bits = c.width(or);
    let completes =
        |amount: Value, rest: Value| match c.int_or_splat(amount).zip(c.int_or_splat(rest)) {
            Some((a, b)) => a.limited(bits.into()) + b.limited(bits.into()) == bits.into(),
            None => {
                find_ints!(c, rest, (once (sub [w] {amount})))
                    .is_some_and(|(_, [total])| total.to_u32() == Some(bits))
                    && c.facts().known_bits(amount).max().limited(bits.into()) < bits.into()
            }
        };
    let (intrinsic, amount) = if completes(left, right) {
        (Intrinsic::FSHL, left)
    } else {
        completes(right, left).then_some((Intrinsic::FSHR, right))?
    };
    Some(c.new_call(intrinsic, &[c.ty(or)], &[x, y, amount], Flags::empty()))
}

/// `zext x & zext y` → `zext (x & y)`, also where one side is a constant that fits
fn logic_before_cast(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, a, b) = c.as_binary(value)?;
    let (cast, x) = c.as_cast(a).filter(|found| matches!(found.0, ZExt | SExt))?;
    let (y, name) = match c.as_cast(b) {
        Some((same, y))
            if same == cast && c.ty(x) == c.ty(y) && (c.has_one_use(a) || c.has_one_use(b)) =>
        {
            (y, c.suffixed(value, ""))
        }
        _ => {
            (c.has_one_use(a).then(|| c.narrowed_constant(b, c.ty(x), cast))??, Default::default())
        }
    };
    let flags = if b.is_constant() { Flags::empty() } else { c.flags(value) };
    let narrow = c.emit_named((op, flags), x, y, name);
    c.new_cast(cast, narrow, value)
}

/// `sext p & x` → `p ? x : 0`, and `sext p | x` → `p ? -1 : x`
fn mask_by_boolean(c: &mut Combiner, value: Value) -> Option<Value> {
    if let Some([p, x]) =
        find!(c, value, (and (once (zext p)) x)).filter(|found| c.is_bool(found[0]))
    {
        let low = c.emit(And, x, 1);
        return c.new_select(p, low, 0);
    }
    let [p, x] = find!(c, value, (either (and (sext p) x) (or (once (sext p)) x)))
        .filter(|found| c.is_bool(found[0]))?;
    if c.is_binary(value, And) { c.new_select(p, x, 0) } else { c.new_select(p, -1, x) }
}

/// `(x | c) | y` → `(x | y) | c`, and the same for `^`
fn move_constant_outwards(c: &mut Combiner, value: Value) -> Option<Value> {
    let [inner, x, constant, y] = find!(c, value, (either (or (as i (once (or x (imm c)))) y) (xor (as i (once (xor x (imm c)))) y)))?;
    let op = c.as_binary(value).filter(|_| !y.is_constant())?.0;
    let flags = c.flags(value) & c.flags(inner);
    let variables = c.emit((op, flags), x, y);
    if op == Or {
        c.take_name(variables, inner);
    }
    c.new_pair((op, flags), variables, constant)
}

/// `~sext p & x` → `p ? 0 : x`
fn mask_by_inverted_boolean(c: &mut Combiner, and: Value) -> Option<Value> {
    let [p, x] = find!(c, and, (and (not (sext p)) x)).filter(|found| c.is_bool(found[0]))?;
    c.new_select(p, 0, x)
}

/// `(x << (n & 31)) | (x >>u (-n & 31))` → `fshl(x, x, n)`, and the same to the right
fn recognize_masked_rotate(c: &mut Combiner, or: Value) -> Option<Value> {
    let ([x, left, right], masks) =
        find_ints!(c, or, (or (once (shl x (and l [a]))) (once (lshr x (and r [b])))))?;
    let bits = c.width(or);
    (bits.is_power_of_two() && masks.iter().all(|mask| mask.to_u32() == Some(bits - 1)))
        .then_some(())?;
    let (intrinsic, amount) = match is!(c, right, (neg { left })) {
        true => (Intrinsic::FSHL, left),
        false => is!(c, left, (neg { right })).then_some((Intrinsic::FSHR, right))?,
    };
    Some(c.new_call(intrinsic, &[c.ty(or)], &[x, x, amount], Flags::empty()))
}

/// `(x ^ y) & c` → `x ^ (y & c)`, if the mask keeps all of `x`
fn mask_one_side(c: &mut Combiner, and: Value) -> Option<Value> {
    let ([inner], [mask]) = find_ints!(c, and, (and (once x) [c]))?;
    let (op, x, y) =
        c.as_binary(inner).filter(|found| matches!(found.0, Or | Xor) && !found.2.is_constant())?;
    let other = if c.facts().is_masked_zero(x, &mask.not()) {
        y
    } else {
        c.facts().is_masked_zero(y, &mask.not()).then_some(x)?
    };
    let masked = c.emit_named(And, other, mask, c.suffixed(other, ".masked"));
    if other == y { c.new_pair(op, x, masked) } else { c.new_pair(op, masked, y) }
}

/// `(x >>s n) & (-1 >>u n)` → `x >>u n`
fn mask_shifted_sign(c: &mut Combiner, and: Value) -> Option<Value> {
    let ([x], [amount, mask]) = find_ints!(c, and, (and (ashr x [n]) [c]))?;
    (mask.is_mask() && amount.to_u32() == Some(mask.leading_zeros()))
        .then(|| c.new_pair(LShr, x, amount))?
}

/// `bitcast x & ~sign` → `bitcast fabs(x)`, and the same for flipping and for setting the sign
fn change_float_sign(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, bits, mask) = c.as_binary(value)?;
    let [mut x] = find!(c, bits, (bitcast x)).filter(|&[x]| {
        c.is_float_like(c.ty(x)) && c.width(x) == c.width(bits) && c.may_treat_bits_as_float(x)
    })?;
    c.every_int(mask, if op == And { &ApInt::is_signed_max } else { &ApInt::is_signed_min })
        .then_some(())?;
    if op != Xor {
        x = c.call(Intrinsic::FABS, &[x], Flags::empty());
    }
    if op != And {
        x = c.fneg(x, Flags::empty());
    }
    c.new_cast(BitCast, x, value)
}

/// `(x >>s 31) & y` → `x < 0 ? y : 0`
fn mask_by_sign(c: &mut Combiner, and: Value) -> Option<Value> {
    let ([x, y], _) = find_ints!(c, and, (and (once (ashr x [n])) y))
        .filter(|found| found.1[0].to_u32() == Some(c.width(and) - 1))?;
    let is_negative = c.emit_named(Slt, x, 0, "isneg");
    c.new_select(is_negative, y, 0)
}

/// `(x ^ y) ^ z` → `(y ^ z) ^ x`, if only `x` has other uses
fn group_single_uses(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, a, b) =
        c.as_binary(value).filter(|found| c.has_one_use(found.1) && c.has_one_use(found.2))?;
    let (inner, z) =
        if c.is_binary(a, op) { (a, b) } else { c.is_binary(b, op).then_some((b, a))? };
    let (x, y) =
        Some(c.pair(inner)).filter(|&(x, y)| ![x, y, z].iter().any(|it| it.is_constant()))?;
    let (shared, single) =
        if c.has_one_use(x) { (!c.has_one_use(y)).then_some((y, x))? } else { (x, y) };
    let flags = c.flags(value) & c.flags(inner);
    let singles = c.emit((op, flags), single, z);
    c.new_pair((op, flags), singles, shared)
}

/// `(x + 16) | 3` → `(x | 3) + 16`, if the two touch different bits
fn logic_before_offset(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, sum, constant) = c.as_binary(value)?;
    let (([x], [addend]), constant) =
        (find_ints!(c, sum, (once (add x [c])))?, c.int_or_splat(constant)?);
    let touched = if op == And { constant.not() } else { constant.clone() };
    let early =
        (touched.active_bits() <= addend.trailing_zeros()).then(|| c.emit(op, x, constant))?;
    c.new_pair((Add, c.flags(sum)), early, addend)
}

/// `(zext x + y) & mask` → `zext (x + trunc y)`, if the mask is as wide as `x`
fn mask_to_narrow_type(c: &mut Combiner, and: Value) -> Option<Value> {
    let ([inner], [mask]) = find_ints!(c, and, (and (once x) [c]))?;
    let (op, a, b) =
        c.as_binary(inner).filter(|found| matches!(found.0, Add | Sub | Mul | Or | Xor))?;
    [(a, b), (b, a)].into_iter().find_map(|(extended, y)| {
        let [x] = find!(c, extended, (once (zext x)))
            .filter(|&[x]| mask == ApInt::low_bits_set(mask.bits(), c.width(x)))?;
        let y = c.cast(Trunc, y, c.ty(x), c.suffixed(y, ".tr"));
        let (x, y) = if extended == a { (x, y) } else { (y, x) };
        let narrow = c.emit_named(op, x, y, c.suffixed(inner, ".narrow"));
        c.new_cast(ZExt, narrow, and)
    })
}
