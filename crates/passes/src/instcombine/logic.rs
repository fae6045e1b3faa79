//! Rules for `and`, `or` and `xor`.

use wavepass_analysis::ConstantRange;
use wavepass_analysis::tracking::sign_test;
use wavepass_ir::FloatPredicate;

use super::binary::{
    factor_out, join_selects, multiply_out, operate_before_shuffle, reorder_operands,
};
use super::cases::{into_cases, merge_complementary_phis};
use super::demanded_bits::simplify_bits;
use super::prelude::*;

pub fn visit(c: &mut Combiner, value: Value) -> Option<Value> {
    rules!(c, value; reorder_operands, operate_before_shuffle, merge_complementary_phis, simplify_bits, recognize_xor, factor_out,
        multiply_out, join_selects, invert_compare, sink_not, constant_through_constant, mask_narrow_arithmetic, into_cases,
        de_morgan, absorb_complement, recognize_rotate, recognize_masked_rotate, join_compares, logic_before_cast, mask_by_boolean, mask_by_inverted_boolean, move_constant_outwards)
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
        (Xor, Or) => (Or, Xor, second.clone(), first.and(&second.not())),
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

/// `x > 1 && x < 5` → `x - 2 <u 3`, and other pairs of comparisons that are one
pub fn join_compares(c: &mut Combiner, value: Value) -> Option<Value> {
    let (op, a, b) = c.as_logical(value)?;
    let is_lazy = c.as_select(value).is_some();
    if let Some(((p, x, y), (q, z, w))) = c.as_fcmp(a).zip(c.as_fcmp(b)) {
        let q = if (x, y) == (z, w) { q } else { ((x, y) == (w, z)).then(|| q.swapped())? } as u8;
        let predicate =
            FloatPredicate::from_outcomes(if op == And { p as u8 & q } else { p as u8 | q });
        return Some(c.emit((predicate, c.flags(a) & c.flags(b)), x, y));
    }
    let ((p, x, y), (q, z, w)) = c.as_icmp(a).zip(c.as_icmp(b))?;
    let zero_test = if op == And { Eq } else { Ne };
    if !is_lazy
        && (p, q) == (zero_test, zero_test)
        && c.is_zero(y)
        && y == w
        && c.is_int_like(c.ty(x))
    {
        let either = c.emit(Or, x, z);
        return Some(c.emit(zero_test, either, y));
    }
    if !is_lazy
        && p == q
        && y == w
        && x != z
        && let Some(negative) = c.int_or_splat(y).and_then(|bound| sign_test(p, &bound))
    {
        let signs = c.emit(if negative == (op == And) { And } else { Or }, x, z);
        return Some(c.emit(p, signs, y));
    }
    join_ranges(c, op, a, b)
}

fn join_ranges(c: &mut Combiner, op: BinOp, a: Value, b: Value) -> Option<Value> {
    let region = |test: Value, through_sum: bool| {
        let (predicate, x, bound) = c.as_icmp_with_int(test)?;
        let region = ConstantRange::where_holds(predicate, &bound);
        let sum = find_ints!(c, x, (add x [c])).filter(|_| through_sum);
        Some(sum.map_or((x, region.clone()), |([x], [offset])| (x, region.shifted(&offset.neg()))))
    };
    let through_sums = c.operand(a, 0) != c.operand(b, 0);
    let ((x, first), (_, second)) =
        region(a, through_sums).zip(region(b, through_sums)).filter(|(a, b)| a.0 == b.0)?;
    let joined =
        if op == And { first.exact_intersection(&second) } else { first.exact_union(&second) }?;
    let (predicate, bound, offset) = joined.as_comparison();
    let shifted = if offset.is_zero() { x } else { c.emit(Add, x, offset) };
    Some(c.emit(predicate, shifted, bound))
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
    let narrow = c.emit_named(op, x, y, name);
    c.new_cast(cast, narrow, value)
}

/// `sext p & x` → `p ? x : 0`, and `sext p | x` → `p ? -1 : x`
fn mask_by_boolean(c: &mut Combiner, value: Value) -> Option<Value> {
    let [p, x] = find!(c, value, (either (and (sext p) x) (or (once (sext p)) x)))
        .filter(|found| c.is_bool(found[0]))?;
    if c.is_binary(value, And) { c.new_select(p, x, 0) } else { c.new_select(p, -1, x) }
}

/// `(x | c) | y` → `(x | y) | c`, and `~x ^ y` → `~(x ^ y)`
fn move_constant_outwards(c: &mut Combiner, value: Value) -> Option<Value> {
    let [inner, x, constant, y] = find!(c, value, (either (or (as i (once (or x (imm c)))) y) (xor (as i (once (xor x (imm c)))) y)))?;
    let op = c
        .as_binary(value)
        .filter(|_| !y.is_constant() && (c.is_binary(value, Or) || c.is_ones(constant)))?
        .0;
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
