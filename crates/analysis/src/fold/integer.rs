//! Integer intrinsics on scalar constants.

use wavepass_ir::{ApInt, BinOp, Intrinsic, Module, Type, Value};

use crate::pattern::MinMax;
use crate::tracking::checked_operation;

/// The result of `add`, `sub` or `mul`, and whether it overflowed.
pub fn evaluate_checked(op: BinOp, signed: bool, a: &ApInt, b: &ApInt) -> (ApInt, bool) {
    match (op, signed) {
        (BinOp::Add, false) => a.uadd_overflow(b),
        (BinOp::Add, true) => a.sadd_overflow(b),
        (BinOp::Sub, false) => a.usub_overflow(b),
        (BinOp::Sub, true) => a.ssub_overflow(b),
        (_, false) => a.umul_overflow(b),
        (_, true) => a.smul_overflow(b),
    }
}

pub(super) fn fold(
    m: &mut Module,
    intrinsic: Intrinsic,
    ty: Type,
    args: &[Value],
) -> Option<Value> {
    use Intrinsic as I;
    // An undefined argument is `None`.
    let read = |&arg: &Value| {
        if m.is_undef_or_poison(arg) { Some(None) } else { m.as_int(arg).cloned().map(Some) }
    };
    let ints: Vec<Option<ApInt>> = args.iter().map(read).collect::<Option<_>>()?;
    if let Some((op, signed)) = checked_operation(intrinsic) {
        let bits = m.int_bits(m.ty(args[0]))?;
        let (result, overflows) = match &ints[..] {
            [Some(a), Some(b)] => evaluate_checked(op, signed, a, b),
            _ => (ApInt::from_i64(bits, -i64::from(op == BinOp::Add)), false),
        };
        let result = m.const_ap_int(result);
        return Some(m.const_aggregate(ty, &[result, Value::bool(overflows)]));
    }
    let bits = m.int_bits(ty)?;
    let count = |n: u32| ApInt::new(bits, n.into());
    let is_extreme = MinMax::of_intrinsic(intrinsic);
    let result = match (intrinsic, &ints[..]) {
        (I::BSWAP | I::BITREVERSE, [None]) | (I::FSHL | I::FSHR, [None, None, Some(_)]) => {
            return Some(m.undef(ty));
        }
        (
            I::UADD_SAT
            | I::SADD_SAT
            | I::USUB_SAT
            | I::SSUB_SAT
            | I::UMIN
            | I::UMAX
            | I::SMIN
            | I::SMAX,
            [None, None],
        ) => {
            return Some(m.undef(ty));
        }
        (I::CTLZ | I::CTTZ | I::ABS, [x, Some(flag)])
            if flag.is_one()
                && x.as_ref().is_none_or(|x| {
                    if intrinsic == I::ABS { x.is_signed_min() } else { x.is_zero() }
                }) =>
        {
            return Some(m.poison(ty));
        }
        (I::FSHL | I::FSHR, [high, low, amount]) => {
            let amount =
                amount.as_ref().map_or(0, |amount| amount.urem(&count(bits)).low_u64() as u32);
            if amount == 0 {
                return Some(args[usize::from(intrinsic == I::FSHR)]);
            }
            let left = if intrinsic == I::FSHL { amount } else { bits - amount };
            let [high, low] = [high, low].map(|half| half.clone().unwrap_or(count(0)));
            high.shl(left).or(&low.lshr(bits - left))
        }
        (I::BSWAP, [Some(x)]) => x.swap_bytes(),
        (I::BITREVERSE, [Some(x)]) => x.reverse_bits(),
        (I::CTPOP, [Some(x)]) => count(x.count_ones()),
        (I::CTLZ, [Some(x), _]) => count(x.leading_zeros()),
        (I::CTTZ, [Some(x), _]) => count(x.trailing_zeros()),
        (I::ABS, [Some(x), _]) => x.abs(),
        (I::UADD_SAT, [Some(a), Some(b)]) => a.uadd_saturating(b),
        (I::SADD_SAT, [Some(a), Some(b)]) => a.sadd_saturating(b),
        (I::USUB_SAT, [Some(a), Some(b)]) => a.usub_saturating(b),
        (I::SSUB_SAT, [Some(a), Some(b)]) => a.ssub_saturating(b),
        (I::UCMP, [Some(a), Some(b)]) => ApInt::from_i64(bits, a.cmp_unsigned(b) as i64),
        (I::SCMP, [Some(a), Some(b)]) => ApInt::from_i64(bits, a.cmp_signed(b) as i64),
        (I::SMUL_FIX | I::SMUL_FIX_SAT, [Some(a), Some(b), Some(scale)]) => {
            let product = a.sext(2 * bits).mul(&b.sext(2 * bits)).ashr(scale.to_u32()?);
            let clamped = product
                .smin(&ApInt::signed_max(bits).sext(2 * bits))
                .smax(&ApInt::signed_min(bits).sext(2 * bits));
            if intrinsic == I::SMUL_FIX { product } else { clamped }.trunc(bits)
        }
        (I::UADD_SAT | I::SADD_SAT, _) => ApInt::all_ones(bits),
        (
            I::CTPOP
            | I::CTLZ
            | I::CTTZ
            | I::ABS
            | I::USUB_SAT
            | I::SSUB_SAT
            | I::UCMP
            | I::SCMP
            | I::SMUL_FIX
            | I::SMUL_FIX_SAT,
            _,
        ) => count(0),
        (_, [Some(a), Some(b)]) => is_extreme?.pick(a, b),
        _ => is_extreme?.limit(bits),
    };
    Some(m.const_int(ty, result))
}
