//! `and`, `or` and `xor`.

use super::conditions;
use crate::simplify::algebra;
use crate::simplify::prelude::*;

pub static AND: Rules = rules! {
    algebra::of_poison,
    and_trivially,
    and_absorbing,
    and_of_disjoint,
    conditions::logic_with_equality,
    and_with_mask,
    conditions::logic_of_compares,
    algebra::reassociate,
    algebra::distribute,
    absorbed_logic,
    algebra::over_select,
    algebra::over_phi,
    mask_picks_field,
    conditions::implied_logic,
    algebra::of_equal_operands,
};

pub static OR: Rules = rules! {
    algebra::of_poison,
    or_trivially,
    or_of_complements,
    or_of_rotated_ones,
    or_absorbing,
    or_as_not,
    conditions::logic_of_compares,
    conditions::logic_with_equality,
    algebra::reassociate,
    algebra::distribute,
    absorbed_logic,
    algebra::over_select,
    algebra::over_phi,
    rejoin_sum,
    conditions::implied_logic,
    algebra::of_equal_operands,
};

pub static XOR: Rules = rules! {
    algebra::of_poison,
    xor_trivially,
    xor_of_complements,
    xor_of_logic,
    algebra::reassociate,
    algebra::of_equal_operands,
    flip_masked_difference,
};

impl Simplifier<'_> {
    /// Whether each bit of one constant is the opposite of that bit of the other.
    fn are_complements(&mut self, a: Value, b: Value) -> bool {
        self.ones(a).and_then(|ones| self.m.fold_binary(Xor, a, ones)) == Some(b)
    }
}

/// `x & 0` and `x & undef` → `0`, and `x & x` and `x & -1` → `x`
#[rule]
fn and_trivially(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        binary(_, x, constant(y)) if s.is_free(y) || s.is_zero(y) => s.zero(x),
        and(x, x | -1) => Some(x),
    }
}

/// `(x | y) & x` and `(x | ~y) & (x | y)` → `x`, and `-x & x` → `x` for a power of two
#[rule]
fn and_absorbing(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        and(or(x, _), x) | and(or(x, not(y)), or(x, y)) => Some(x),
        and(neg(x), x) if s.facts().is_power_of_two(x, true) => Some(x),
    }
}

/// `~x & x` → `0`, and the same for other values that share no bit
#[rule]
fn and_of_disjoint(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        and(not(x), x) | and(xor(either @ or(x, y), x), xor(either, y)) => s.zero(x),
        and(add(x, -1), x) if s.facts().is_power_of_two(x, true) => s.zero(x),
        and(add(shl(x, int(low)), -1), shl(x, int(high)))
            if high.uge(&low) && s.facts().is_power_of_two(x, true) =>
        {
            s.zero(x)
        }
        and(xor(x, int(a)), xor(x, int(b))) if a == b.not() => s.zero(x),
        and(binary(Add, x, constant(a)), sub(constant(b), x)) if s.are_complements(a, b) => {
            s.zero(x)
        }
    }
}

/// `(x << n) & mask` → `x << n`, if the mask keeps all that is left; `(2^k - 1) & 2^n` → `0`
#[rule]
fn and_with_mask(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        and(add(x, -1), int(bit))
            if bit.is_power_of_two()
                && s.facts().is_power_of_two(x, false)
                && bit.active_bits() >= s.facts().known_bits(x).active_bits() =>
        {
            s.zero(x)
        }
        and(shifted @ shl(_, int(amount)), int(mask))
            if mask.not().lshr(amount.to_u32()?).is_zero() =>
        {
            Some(shifted)
        }
        and(shifted @ lshr(_, int(amount)), int(mask))
            if mask.not().shl(amount.to_u32()?).is_zero() =>
        {
            Some(shifted)
        }
    }
}

/// `p & (p && q)` → `p && q`
#[rule]
fn absorbed_logic(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        commuted(op, p, inner @ logical(op, p, _)) => Some(inner),
    }
}

/// `((x << n) | y) & mask` → `y` or `x << n`, if the mask keeps just that field
#[rule]
fn mask_picks_field(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        and(or(high @ nuw(shl(x, int(amount))), low), int(mask)) if s.trusts_flags() => {
            let field =
                |value| ApInt::low_bits_set(mask.bits(), s.facts().known_bits(value).active_bits());
            let (amount, low_bits) = (amount.to_u32()?, field(low));
            let high_bits = (low_bits.active_bits() <= amount).then(|| field(x).shl(amount))?;
            let picks =
                |kept: &ApInt, lost: &ApInt| kept.is_subset_of(&mask) && !lost.intersects(&mask);
            if picks(&low_bits, &high_bits) {
                Some(low)
            } else {
                picks(&high_bits, &low_bits).then_some(high)
            }
        }
    }
}

/// `x | -1` and `x | undef` → `-1`, and `x | x` and `x | 0` → `x`
#[rule]
fn or_trivially(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        binary(_, x, constant(y)) if s.is_free(y) || s.is_ones(y) => s.ones(x),
        or(x, x | 0) => Some(x),
    }
}

/// `x | ~x` → `-1`, and the same for other values that cover all bits
#[rule]
fn or_of_complements(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        or(x, not(x | and(x, _))) | or(not(xor(x, y)), or(x, y)) | or(or(not(x), y), xor(x, y)) => {
            s.ones(x)
        }
        or(xor(x, int(a)), xor(x, int(b))) if a == b.not() => s.ones(x),
        or(binary(Add, x, constant(a)), sub(constant(b), x)) if s.are_complements(a, b) => {
            s.ones(x)
        }
    }
}

/// `(-1 << n) | (-1 >> (c - n))` → `-1`, with `c` at most the width
#[rule]
fn or_of_rotated_ones(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        or(shl(-1, n), lshr(-1, sub(int(total), n)))
        | or(shl(-1, sub(int(total), n)), lshr(-1, n))
            if total.to_u32()? <= total.bits() =>
        {
            s.ones(n)
        }
    }
}

/// `a | b` → `a`, if `a` has every bit that `b` has
#[rule]
fn or_absorbing(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        or(a, and(a, _)) | or(a @ or(x, y), xor(x, y)) | or(a @ xor(x, y), and(x, not(y))) => {
            Some(a)
        }
        or(a @ not(and(x, y)), xor(x, y)) | or(a @ not(xor(x, y)), and(x, y)) => Some(a),
        or(a @ xor(not(x), y), and(x, y)) => Some(a),
        or(a @ call(FSHL, x, _, n), shl(x, n)) | or(a @ call(FSHR, _, x, n), lshr(x, n)) => Some(a),
    }
}

/// `(~x & y) | ~(x | y)` → `~x`
#[rule]
fn or_as_not(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        or(and(not @ not(x), y), not(or(x, y))) | or(land(not @ not(x), y), not(lor(x, y))) => {
            Some(not)
        }
    }
}

/// `((x + n) & ~low) | (x & low)` → `x + n`, if `n` has no low bits
#[rule]
fn rejoin_sum(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        or(and(sum @ add(x, n), int(high)), and(x, int(low)))
            if low.is_mask() && high == low.not() && s.facts().is_masked_zero(n, &low) =>
        {
            Some(sum)
        }
    }
}

/// `x ^ 0` → `x`, `x ^ x` → `0`, and `x ^ undef` → `undef`
#[rule]
fn xor_trivially(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        xor(_, y @ UNDEF) if s.is_free(y) => Some(y),
        xor(x, 0) => Some(x),
        xor(x, x) => s.zero(x),
    }
}

/// `~x ^ x` and `(x + c) ^ (~c - x)` → `-1`
#[rule]
fn xor_of_complements(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        xor(not(x), x) => s.ones(x),
        xor(binary(Add, x, constant(a)), sub(constant(b), x)) if s.are_complements(a, b) => {
            s.ones(x)
        }
    }
}

/// `(~x & y) ^ (x | y)` → `x`, and `(~x | y) ^ (x & y)` → `~x`
#[rule]
fn xor_of_logic(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        xor(and(not(x), y), or(x, y)) => Some(x),
        xor(or(not @ not(x), y), and(x, y)) => Some(not),
    }
}

/// `(mask -nuw x) ^ mask` → `x`
#[rule]
fn flip_masked_difference(s: &mut Simplifier, logic: &Operation) -> Option<Value> {
    match logic {
        xor(nuw(sub(mask, x)), imm(mask)) if s.every_int(mask, &ApInt::is_mask) => Some(x),
    }
}
