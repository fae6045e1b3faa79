//! Shifts.

use crate::simplify::algebra;
use crate::simplify::prelude::*;

pub static RULES: Rules = rules! {
    algebra::of_poison,
    shift_trivially,
    shift_too_far,
    algebra::over_select,
    algebra::over_phi,
    shift_by_known_amount,
    shift_by_itself,
    shift_undef,
    shift_back,
    shift_with_no_room,
    shift_only_signs,
};

/// `0 << n` → `0`, and `x << 0` and `x << sext p` → `x`
#[rule]
fn shift_trivially(s: &mut Simplifier, shift: &Operation) -> Option<Value> {
    match shift {
        binary(_, x @ 0, _) => s.zero(x),
        binary(_, x, 0 | sext(boolean(_))) => Some(x),
    }
}

/// `x << c` → `poison`, if no lane of `c` is below the width
#[rule]
fn shift_too_far(s: &mut Simplifier, shift: &Operation) -> Option<Value> {
    match shift {
        binary(_, x, constant(amount)) => {
            let bits = u64::from(s.width(x));
            let is_too_far =
                |lane| s.is_free(lane) || is!(s, lane, int(count) if count.limited(bits) == bits);
            (s.is_free(amount) || s.every_lane(amount, &is_too_far)).then(|| s.poison(x))?
        }
    }
}

/// `x << n` → `x` or `poison`, by the bits of `n` that are known
#[rule]
fn shift_by_known_amount(s: &mut Simplifier, shift: &Operation) -> Option<Value> {
    match shift {
        binary(_, x, amount) => {
            let (amount, bits) = (s.facts().known_bits(amount), s.width(x));
            if amount.min().limited(bits.into()) == bits.into() {
                return s.poison(x);
            }
            if amount.trailing_zeros() >= bits.next_power_of_two().ilog2() {
                return Some(x);
            }
            let before = shift.flags.contains(Flags::NSW).then(|| s.facts().known_bits(x))?;
            (before.sign()? != before.binary(Shl, Flags::empty(), &amount).sign()?)
                .then(|| s.poison(x))?
        }
    }
}

/// `x >> x` → `0`
#[rule]
fn shift_by_itself(s: &mut Simplifier, shift: &Operation) -> Option<Value> {
    match shift {
        shr(x, x) => s.zero(x),
    }
}

/// `undef << n` → `0`, or `undef` if the shift has a flag
#[rule]
fn shift_undef(s: &mut Simplifier, shift: &Operation) -> Option<Value> {
    match shift {
        binary(_, x @ UNDEF, _) if s.is_free(x) => {
            if shift.flags.is_empty() {
                s.zero(x)
            } else {
                Some(x)
            }
        }
    }
}

/// `(x >>exact n) << n` → `x`, and the same for other shifts that lost nothing
#[rule]
fn shift_back(s: &mut Simplifier, shift: &Operation) -> Option<Value> {
    match shift {
        ashr(-1, amount) | ashr(shl(-1, amount), amount) => s.ones(amount),
        shl(exact(shr(x, amount)), amount)
        | lshr(nuw(shl(x, amount)), amount)
        | ashr(nsw(shl(x, amount)), amount)
            if s.trusts_flags() =>
        {
            Some(x)
        }
        lshr(or(nuw(shl(x, int(amount))), low), int(amount))
            if s.trusts_flags()
                && s.facts().known_bits(low).active_bits() <= amount.to_u32()? =>
        {
            Some(x)
        }
    }
}

/// A shift that may lose no bit, where any amount but zero would, or any value but zero
#[rule]
fn shift_with_no_room(s: &mut Simplifier, shift: &Operation) -> Option<Value> {
    match shift {
        nuw(shl(imm(x), _)) if s.every_int(x, &ApInt::is_negative) => Some(x),
        nuw(nsw(shl(x, int(amount)))) if amount.to_u32()? == amount.bits() - 1 => s.zero(x),
        exact(shr(x, _)) if s.facts().known_bits(x).one.bit(0) => Some(x),
    }
}

/// `x >>s n` → `x`, if it is `0` or `-1`
#[rule]
fn shift_only_signs(s: &mut Simplifier, shift: &Operation) -> Option<Value> {
    match shift {
        ashr(x, _) if s.facts().sign_bits(x) == s.width(x) => Some(x),
    }
}
