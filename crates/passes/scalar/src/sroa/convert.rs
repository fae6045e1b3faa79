//! Reinterpreting values, and taking them apart by bytes or lanes.

use std::ops::Range;

use wavepass_ir::{
    ApInt, BinOp, Builder, CastOp, Flags, Module, POISON_LANE, Type, TypeData, Value, join_name,
};

/// Whether storing a `from` and loading a `to` can be done by casts.
pub(super) fn can_convert(module: &Module, from: Type, to: Type) -> bool {
    let is_plain = |ty| {
        module.is_single_value(ty)
            && !matches!(module[ty], TypeData::Target(_))
            && !module.is_scalable(ty)
    };
    if from == to {
        return true;
    } else if !is_plain(from)
        || !is_plain(to)
        || module.size_in_bits(from) != module.size_in_bits(to)
    {
        return false;
    }
    let layout = &module.data_layout;
    match (module.address_space(from), module.address_space(to)) {
        (None, None) => true,
        (Some(a), Some(b)) => {
            a == b
                || (!layout.is_non_integral(a)
                    && !layout.is_non_integral(b)
                    && layout.pointer_bits(a) == layout.pointer_bits(b))
        }
        (Some(space), None) => !layout.is_non_integral(space) && module.is_int_like(to),
        (None, Some(space)) => !layout.is_non_integral(space) && module.is_int_like(from),
    }
}

/// For types that [`can_convert`].
pub(super) fn convert(builder: &mut Builder, mut value: Value, to: Type) -> Value {
    let from = builder.ty(value);
    let spaces = (builder.address_space(from), builder.address_space(to));
    if spaces.0 == spaces.1 {
        return builder.cast(CastOp::BitCast, value, to, "");
    }
    if spaces.0.is_some() {
        value = builder.cast(CastOp::PtrToInt, value, builder.int_ptr_type(from), "");
    }
    let bits = if spaces.1.is_some() { builder.int_ptr_type(to) } else { to };
    value = builder.cast(CastOp::BitCast, value, bits, "");
    builder.cast(CastOp::IntToPtr, value, to, "")
}

/// Where the bits of a `part` that is stored `offset` bytes into a `whole` start.
fn shift_of(module: &Module, whole: Type, part: Type, offset: u64) -> u64 {
    let from_the_end = || module.store_size(whole).saturating_sub(module.store_size(part) + offset);
    8 * if module.data_layout.is_big_endian() { from_the_end() } else { offset }
}

fn shifted(builder: &mut Builder, op: BinOp, value: Value, amount: u64, name: &[u8]) -> Value {
    if amount == 0 {
        return value;
    }
    let ty = builder.ty(value);
    let amount = builder.const_u64(ty, amount);
    builder.binary(op, value, amount, join_name(name, ".shift"))
}

pub(super) fn extract_bytes(
    builder: &mut Builder,
    whole: Value,
    bytes: Range<u64>,
    name: &[u8],
) -> Value {
    let part = builder.int_type((bytes.end - bytes.start) as u32 * 8);
    let shift = shift_of(builder, builder.ty(whole), part, bytes.start);
    let value = shifted(builder, BinOp::LShr, whole, shift, name);
    builder.cast(CastOp::Trunc, value, part, join_name(name, ".trunc"))
}

pub(super) fn insert_bytes(
    builder: &mut Builder,
    whole: Value,
    part: Value,
    offset: u64,
    name: &[u8],
) -> Value {
    let (ty, part_type) = (builder.ty(whole), builder.ty(part));
    if ty == part_type {
        return part;
    }
    let shift = shift_of(builder, ty, part_type, offset);
    let wide = builder.cast(CastOp::ZExt, part, ty, join_name(name, ".ext"));
    let placed = shifted(builder, BinOp::Shl, wide, shift, name);
    let hole = ApInt::low_bits_set(builder.scalar_bits(ty), builder.scalar_bits(part_type))
        .shl(shift as u32);
    let mask = builder.const_int(ty, hole.not());
    let rest = builder.binary(BinOp::And, whole, mask, join_name(name, ".mask"));
    builder.binary(BinOp::Or, rest, placed, join_name(name, ".insert"))
}

pub(super) fn extract_lanes(
    builder: &mut Builder,
    vector: Value,
    lanes: Range<u32>,
    name: &[u8],
) -> Value {
    let (ty, name) = (builder.ty(vector), join_name(name, ".extract"));
    if builder.fixed_lanes(ty) == Some(lanes.len() as u32) {
        return vector;
    } else if lanes.len() == 1 {
        let index = builder.const_u64(Type::I32, lanes.start.into());
        return builder.extract_element(vector, index, name);
    }
    let poison = builder.poison(ty);
    builder.shuffle(vector, poison, &lanes.collect::<Vec<_>>(), name)
}

pub(super) fn insert_lanes(
    builder: &mut Builder,
    vector: Value,
    part: Value,
    first: u32,
    name: &[u8],
) -> Value {
    let (total, part_type) =
        (builder.fixed_lanes(builder.ty(vector)).unwrap_or(0), builder.ty(part));
    let lanes = match builder.fixed_lanes(part_type) {
        Some(count) if count == total => return part,
        Some(count) => first..first + count,
        None => {
            let index = builder.const_u64(Type::I32, first.into());
            return builder.insert_element(vector, part, index, join_name(name, ".insert"));
        }
    };
    let spread: Vec<u32> = (0..total)
        .map(|lane| if lanes.contains(&lane) { lane - first } else { POISON_LANE })
        .collect();
    let poison = builder.poison(part_type);
    let wide = builder.shuffle(part, poison, &spread, join_name(name, ".expand"));
    let picks: Vec<Value> = (0..total).map(|lane| Value::bool(lanes.contains(&lane))).collect();
    let picks = builder.const_vector(&picks);
    builder.select(picks, wide, vector, join_name(name, "blend"))
}

/// An integer of `count` bytes, each of which is `byte`.
pub(super) fn repeat_byte(builder: &mut Builder, byte: Value, count: u64, prefix: &[u8]) -> Value {
    if count == 1 {
        return byte;
    }
    let ty = builder.int_type(count as u32 * 8);
    let wide = builder.cast(CastOp::ZExt, byte, ty, join_name(prefix, "zext"));
    let ones = builder.const_int(ty, ApInt::splat(count as u32 * 8, &ApInt::one(8)));
    builder.binary(BinOp::Mul, wide, ones, join_name(prefix, "isplat"))
}

/// `offset` bytes past `pointer`, as a pointer of type `ty`.
pub(super) fn offset_pointer(
    builder: &mut Builder,
    mut pointer: Value,
    offset: u64,
    ty: Type,
    prefix: &[u8],
) -> Value {
    if offset != 0 {
        let index_type = builder.index_type(ty);
        let offset = builder.const_u64(index_type, offset);
        pointer = builder.gep(
            Type::I8,
            &[pointer, offset],
            Flags::INBOUNDS,
            join_name(prefix, "sroa_idx"),
        );
    }
    builder.cast(CastOp::AddrSpaceCast, pointer, ty, join_name(prefix, "sroa_cast"))
}
