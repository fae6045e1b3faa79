//! Integer arithmetic, comparisons and choices.

use wavepass_ir::{ApInt, BinOp, Flags, IntPredicate};

use crate::scalar::Taint;
use crate::stop::Stopping;
use crate::{Scalar, Stop};

pub fn binary(op: BinOp, flags: Flags, a: &Scalar, b: &Scalar) -> Stopping<Scalar> {
    let (x, y) = (&a.bits, &b.bits);
    type Checked = fn(&ApInt, &ApInt) -> (ApInt, bool);
    let wraps = |unsigned: Checked, signed: Checked| {
        let overflows = |(_, overflow): (ApInt, bool)| overflow;
        flags.contains(Flags::NUW) && overflows(unsigned(x, y))
            || flags.contains(Flags::NSW) && overflows(signed(x, y))
    };
    let (bits, is_broken) = match op {
        BinOp::Add => (x.add(y), wraps(ApInt::uadd_overflow, ApInt::sadd_overflow)),
        BinOp::Sub => (x.sub(y), wraps(ApInt::usub_overflow, ApInt::ssub_overflow)),
        BinOp::Mul => (x.mul(y), wraps(ApInt::umul_overflow, ApInt::smul_overflow)),
        BinOp::And | BinOp::Or | BinOp::Xor => {
            return Ok(
                logic(op, a, b).poisoned_if(flags.contains(Flags::DISJOINT) && x.intersects(y))
            );
        }
        BinOp::Shl | BinOp::LShr | BinOp::AShr => return Ok(shift(op, flags, a, b)),
        _ => divide(op, flags, a, b)?,
    };
    Ok(Scalar::derived(bits, &[a, b]).poisoned_if(is_broken))
}

fn divide(op: BinOp, flags: Flags, a: &Scalar, b: &Scalar) -> Stopping<(ApInt, bool)> {
    let (x, y, is_signed) = (&a.bits, &b.bits, matches!(op, BinOp::SDiv | BinOp::SRem));
    if b.is_poison() || y.is_zero() {
        Stop::unless_defined("a division by", b)?;
        return Err(Stop::undefined("a division by zero"));
    } else if is_signed && y.is_all_ones() && (x.is_signed_min() || a.is_poison()) {
        return Err(Stop::undefined("a division of the least integer by -1"));
    }
    let remainder = || if is_signed { x.srem(y) } else { x.urem(y) };
    Ok(match op {
        BinOp::SRem | BinOp::URem => (remainder(), false),
        _ => (
            if is_signed { x.sdiv(y) } else { x.udiv(y) },
            flags.contains(Flags::EXACT) && !remainder().is_zero(),
        ),
    })
}

pub fn logic(op: BinOp, a: &Scalar, b: &Scalar) -> Scalar {
    let (x, y) = (&a.bits, &b.bits);
    let bits = match op {
        BinOp::And => x.and(y),
        BinOp::Or => x.or(y),
        _ => x.xor(y),
    };
    let result = Scalar::tainted(bits, &[a, b]);
    if a.undef.is_none() && b.undef.is_none() {
        return result;
    }
    let (p, q) = (a.undef_mask(), b.undef_mask());
    let unsettled = match op {
        BinOp::And => x.or(&p).and(&y.or(&q)),
        BinOp::Or => x.or(y).not(),
        _ => ApInt::all_ones(a.width()),
    };
    result.with_undef(p.or(&q).and(&unsettled))
}

fn shift(op: BinOp, flags: Flags, a: &Scalar, b: &Scalar) -> Scalar {
    let Some(amount) = b.bits.to_u32().filter(|&it| it < a.width()) else {
        return Scalar::tainted(a.bits.clone(), &[a, b]).poisoned_if(true);
    };
    let moved = a.rearranged(|bits| match op {
        BinOp::Shl => bits.shl(amount),
        BinOp::LShr => bits.lshr(amount),
        _ => bits.ashr(amount),
    });
    let (x, result) = (&a.bits, &moved.bits);
    let is_broken = flags.contains(Flags::NUW) && result.lshr(amount) != *x
        || flags.contains(Flags::NSW) && result.ashr(amount) != *x
        || flags.contains(Flags::EXACT) && result.shl(amount) != *x;
    chosen_by(moved, b).poisoned_if(is_broken)
}

/// `value`, which `selector` has picked from among others.
#[inline]
pub fn chosen_by(mut value: Scalar, selector: &Scalar) -> Scalar {
    if selector.is_poison() && !value.is_poison() {
        value = Scalar { origin: selector.origin, ..value.poisoned_if(true) };
    }
    value.taint |= selector.taint & Taint::OPEN;
    value.loosened_if(selector.undef.is_some())
}

pub fn compare(predicate: IntPredicate, flags: Flags, a: &Scalar, b: &Scalar) -> Scalar {
    let holds = predicate.holds(&a.bits, &b.bits);
    let result = match is_settled(predicate, a, b) {
        true => Scalar::tainted(ApInt::from_bool(holds), &[a, b]),
        false => Scalar::tainted(ApInt::zero(1), &[a, b]).with_undef(ApInt::one(1)),
    };
    result.poisoned_if(
        flags.contains(Flags::SAMESIGN) && a.bits.is_negative() != b.bits.is_negative(),
    )
}

/// Whether the answer is the same whatever the `undef` bits are.
#[inline]
fn is_settled(predicate: IntPredicate, a: &Scalar, b: &Scalar) -> bool {
    if a.undef.is_none() && b.undef.is_none() {
        return true;
    } else if predicate.is_equality() {
        return !a.bits.xor(&b.bits).is_subset_of(&a.undef_mask().or(&b.undef_mask()));
    }
    let extremes = |value: &Scalar| {
        let sign = if predicate.is_signed() {
            ApInt::signed_min(value.width())
        } else {
            ApInt::zero(value.width())
        };
        let mask = value.undef_mask();
        [mask.and(&sign), mask.and(&sign.not())].map(|ones| value.bits.or(&ones))
    };
    let ([least_a, most_a], [least_b, most_b]) = (extremes(a), extremes(b));
    predicate.holds(&least_a, &most_b) == predicate.holds(&most_a, &least_b)
}

/// Gives `undef` bits and poison a value, which could have been any.
pub fn freeze(value: &Scalar) -> Scalar {
    match value.is_defined() {
        true => value.clone(),
        false if value.is_poison() => Scalar::int(value.width(), 0).loosened_if(true),
        false => Scalar::from(value.bits.clone()).loosened_if(true),
    }
}

/// `count` bits of `high:low`, from `start` on.
pub fn funnel(high: &Scalar, low: &Scalar, start: u32) -> Scalar {
    let take = |high: &ApInt, low: &ApInt| high.concat(low).extract_bits(low.bits(), start);
    Scalar::tainted(take(&high.bits, &low.bits), &[high, low])
        .with_undef(take(&high.undef_mask(), &low.undef_mask()))
}

/// An operation without flags, by the name of its intrinsic.
pub fn by_name(name: &str) -> Option<fn(&ApInt, &ApInt) -> ApInt> {
    Some(match name {
        "add" => ApInt::add,
        "sub" => ApInt::sub,
        "mul" => ApInt::mul,
        "and" => ApInt::and,
        "or" => ApInt::or,
        "xor" => ApInt::xor,
        "smax" | "max" => ApInt::smax,
        "smin" | "min" => ApInt::smin,
        "umax" => ApInt::umax,
        "umin" => ApInt::umin,
        "sadd.sat" => ApInt::sadd_saturating,
        "uadd.sat" => ApInt::uadd_saturating,
        "ssub.sat" => ApInt::ssub_saturating,
        "usub.sat" | "usub_sat" => ApInt::usub_saturating,
        "nand" => |x, y| x.and(y).not(),
        "uinc_wrap" => |x, y| if x.uge(y) { ApInt::zero(x.bits()) } else { x.add_i64(1) },
        "udec_wrap" => |x, y| if x.is_zero() || x.ugt(y) { y.clone() } else { x.add_i64(-1) },
        "usub_cond" => |x, y| if x.uge(y) { x.sub(y) } else { x.clone() },
        "umulh" => |x, y| high_half(x, y, ApInt::zext),
        "smulh" => |x, y| high_half(x, y, ApInt::sext),
        _ => return None,
    })
}

fn high_half(x: &ApInt, y: &ApInt, extend: fn(&ApInt, u32) -> ApInt) -> ApInt {
    let width = x.bits();
    extend(x, 2 * width).mul(&extend(y, 2 * width)).extract_bits(width, width)
}

/// The 64-bit product of the low 24 bits of each.
pub fn product_of_24_bits(a: &Scalar, b: &Scalar, is_signed: bool) -> ApInt {
    let extend = if is_signed { ApInt::sext } else { ApInt::zext };
    let [x, y] = [a, b].map(|it| extend(&it.bits.zext_or_trunc(24), 64));
    x.mul(&y)
}

/// How far apart two numbers are.
pub fn distance(x: &ApInt, y: &ApInt, is_signed: bool) -> ApInt {
    let is_less = if is_signed { x.slt(y) } else { x.ult(y) };
    if is_less { y.sub(x) } else { x.sub(y) }
}
