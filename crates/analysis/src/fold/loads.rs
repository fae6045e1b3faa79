//! Loads from the initializers of constant variables.

use wavepass_ir::{ApInt, CastOp, Constant, Flags, Module, Type, Value};

use super::casts::{number_bits, number_from_bits};
use super::fold_cast;
use crate::pattern::{Inspect, find};
use crate::tracking::{strip_constant_offsets, underlying_object};

/// The widest load that is put together from bytes.
const MAX_REINTERPRETED_BYTES: u64 = 32;

/// What a load of type `ty` from `pointer` yields. The pointer itself need not be a constant.
pub fn fold_load(m: &mut Module, pointer: Value, ty: Type) -> Option<Value> {
    let variable =
        underlying_object(m, pointer).as_variable().filter(|&variable| m[variable].constant)?;
    let contents = m.definitive_initializer(variable)?;
    let (mut base, mut offset) = strip_constant_offsets(m, pointer, Flags::empty());
    // The walk ends, since the one to the variable did.
    while let Some(inner) =
        find!(m, base, call(LAUNDER_INVARIANT_GROUP | STRIP_INVARIANT_GROUP, inner) => inner)
    {
        let (start, step) = strip_constant_offsets(m, inner, Flags::empty());
        (base, offset) = (start, offset.add(&step.sext_or_trunc(offset.bits())));
    }
    let exact = offset
        .to_i64()
        .filter(|_| base == variable)
        .and_then(|offset| fold_load_at(m, contents, ty, offset));
    exact.or_else(|| fold_uniform_load(m, contents, ty))
}

/// What a load of type `ty` yields at `offset` bytes into memory that holds `contents`.
pub fn fold_load_at(m: &mut Module, contents: Value, ty: Type, offset: i64) -> Option<Value> {
    if let Some(part) =
        u64::try_from(offset).ok().and_then(|offset| part_at(m, contents, ty, offset))
    {
        return Some(part);
    }
    let (size, scalable) = (m.alloc_size(m.ty(contents)), m.is_scalable(m.ty(contents)));
    if !scalable && u64::try_from(offset).is_ok_and(|offset| offset >= size) {
        return Some(m.poison(ty));
    }
    fold_uniform_load(m, contents, ty).or_else(|| reinterpret(m, contents, ty, offset))
}

/// What a load yields wherever it reads, if all bytes of `contents` are alike.
pub fn fold_uniform_load(m: &mut Module, contents: Value, ty: Type) -> Option<Value> {
    let stored = m.ty(contents);
    match m.constant(contents)? {
        Constant::Poison => Some(m.poison(ty)),
        Constant::Undef => Some(m.undef(ty)),
        _ if m.size_in_bits(stored) != m.store_size(stored).wrapping_mul(8) => None,
        _ if m.is_null(contents) && ty != Type::X86_AMX => Some(m.null(ty)),
        _ => (m.is_all_ones(contents) && (m.is_int_like(ty) || m.is_float_like(ty)))
            .then(|| m.all_ones(ty)),
    }
}

/// The index of the element of `ty` that `offset` falls in, and where that element starts.
fn element_at(m: &Module, ty: Type, offset: u64) -> Option<(u64, u64)> {
    if m.as_struct(ty).is_some() {
        let layout = m.struct_layout(ty);
        return layout.field_at(offset).map(|field| (field as u64, layout.offsets[field]));
    }
    let element = m.element_type(ty, 0)?;
    let stride = if m.is_vector(ty) {
        Some(m.size_in_bits(element)).filter(|bits| bits % 8 == 0)? / 8
    } else {
        m.alloc_size(element)
    };
    offset.checked_div(stride).map(|index| (index, index * stride))
}

/// The part of `contents` that starts at `offset` and is as large as `ty`, cast to it.
fn part_at(m: &mut Module, mut contents: Value, ty: Type, mut offset: u64) -> Option<Value> {
    loop {
        let stored = m.ty(contents);
        if offset == 0 {
            if stored == ty {
                return Some(contents);
            }
            if m.size_in_bits(stored) < m.size_in_bits(ty) {
                return None;
            }
            if let Some(value) =
                fold_uniform_load(m, contents, ty).or_else(|| recast(m, contents, ty))
            {
                return Some(value);
            }
        }
        let (index, start) = element_at(m, stored, offset)?;
        (contents, offset) = (m.const_element(contents, index)?, offset - start);
    }
}

fn is_non_integral(m: &Module, ty: Type) -> bool {
    m.address_space(m.scalar_type(ty)).is_some_and(|space| m.data_layout.is_non_integral(space))
}

fn recast(m: &mut Module, value: Value, to: Type) -> Option<Value> {
    let from = m.ty(value);
    let op = match (m.is_ptr(from), m.is_ptr(to)) {
        (false, true) => CastOp::IntToPtr,
        (true, false) => CastOp::PtrToInt,
        _ => CastOp::BitCast,
    };
    let fits = m.size_in_bits(from) == m.size_in_bits(to)
        && is_non_integral(m, from) == is_non_integral(m, to);
    (fits && m.is_valid_cast(op, from, to)).then(|| fold_cast(m, op, value, to))?
}

/// A load that does not line up with the parts of `contents`.
fn reinterpret(m: &mut Module, contents: Value, ty: Type, offset: i64) -> Option<Value> {
    let size = (m.is_single_value(ty) && !m.is_scalable(ty) && !m.is_scalable(m.ty(contents)))
        .then(|| m.store_size(ty))?;
    if !(1..=MAX_REINTERPRETED_BYTES).contains(&size) {
        return None;
    }
    if offset <= -(size as i64) {
        return Some(m.poison(ty));
    }
    let byte = |at: i64| {
        u64::try_from(offset.saturating_add(at)).map_or(Some(0), |at| byte_at(m, contents, at))
    };
    let mut bytes: Vec<u8> = (0..size as i64).map(byte).collect::<Option<_>>()?;
    if m.data_layout.is_big_endian() {
        bytes.reverse();
    }
    let bits =
        ApInt::from_le_bytes(size as u32 * 8, &bytes).zext_or_trunc(m.size_in_bits(ty) as u32);
    if bits.is_zero() {
        return Some(m.null(ty));
    }
    if m.is_int(ty) || m.is_float(ty) {
        return Some(number_from_bits(m, ty, bits));
    }
    let int = m.const_ap_int(bits);
    if !m.is_ptr_like(ty) {
        return m.is_vector(ty).then(|| fold_cast(m, CastOp::BitCast, int, ty))?;
    }
    let address = fold_cast(m, CastOp::BitCast, int, m.int_ptr_type(ty))?;
    (!is_non_integral(m, ty)).then(|| m.const_cast(CastOp::IntToPtr, address, ty))
}

/// Padding, undefined bytes and those past the end read as zero.
fn byte_at(m: &mut Module, mut contents: Value, mut offset: u64) -> Option<u8> {
    loop {
        let size = m.store_size(m.ty(contents));
        if offset >= size || m.is_null(contents) || m.is_undef_or_poison(contents) {
            return Some(0);
        }
        if let Some(bits) = number_bits(m, contents) {
            let index = if m.data_layout.is_big_endian() { size - 1 - offset } else { offset };
            return (bits.bits() % 8 == 0).then(|| bits.lshr(index as u32 * 8).low_u64() as u8);
        }
        if let Some(address) = find!(m, contents, inttoptr(address) => address) {
            contents = (m.width(address) == m.width(contents)).then_some(address)?;
            continue;
        }
        let (index, start) = element_at(m, m.ty(contents), offset)?;
        (contents, offset) = (m.const_element(contents, index)?, offset - start);
    }
}
