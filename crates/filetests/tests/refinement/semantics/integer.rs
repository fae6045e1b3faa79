//! Integer operations on one lane. Overflow is found by computing at a width where there is none.

use wavepass_ir::{ApInt, BinOp, CastOp, Flags, IntPredicate, Intrinsic};

use super::{Lane, Stop};

fn extend(value: &ApInt, bits: u32, signed: bool) -> ApInt {
    if signed { value.sext_or_trunc(bits) } else { value.zext_or_trunc(bits) }
}

fn fits(value: &ApInt, bits: u32, signed: bool) -> bool {
    extend(&value.zext_or_trunc(bits), value.bits(), signed) == *value
}

/// The true sum, difference, product or left shift, as a wider signed number.
fn exact(op: BinOp, a: &ApInt, b: &ApInt, signed: bool) -> ApInt {
    let [x, y] = [a, b].map(|value| extend(value, 2 * a.bits() + 1, signed));
    match op {
        BinOp::Add => x.add(&y),
        BinOp::Sub => x.sub(&y),
        BinOp::Mul => x.mul(&y),
        _ => x.shl(b.low_u64() as u32),
    }
}

/// The result, and whether it overflowed.
pub fn wrapping(op: BinOp, a: &ApInt, b: &ApInt, signed: bool) -> (ApInt, bool) {
    let exact = exact(op, a, b, signed);
    (exact.trunc(a.bits()), !fits(&exact, a.bits(), signed))
}

fn saturating(op: BinOp, a: &ApInt, b: &ApInt, signed: bool) -> Lane {
    if op == BinOp::Shl {
        shift_amount(b)?;
    }
    let (exact, bits) = (exact(op, a, b, signed), a.bits());
    Some(match (signed, exact.is_negative()) {
        _ if fits(&exact, bits, signed) => exact.trunc(bits),
        (true, true) => ApInt::signed_min(bits),
        (true, false) => ApInt::signed_max(bits),
        (false, true) => ApInt::zero(bits),
        (false, false) => ApInt::all_ones(bits),
    })
}

fn shift_amount(amount: &ApInt) -> Option<u32> {
    amount.to_u32().filter(|&number| number < amount.bits())
}

/// Whether a division is undefined. Poison may be any value.
pub fn traps(op: BinOp, a: &Lane, b: &Lane) -> bool {
    let may_overflow = |divisor: &ApInt| {
        matches!(op, BinOp::SDiv | BinOp::SRem)
            && divisor.is_all_ones()
            && a.as_ref().is_none_or(ApInt::is_signed_min)
    };
    op.is_int_div_rem() && b.as_ref().is_none_or(|b| b.is_zero() || may_overflow(b))
}

pub fn binary(op: BinOp, flags: Flags, a: &ApInt, b: &ApInt) -> Lane {
    let amount = if op.is_shift() { shift_amount(b)? } else { 0 };
    let result = match op {
        BinOp::Add => a.add(b),
        BinOp::Sub => a.sub(b),
        BinOp::Mul => a.mul(b),
        BinOp::Shl => a.shl(amount),
        BinOp::LShr => a.lshr(amount),
        BinOp::AShr => a.ashr(amount),
        BinOp::UDiv => a.udiv(b),
        BinOp::SDiv => a.sdiv(b),
        BinOp::URem => a.urem(b),
        BinOp::SRem => a.srem(b),
        BinOp::And => a.and(b),
        BinOp::Or => a.or(b),
        BinOp::Xor => a.xor(b),
        _ => unreachable!("{op:?} is not on integers"),
    };
    let undone = || if op.is_shift() { result.shl(amount) } else { result.mul(b) };
    let is_poison = flags.contains(Flags::NUW) && wrapping(op, a, b, false).1
        || flags.contains(Flags::NSW) && wrapping(op, a, b, true).1
        || flags.contains(Flags::EXACT) && undone() != *a
        || flags.contains(Flags::DISJOINT) && a.intersects(b);
    (!is_poison).then_some(result)
}

pub fn compare(predicate: IntPredicate, flags: Flags, a: &ApInt, b: &ApInt) -> Lane {
    use IntPredicate::*;
    let order = if predicate.is_signed() { a.cmp_signed(b) } else { a.cmp_unsigned(b) };
    let holds = match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
    };
    let is_poison = flags.contains(Flags::SAMESIGN) && a.is_negative() != b.is_negative();
    (!is_poison).then(|| ApInt::from_bool(holds))
}

/// `trunc`, `zext` and `sext`.
pub fn resize(op: CastOp, flags: Flags, value: &ApInt, bits: u32) -> Lane {
    let is_poison = flags.contains(Flags::NUW) && !fits(value, bits, false)
        || flags.contains(Flags::NSW) && !fits(value, bits, true)
        || flags.contains(Flags::NNEG) && value.is_negative();
    (!is_poison).then(|| extend(value, bits, op == CastOp::SExt))
}

/// The operation of a `with.overflow` intrinsic, and whether it is signed.
pub fn overflow_test(intrinsic: Intrinsic) -> Option<(BinOp, bool)> {
    Some(match intrinsic {
        Intrinsic::UADD_WITH_OVERFLOW => (BinOp::Add, false),
        Intrinsic::SADD_WITH_OVERFLOW => (BinOp::Add, true),
        Intrinsic::USUB_WITH_OVERFLOW => (BinOp::Sub, false),
        Intrinsic::SSUB_WITH_OVERFLOW => (BinOp::Sub, true),
        Intrinsic::UMUL_WITH_OVERFLOW => (BinOp::Mul, false),
        Intrinsic::SMUL_WITH_OVERFLOW => (BinOp::Mul, true),
        _ => return None,
    })
}

pub fn reduction_step(intrinsic: Intrinsic) -> Option<fn(&ApInt, &ApInt) -> ApInt> {
    Some(match intrinsic {
        Intrinsic::VECTOR_REDUCE_ADD => ApInt::add,
        Intrinsic::VECTOR_REDUCE_MUL => ApInt::mul,
        Intrinsic::VECTOR_REDUCE_AND => ApInt::and,
        Intrinsic::VECTOR_REDUCE_OR => ApInt::or,
        Intrinsic::VECTOR_REDUCE_XOR => ApInt::xor,
        Intrinsic::VECTOR_REDUCE_UMIN => ApInt::umin,
        Intrinsic::VECTOR_REDUCE_UMAX => ApInt::umax,
        Intrinsic::VECTOR_REDUCE_SMIN => ApInt::smin,
        Intrinsic::VECTOR_REDUCE_SMAX => ApInt::smax,
        _ => return None,
    })
}

/// An intrinsic that works lane by lane, and whose result has `bits` bits.
pub fn intrinsic(intrinsic: Intrinsic, operands: &[ApInt], bits: u32) -> Result<Lane, Stop> {
    let count = |number: u32| ApInt::new(bits, number.into());
    let unless = |is_poison: bool, result: ApInt| (!is_poison).then_some(result);
    Ok(match (intrinsic, operands) {
        (Intrinsic::UMIN, [a, b]) => Some(a.umin(b)),
        (Intrinsic::UMAX, [a, b]) => Some(a.umax(b)),
        (Intrinsic::SMIN, [a, b]) => Some(a.smin(b)),
        (Intrinsic::SMAX, [a, b]) => Some(a.smax(b)),
        (Intrinsic::UCMP, [a, b]) => Some(ApInt::from_i64(bits, a.cmp_unsigned(b) as i64)),
        (Intrinsic::SCMP, [a, b]) => Some(ApInt::from_i64(bits, a.cmp_signed(b) as i64)),
        (Intrinsic::UADD_SAT, [a, b]) => saturating(BinOp::Add, a, b, false),
        (Intrinsic::SADD_SAT, [a, b]) => saturating(BinOp::Add, a, b, true),
        (Intrinsic::USUB_SAT, [a, b]) => saturating(BinOp::Sub, a, b, false),
        (Intrinsic::SSUB_SAT, [a, b]) => saturating(BinOp::Sub, a, b, true),
        (Intrinsic::USHL_SAT, [a, b]) => saturating(BinOp::Shl, a, b, false),
        (Intrinsic::SSHL_SAT, [a, b]) => saturating(BinOp::Shl, a, b, true),
        (Intrinsic::ABS, [a, strict]) => unless(strict.is_one() && a.is_signed_min(), a.abs()),
        (Intrinsic::CTPOP, [a]) => Some(count(a.count_ones())),
        (Intrinsic::CTLZ, [a, strict]) => {
            unless(strict.is_one() && a.is_zero(), count(a.leading_zeros()))
        }
        (Intrinsic::CTTZ, [a, strict]) => {
            unless(strict.is_one() && a.is_zero(), count(a.trailing_zeros()))
        }
        (Intrinsic::BSWAP, [a]) => Some(a.swap_bytes()),
        (Intrinsic::BITREVERSE, [a]) => Some(a.reverse_bits()),
        (Intrinsic::FSHL | Intrinsic::FSHR, [high, low, amount]) => {
            let amount = amount.urem(&count(bits)).low_u64() as u32;
            let start = if intrinsic == Intrinsic::FSHL { bits - amount } else { amount };
            Some(high.concat(low).extract_bits(bits, start))
        }
        _ => return Err(Stop::Unknown),
    })
}
