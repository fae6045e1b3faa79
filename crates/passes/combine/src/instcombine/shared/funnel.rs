//! Recognises a funnel shift in the `or` of two shifts.

use crate::instcombine::prelude::*;

/// The intrinsic and the arguments that compute the same as `value`, an `or`.
pub fn as_funnel_shift(c: &mut Combiner, value: Value) -> Option<(Intrinsic, [Value; 3])> {
    let Some((x, up, y, down)) =
        find!(c, value, or(once(shl(x, up)), once(lshr(y, down))) => (x, up, y, down))
    else {
        return swapped_fields(c, value);
    };
    [(Intrinsic::FSHL, up, down), (Intrinsic::FSHR, down, up)]
        .into_iter()
        .find_map(|(intrinsic, n, rest)| Some((intrinsic, [x, y, amount(c, n, rest, x == y)?])))
}

/// The amount of a funnel shift that moves one half by `n`, if `rest` is what that leaves of the width.
fn amount(c: &mut Combiner, n: Value, rest: Value, is_rotation: bool) -> Option<Value> {
    let bits = c.width(n);
    if c.every_int_below(n, bits) && c.every_int_below(rest, bits) {
        let is_width = |total: &ApInt| total.to_u32() == Some(bits);
        if let Some((first, second)) = c.int_allowing_poison(n).zip(c.int_allowing_poison(rest)) {
            return is_width(&first.add(&second)).then(|| c.int(n, first));
        }
        let total = c.fold(Add, n, rest)?;
        return c.every_int(total, &is_width).then(|| c.undefined_like(n, rest));
    }
    if is!(c, rest, once(sub(WIDTH, &n))) {
        return (c.facts().known_bits(n).max().limited(bits.into()) < bits.into()).then_some(n);
    }
    (is_rotation && bits.is_power_of_two()).then_some(())?;
    let masked =
        |value: Value| find!(c, value, and(x, int(mask)) if mask.to_u32() == Some(bits - 1) => x);
    let negated = |value: Value| find!(c, masked(value)?, neg(x) => x);
    let narrow = |value: Value| find!(c, value, zext(x) => x);
    if let Some(x) = negated(rest) {
        return (x == n || masked(n) == Some(x))
            .then_some(x)
            .or_else(|| (masked(narrow(x)?)? == masked(narrow(n)?)?).then_some(n));
    }
    (negated(narrow(rest)?)? == masked(narrow(n)?)?).then_some(n)
}

/// `high ++ low` is a rotation of `low ++ high`, if that is at hand.
fn swapped_fields(c: &mut Combiner, value: Value) -> Option<(Intrinsic, [Value; 3])> {
    let bits = c.width(value);
    let (high, low, n, up) = find!(c, value, or(once(shl(high @ zext(x), n @ int(up))), low @ zext(y))
        if (c.width(y)..=bits - c.width(x)).contains(&up.to_u32()?) => (high, low, n, up.to_u32()?))?;
    let (here, is_reverse) = (
        value.as_inst()?,
        |user| is!(c, user, or(shl(&low, int(rest)), &high) if rest.to_u32() == Some(bits - up)),
    );
    let other = c
        .inst_users(high)
        .find(|&user| is_reverse(user) && c.dominators.dominates_inst(c, user, here))?;
    Some((Intrinsic::FSHL, [other.into(), other.into(), n]))
}
