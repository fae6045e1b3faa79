//! Logic that takes some bits from one value and the rest from another.

use crate::instcombine::prelude::*;

/// `((x | y) & c) | (y & ~c)` → `(x & c) | y`, and other fields that are put together again
#[rule]
pub fn join_masked(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        or(and(commuted(op @ (Or | Xor), x, y), int(mask)), and(y, int(rest)))
            if rest == mask.not() =>
        {
            make!(c, binary(op, and(x, mask), y))
        }
        or(and(whole @ or(x, y), int(first)), and(y, int(second)))
            if !first.intersects(&second) && c.facts().is_masked_zero(x, &first.not()) =>
        {
            make!(c, and(whole, first.or(&second)))
        }
        or(and(or(x, int(a)), int(first)), and(or(x, int(b)), int(second)))
            if !first.intersects(&second) && a.is_subset_of(&first) && b.is_subset_of(&second) =>
        {
            make!(c, and(or(x, a.or(&b)).named("bitfield"), first.or(&second)))
        }
    }
}

/// `(sext p & x) | (~sext p & y)` → `p ? x : y`, also through bitcasts
#[rule]
pub fn recognize_select(c: &mut Combiner, value: Value) -> Outcome {
    (!c.is_scalable(c.ty(value))).then_some(())?;
    match value {
        or(a @ and(mask, x), b @ and(other, y)) if c.either_is_sole(a, b) => {
            let (mask, other) = (under_bitcast(c, mask), under_bitcast(c, other));
            let condition = condition_of_masks(c, mask, other)?;
            choose(c, condition, mask, x, |_| y)
        }
        binary(Or, a @ and(mask, x), b @ not(or(other, y))) if c.either_is_sole(a, b) => {
            let mask =
                Some(under_bitcast(c, mask)).filter(|&mask| mask == under_bitcast(c, other))?;
            let condition = condition_of_mask(c, mask)?;
            choose(c, condition, mask, x, |c| emit!(c, not(y)))
        }
    }
}

fn under_bitcast(m: &Module, value: Value) -> Value {
    find!(m, value, once(bitcast(x)) => x).unwrap_or(value)
}

/// A choice in the lanes of `condition`, as a value of the current type.
fn choose(
    c: &mut Combiner,
    condition: Value,
    mask: Value,
    yes: Value,
    no: impl FnOnce(&mut Combiner) -> Value,
) -> Outcome {
    let bits = u32::try_from(c.primitive_bits(c.ty(mask))).ok()?;
    let ty = c
        .fixed_lanes(c.ty(condition))
        .map_or(c.ty(mask), |lanes| c.vector_type(c.int_type(bits / lanes), lanes));
    replace!(c, bitcast(select(condition, bitcast(yes).to(ty), bitcast(no(c)).to(ty))))
}

/// The condition that a mask stands for, if each of its lanes is all ones or all zeros.
fn condition_of_mask(c: &mut Combiner, mask: Value) -> Option<Value> {
    if c.is_bool(mask) {
        return Some(mask);
    }
    let source = c.before_cast(mask, BitCast);
    let is_spread = c.is_int_like(c.ty(mask))
        && c.is_int_like(c.ty(source))
        && c.width(source) <= c.width(mask)
        && c.facts().sign_bits(source) == c.width(source);
    is_spread.then(|| emit!(c, trunc(source).to(c.compare_type(c.ty(source)))))
}

/// The same, if `other` is its complement.
fn condition_of_masks(c: &mut Combiner, mask: Value, other: Value) -> Option<Value> {
    let are_complements = |c: &mut Combiner, a: Value, b: Value| {
        c.ty(a) == c.ty(b)
            && c.is_int_like(c.ty(a))
            && c.fold(Xor, a, b).is_some_and(|both| c.is_all_ones(both))
    };
    if is!(c, other, not(&mask))
        || (mask.is_constant() && other.is_constant() && are_complements(c, mask, other))
    {
        return condition_of_mask(c, mask);
    }
    if let Some(p) = find!(c, mask, sext(boolean(p)) => p) {
        let is_inverse = is!(c, other, sext(not(&p)))
            || is!(c, other, once(not(x)) if is!(c, under_bitcast(c, x), sext(&p)));
        return is_inverse.then_some(p);
    }
    let (p, first) =
        find!(c, mask, xor(sext(boolean(p)), imm(k)) if c.is_vector(c.ty(p)) => (p, k))?;
    let second = find!(c, other, xor(sext(&p), imm(k)) => k)?;
    let flipped = are_complements(c, first, second).then(|| condition_of_mask(c, first))??;
    Some(c.emit(Xor, p, flipped))
}

/// `((x ^ y) & mask) ^ y` → `(x & mask) | (y & ~mask)` for a constant, and `(x & ~m) ^ (y & m)` → `|`
#[rule]
pub fn unfold_merge(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        xor(and(not(mask), _), and(mask, _)) => {
            let ((a, b), is_disjoint) = (c.pair(value), c.facts().is_never_undef(mask));
            make!(c, or(a, b), Flags::DISJOINT.when(is_disjoint))
        }
        xor(y, once(and(differ @ xor(y, x), not(mask)))) => make!(c, xor(and(differ, mask), x)),
        xor(y, once(and(once(xor(y, x)), constant(mask)))) => {
            let mask = c.filled(mask, -1)?;
            make!(c, or(and(x, mask), and(y, not(mask))))
        }
    }
}
