//! Rules for `add` and `sub`.

use super::binary::{
    factor_out, factor_out_shift, infer_no_wrap, join_selects, join_shifts, multiply_out,
    narrow_arithmetic, operate_before_shuffle, reorder_operands,
};
use super::cases::{into_cases, into_phi, into_select, merge_complementary_phis};
use super::prelude::*;

pub fn visit_add(c: &mut Combiner, add: Value) -> Option<Value> {
    rules!(c, add; reorder_operands, operate_before_shuffle, merge_complementary_phis, factor_out, multiply_out, join_selects, factor_out_shift, into_cases, add_to_difference, add_to_boolean, add_to_complement, add_after_or, add_sign_bit, add_across_extension, join_shifts, add_booleans, double, add_negation, add_cancelling_differences, add_twice, move_constant_outwards, join_digits, add_disjoint, add_logic, subtract_shifted, low_mask_by_complement,
        narrow_arithmetic, infer_no_wrap)
}

/// `(c1 - x) + c2` → `(c1 + c2) - x`, and `(x - y) + -1` → `~y + x`
fn add_to_difference(c: &mut Combiner, add: Value) -> Option<Value> {
    if let Some([x, y]) =
        find!(c, add, (add (once (sub x y)) ones)).filter(|found| !found[0].is_constant())
    {
        let not = c.emit(Xor, y, -1);
        return c.new_pair(Add, not, x);
    }
    let [a, x, b] = find!(c, add, (add (sub (imm a) x) (imm b)))?;
    let total = c.fold(Add, a, b)?;
    c.new_pair(Sub, total, x)
}

/// `zext p + c` → `p ? c + 1 : c`
fn add_to_boolean(c: &mut Combiner, add: Value) -> Option<Value> {
    let [extended, p, base] =
        find!(c, add, (add (as e (ext p)) (imm c))).filter(|found| c.is_bool(found[1]))?;
    let changed = c.emit(Add, base, if is!(c, extended, (zext _)) { 1 } else { -1 });
    c.new_select(p, changed, base)
}

/// `~x + c` → `(c - 1) - x`
fn add_to_complement(c: &mut Combiner, add: Value) -> Option<Value> {
    let ([x], [addend]) = find_ints!(c, add, (add (not x) [c]))?;
    let flags = if addend.is_signed_min() { Flags::empty() } else { c.flags(add) & Flags::NSW };
    c.new_pair((Sub, flags), addend.add_i64(-1), x)
}

/// `(x | c1) + c2` → `x + (c1 + c2)` if disjoint, and `(x | c) + -c` → `(x | c) ^ c`
fn add_after_or(c: &mut Combiner, add: Value) -> Option<Value> {
    let ([or, x], [bits, addend]) = find_ints!(c, add, (add (as o (or x [a])) [b]))?;
    if !c.has_flags(or, Flags::DISJOINT) {
        return (bits == addend.neg()).then(|| c.new_pair(Xor, or, bits))?;
    }
    let (total, overflows) = bits.sadd_overflow(&addend);
    c.new_pair((Add, c.flags(add) - if overflows { Flags::NSW } else { Flags::empty() }), x, total)
}

/// `x + sign` → `x ^ sign`, and `(x ^ sign) + c` → `x + (c ^ sign)`
fn add_sign_bit(c: &mut Combiner, add: Value) -> Option<Value> {
    let ([x], [addend]) = find_ints!(c, add, (add x [c]))?;
    if addend.is_signed_min() {
        return c.new_pair(if c.flags(add).is_empty() { Xor } else { Or }, x, addend);
    }
    let ([x], [flipped]) = find_ints!(c, x, (xor x [c]))?;
    if flipped.is_signed_min() {
        return c.new_pair(Add, x, flipped.xor(&addend));
    }
    (flipped.is_mask() && c.facts().is_masked_zero(x, &flipped.not()))
        .then(|| c.new_pair(Sub, flipped.add(&addend), x))?
}

/// `sext (x +nsw c1) + c2` → `sext x + (c1 + c2)`, and the same unsigned
fn add_across_extension(c: &mut Combiner, add: Value) -> Option<Value> {
    let ([extended, sum, x], [inner, outer]) =
        find_ints!(c, add, (add (as e (once (ext (as s (sum x [a]))))) [b]))?;
    let exact = |flag| c.flags(sum).intersects(flag | Flags::DISJOINT);
    let (cast, inner) = match is!(c, extended, (either (sext _) (nneg _))) && exact(Flags::NSW) {
        true => (SExt, inner.sext(outer.bits())),
        false => (is!(c, extended, (zext _)) && exact(Flags::NUW))
            .then(|| (ZExt, inner.zext(outer.bits())))?,
    };
    let wide = c.cast(cast, x, c.ty(add), "");
    c.new_pair(Add, wide, inner.add(&outer))
}

/// `p + q` → `p ^ q`, on one bit
fn add_booleans(c: &mut Combiner, value: Value) -> Option<Value> {
    let (p, q) = c.pair(value);
    c.is_bool(value).then(|| c.new_pair(Xor, p, q))?
}

/// `x + x` → `x << 1`
fn double(c: &mut Combiner, add: Value) -> Option<Value> {
    let [x] = find!(c, add, (add x x))?;
    c.new_pair((Shl, c.flags(add)), x, 1)
}

/// `x + -y` → `x - y`
fn add_negation(c: &mut Combiner, add: Value) -> Option<Value> {
    let [negation, y, x] = find!(c, add, (add (as n (neg y)) x))?;
    if let Some([z]) = find!(c, x, (neg z)) {
        let sum = c.emit(Add, y, z);
        return c.new_pair(Sub, 0, sum);
    }
    c.new_pair((Sub, c.flags(add) & c.flags(negation) & Flags::NSW), x, y)
}

/// `(x - y) + (z - x)` → `z - y`, and `(x + 1) + ~y` → `x - y`
fn add_cancelling_differences(c: &mut Combiner, add: Value) -> Option<Value> {
    if let Some([x, y]) = find!(c, add, (either (add (add x 1) (not y)) (add (add x (not y)) 1))) {
        return c.new_pair(Sub, x, y);
    }
    let [_, y, z] = find!(c, add, (add (sub x y) (sub z x)))?;
    let (a, b) = c.pair(add);
    c.new_pair((Sub, c.flags(a) & c.flags(b) & (c.flags(add) | Flags::NUW)), z, y)
}

/// `(c - x) + y` → `(y - x) + c`
fn move_constant_outwards(c: &mut Combiner, add: Value) -> Option<Value> {
    let [constant, x, y] = find!(c, add, (add (once (sub (imm c) x)) y))?;
    let difference = c.emit_named(Sub, y, x, "reass.sub");
    c.new_pair(Add, difference, constant)
}

/// `x + y` → `x | y`, if they share no bits
fn add_disjoint(c: &mut Combiner, add: Value) -> Option<Value> {
    let (a, b) = c.pair(add);
    c.facts().have_no_common_bits(a, b).then(|| c.new_pair((Or, Flags::DISJOINT), a, b))?
}

pub fn visit_sub(c: &mut Combiner, sub: Value) -> Option<Value> {
    rules!(c, sub; operate_before_shuffle, subtract_negation, factor_out_shift, subtract_from_constant_sum, add_the_negation).or_else(|| {
        if is!(c, sub, (neg _)) {
            return rules!(c, sub; narrow_arithmetic, infer_no_wrap);
        }
        rules!(c, sub; factor_out, join_selects, add_booleans, subtract_from_ones, subtract_from_sum, gather_subtrahends, join_subtrahends,
            cancel_shared_term, subtract_cases, subtract_from_mask, subtract_logic, subtract_addresses, subtract_extreme, narrow_arithmetic, infer_no_wrap)
    })
}

/// `x - -y` → `x + y`, and `x - c` → `x + -c`
fn subtract_negation(c: &mut Combiner, sub: Value) -> Option<Value> {
    let (x, negation) = c.pair(sub);
    let (y, is_exact) = match find!(c, negation, (neg y)) {
        Some([y]) => (y, c.has_flags(negation, Flags::NSW)),
        None => (
            c.is_immediate(negation).then(|| c.emit(Sub, 0, negation))?,
            !c.has_undefined_lane(negation) && c.every_int(negation, &|n| !n.is_signed_min()),
        ),
    };
    c.new_pair((Add, if is_exact { c.flags(sub) & Flags::NSW } else { Flags::empty() }), x, y)
}

/// `c1 - (x + c2)` → `(c1 - c2) - x`
fn subtract_from_constant_sum(c: &mut Combiner, sub: Value) -> Option<Value> {
    let ([sum, x], [a, b]) = find_ints!(c, sub, (sub [a] (as s (add x [b]))))?;
    let (difference, overflows) = a.ssub_overflow(&b);
    c.new_pair(
        (Sub, (c.flags(sub) & c.flags(sum)) - if overflows { Flags::NSW } else { Flags::empty() }),
        difference,
        x,
    )
}

/// `x - y` → `-y + x`, if negating `y` is free
fn add_the_negation(c: &mut Combiner, sub: Value) -> Option<Value> {
    let (x, y) = c.pair(sub);
    let is_plain = c.is_zero(x);
    let is_part_of_abs = is_plain
        && c.users(sub)
            .any(|user| is!(c, user, (either (select _ {y} {sub}) (select _ {sub} {y}))));
    let negation = (!is_part_of_abs)
        .then(|| c.negated(y, is_plain, is_plain && c.has_flags(sub, Flags::NSW)))??;
    c.new_pair(Add, negation, x)
}

/// `-1 - x` → `~x`
fn subtract_from_ones(c: &mut Combiner, sub: Value) -> Option<Value> {
    let [x] = find!(c, sub, (sub ones x))?;
    c.new_pair(Xor, x, -1)
}

/// `(x + -1) - y` → `~y + x`
fn subtract_from_sum(c: &mut Combiner, sub: Value) -> Option<Value> {
    let [x, y] = find!(c, sub, (sub (once (add x ones)) y))?;
    let not = c.emit(Xor, y, -1);
    c.new_pair(Add, not, x)
}

/// `(x - y) - z` → `x - (y + z)`
fn join_subtrahends(c: &mut Combiner, sub: Value) -> Option<Value> {
    let [inner, x, y, z] = find!(c, sub, (sub (as i (once (sub x y))) z))?;
    let flags = Some(c.flags(sub) & c.flags(inner))
        .filter(|flags| flags.contains(Flags::NUW))
        .unwrap_or_default();
    let sum = c.emit((Add, flags), y, z);
    c.new_pair((Sub, flags), x, sum)
}

/// `(x + z) - (y + z)` → `x - y`, and `(x + c1) - (y + c2)` → `(x - y) + (c1 - c2)`
fn cancel_shared_term(c: &mut Combiner, sub: Value) -> Option<Value> {
    let (a, b) = c.pair(sub);
    if let Some([x, _, y]) = find!(c, sub, (sub (sum x z) (sum y z))) {
        let exact =
            |sum| if c.has_flags(sum, Flags::DISJOINT) { Flags::all() } else { c.flags(sum) };
        return c.new_pair((Sub, c.flags(sub) & exact(b) & (exact(a) | Flags::NUW)), x, y);
    }
    let ([x, y], [first, second]) =
        find_ints!(c, sub, (sub (once (add x [a])) (once (add y [b]))))?;
    let difference = c.emit(Sub, x, y);
    c.new_pair(Add, difference, first.sub(&second))
}

/// `c - (p ? a : b)` → `p ? c - a : c - b`, and the same for a phi
fn subtract_cases(c: &mut Combiner, sub: Value) -> Option<Value> {
    let [_, cases] = find!(c, sub, (sub (imm c) x))?;
    into_select(c, sub, cases, false).or_else(|| into_phi(c, sub, cases))
}

/// `mask - x` → `x ^ mask`, if nothing is borrowed
fn subtract_from_mask(c: &mut Combiner, sub: Value) -> Option<Value> {
    let ([x], [mask]) = find_ints!(c, sub, (sub [c] x))?;
    (mask.is_mask() && c.facts().without_branches().is_masked_zero(x, &mask.not()))
        .then(|| c.new_pair(Xor, x, mask))?
}

/// `(x | y) - (x & y)` → `x ^ y`, and `x - (x & y)` → `x & ~y`
fn subtract_logic(c: &mut Combiner, sub: Value) -> Option<Value> {
    if let Some([x, y]) = find!(c, sub, (sub (or x y) (and x y))) {
        return c.new_pair(Xor, x, y);
    }
    let [x, _, y] = find!(c, sub, (sub x (as a (and x y))))
        .filter(|found| c.has_one_use(found[1]) || found[2].is_constant())?;
    let not = c.emit_named(Xor, y, -1, c.suffixed(y, ".not"));
    c.new_pair(And, x, not)
}

/// `(x + y) + y` → `x + (y << 1)`
fn add_twice(c: &mut Combiner, add: Value) -> Option<Value> {
    let [x, y] = find!(c, add, (add (once (add x y)) y))?;
    let doubled = c.emit_named(Shl, y, 1, "reass.add");
    c.new_pair(Add, x, doubled)
}

/// `x % c1 + (x / c1 % c2) * c1` → `x % (c1 * c2)`
fn join_digits(c: &mut Combiner, add: Value) -> Option<Value> {
    // Each operation, with a shift or a mask read as the power of two that it stands for.
    let step = |value: Value| {
        let (op, x, by) = c.as_binary(value)?;
        let by = c.int_or_splat(by)?;
        let power = || Some(ApInt::one(by.bits()).shl(by.to_u32()?));
        match op {
            Shl => Some((Mul, x, power()?)),
            LShr => Some((UDiv, x, power()?)),
            And => by.is_mask().then(|| (URem, x, by.add_i64(1))),
            _ => Some((op, x, by)),
        }
    };
    let (a, b) = c.pair(add);
    let (remainder, x, modulus) = [(a, b), (b, a)].into_iter().find_map(|(low, high)| {
        let (remainder, x, base) = step(low).filter(|found| matches!(found.0, URem | SRem))?;
        let (_, digit, _) = step(high).filter(|found| found.0 == Mul && found.2 == base)?;
        let (_, quotient, count) = step(digit).filter(|found| found.0 == remainder)?;
        let (modulus, overflows) =
            wavepass_analysis::fold::evaluate_checked(Mul, remainder == SRem, &base, &count);
        (!overflows && step(quotient)? == (if remainder == SRem { SDiv } else { UDiv }, x, base))
            .then_some((remainder, x, modulus))
    })?;
    Some(c.emit_named(remainder, x, modulus, if remainder == SRem { "srem" } else { "urem" }))
}

/// `(x ^ y) + (x & y)` → `x | y`, and `(x | y) + (x & y)` → `x + y`
fn add_logic(c: &mut Combiner, add: Value) -> Option<Value> {
    let [other, x, y] = find!(c, add, (add (as o (either (xor x y) (or x y))) (and x y)))?;
    if c.is_binary(other, Xor) {
        c.new_pair(Or, x, y)
    } else {
        c.new_pair((Add, c.flags(add)), x, y)
    }
}

/// `x * -(2^n) + y` → `y - (x << n)`
fn subtract_shifted(c: &mut Combiner, add: Value) -> Option<Value> {
    let ([x, y], [factor]) = find_ints!(c, add, (add (once (mul x [c])) y))
        .filter(|found| found.1[0].is_negated_power_of_two())?;
    let shifted = c.emit(Shl, x, i64::from(factor.trailing_zeros()));
    c.new_pair(Sub, y, shifted)
}

/// `((x - y) + z) - w` → `(x + z) - (y + w)`
fn gather_subtrahends(c: &mut Combiner, sub: Value) -> Option<Value> {
    let [x, y, z, w] = find!(c, sub, (sub (once (add (once (sub x y)) z)) w))?;
    let (plus, minus) = (c.emit(Add, x, z), c.emit(Add, y, w));
    c.new_pair(Sub, plus, minus)
}

/// `ptrtoint (gep p, i) - ptrtoint p` → `i * size`
fn subtract_addresses(c: &mut Combiner, sub: Value) -> Option<Value> {
    let [gep, base] = find!(c, sub, (sub (ptrtoint p) (ptrtoint q)))?;
    c.as_indexing(gep).filter(|found| found.1 == base && c.ty(found.2) == c.ty(sub))?;
    c.byte_offset(gep)
}

/// `x - umin(x, y)` and `umax(x, y) - y` → `usub.sat(x, y)`
fn subtract_extreme(c: &mut Combiner, sub: Value) -> Option<Value> {
    let [x, y] = find!(c, sub, (either (sub x (once (umin x y))) (sub (once (umax x y)) y)))?;
    Some(c.call(Intrinsic::USUB_SAT, &[x, y], Flags::empty()))
}

/// `(1 << n) - 1` → `~(-1 << n)`
fn low_mask_by_complement(c: &mut Combiner, add: Value) -> Option<Value> {
    let [amount] = find!(c, add, (add (once (shl 1 n)) ones))?;
    let high = c.emit_named((Shl, c.flags(add) | Flags::NSW), -1, amount, "notmask");
    c.new_pair(Xor, high, -1)
}
