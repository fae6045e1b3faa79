//! Casts of constants that depend on the width of pointers or on byte order.

use wavepass_ir::{ApFloat, ApInt, BinOp, CastOp, Flags, Module, Op, Type, Value, Values};

use crate::pattern::{Inspect, find};
use crate::tracking::strip_constant_offsets;

pub fn fold_cast(m: &mut Module, op: CastOp, value: Value, to: Type) -> Option<Value> {
    let folded = match op {
        CastOp::PtrToInt | CastOp::PtrToAddr => {
            address_of(m, value).and_then(|address| fold_int_cast(m, address, to, false))
        }
        CastOp::IntToPtr => find!(m, value, ptrtoint(p) => p)
            .filter(|&p| m.ty(p) == to && m.width(value) >= m.width(p)),
        CastOp::BitCast => regroup_lanes(m, value, to),
        _ => None,
    };
    folded.or_else(|| m.fold_op(Op::Cast(op), Flags::empty(), to, &[value]))
}

/// Truncates or extends a constant, as its width needs.
pub fn fold_int_cast(m: &mut Module, value: Value, to: Type, signed: bool) -> Option<Value> {
    match m.width(value).cmp(&m.scalar_bits(to)) {
        std::cmp::Ordering::Equal => Some(value),
        std::cmp::Ordering::Greater => fold_cast(m, CastOp::Trunc, value, to),
        std::cmp::Ordering::Less => {
            fold_cast(m, if signed { CastOp::SExt } else { CastOp::ZExt }, value, to)
        }
    }
}

/// The integer behind a pointer that was made from one, or from `null` and offsets.
fn address_of(m: &mut Module, pointer: Value) -> Option<Value> {
    if let Some(int) = find!(m, pointer, inttoptr(int) => int) {
        return fold_int_cast(m, int, m.int_ptr_type(m.ty(pointer)), false);
    }
    if let Some((base, back)) = find!(m, pointer, gep(source, base, neg(back))
        if source == Type::I8 && m.ty(back) == m.index_type(m.ty(base)) => (base, back))
    {
        let start = m.const_cast(CastOp::PtrToInt, base, m.ty(back));
        return m.fold_op(Op::Binary(BinOp::Sub), Flags::empty(), m.ty(back), &[start, back]);
    }
    let (base, offset) = strip_constant_offsets(m, pointer, Flags::empty());
    (m.is_null(base) && m.ty(base) == m.ty(pointer) && m.is_ptr(m.ty(base)))
        .then(|| m.const_ap_int(offset))
}

/// The bits of a scalar number.
pub(super) fn number_bits(m: &Module, value: Value) -> Option<ApInt> {
    let float_bits = |float: ApFloat| ApInt::from_u128(float.kind().bits(), float.to_bits());
    m.as_int(value).cloned().or_else(|| m.as_float(value).map(float_bits))
}

/// The scalar number of type `ty` that has these bits.
pub(super) fn number_from_bits(m: &mut Module, ty: Type, bits: ApInt) -> Value {
    match m.float_kind(ty) {
        Some(kind) => m.const_float(ty, ApFloat::from_bits(kind, bits.low_u128())),
        None => m.const_int(ty, bits),
    }
}

/// A `bitcast` that changes the number of lanes.
fn regroup_lanes(m: &mut Module, value: Value, to: Type) -> Option<Value> {
    let from = m.ty(value);
    let is_plain = |ty| (m.is_int_like(ty) || m.is_float_like(ty)) && !m.is_scalable(ty);
    if !is_plain(from)
        || !is_plain(to)
        || m.fixed_lanes(from) == m.fixed_lanes(to)
        || m.is_undef_or_poison(value)
    {
        return None;
    }
    let (narrow, wide, lane_type) = (m.scalar_bits(from), m.scalar_bits(to), m.scalar_type(to));
    let mut lanes =
        if m.is_vector(from) { m.const_elements(value)? } else { Values::from_slice(&[value]) };
    let big_endian = m.data_layout.is_big_endian();
    if big_endian {
        lanes.reverse();
    }
    let mut result = Values::new();
    for start in (0..u64::from(m.fixed_lanes(to).unwrap_or(1))).map(|index| index * u64::from(wide))
    {
        let (first, skipped) =
            ((start / u64::from(narrow)) as usize, (start % u64::from(narrow)) as u32);
        let sources = &lanes[first..][..(skipped + wide).div_ceil(narrow) as usize];
        if let &[source] = sources
            && m.is_undef_or_poison(source)
        {
            result.push(m.undef(lane_type));
            continue;
        }
        let part = |&lane: &Value| {
            if m.is_undef_or_poison(lane) {
                Some(ApInt::zero(narrow))
            } else {
                number_bits(m, lane)
            }
        };
        let joined = sources[1..]
            .iter()
            .try_fold(part(&sources[0])?, |low, lane| Some(part(lane)?.concat(&low)))?;
        result.push(number_from_bits(m, lane_type, joined.extract_bits(wide, skipped)));
    }
    if big_endian {
        result.reverse();
    }
    Some(if m.is_vector(to) { m.const_aggregate(to, &result) } else { result[0] })
}
