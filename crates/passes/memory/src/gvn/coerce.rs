//! Gets the value of a load out of a value of another type, or out of a fill or a copy.

use wavepass_analysis::fold::is_non_integral;
use wavepass_analysis::fold::{fold_constant, fold_load_at};
use wavepass_analysis::tracking::strip_constant_offsets;
use wavepass_ir::{BinOp, Builder, CastOp, Flags, Inst, Module, Type, TypeData, Value};

use crate::transfers::{Kind, Transfer};

fn is_flat(m: &Module, ty: Type) -> bool {
    !m.is_aggregate(ty) && !m.is_scalable(ty) && !matches!(m[ty], TypeData::Target(_))
}

/// Whether a `ty` can be made of the first bytes of `whole`.
pub(super) fn can_give(m: &Module, whole: Value, ty: Type) -> bool {
    let own = m.ty(whole);
    if own == ty || !is_flat(m, own) || !is_flat(m, ty) {
        return own == ty;
    }
    let (has, wanted) = (m.size_in_bits(own), m.size_in_bits(ty));
    let space = |ty| m.address_space(m.scalar_type(ty));
    has.is_multiple_of(8)
        && has >= wanted
        && match [own, ty].map(|it| is_non_integral(m, it)) {
            [false, false] => true,
            [true, true] => has == wanted && space(own) == space(ty),
            _ => m.is_null(whole),
        }
}

/// Where a `ty` at `pointer` lies within the `bits` at `start`.
fn offset_within(m: &Module, (pointer, ty): (Value, Type), start: Value, bits: u64) -> Option<u64> {
    let [(base, own), (other_base, other)] =
        [pointer, start].map(|it| strip_constant_offsets(m, it, Flags::empty()));
    let wanted =
        is_flat(m, ty).then(|| m.size_in_bits(ty)).filter(|it| (it | bits).is_multiple_of(8))?;
    let offset = u64::try_from(own.to_i64()?.checked_sub(other.to_i64()?)?).ok()?;
    (base == other_base && offset.checked_add(wanted / 8)? <= bits / 8).then_some(offset)
}

/// Where `wanted` lies within `whole`, which the load or store `access` moves.
pub(super) fn offset_in_access(
    m: &Module,
    wanted: (Value, Type),
    access: Inst,
    whole: Value,
) -> Option<u64> {
    (is_flat(m, m.ty(whole)) && can_give(m, whole, wanted.1)).then_some(())?;
    offset_within(m, wanted, m.accessed_pointer(access)?, m.size_in_bits(m.ty(whole)))
}

/// What a load finds where a fill or a copy has written.
pub(super) enum Written {
    Byte(Value),
    Constant(Value),
}

pub(super) fn written_by(
    m: &mut Module,
    wanted @ (_, ty): (Value, Type),
    call: Inst,
) -> Option<Written> {
    let transfer = Transfer::of(m, call)?;
    let bits = m.as_u64(transfer.length)?.checked_mul(8)?;
    let offset = offset_within(m, wanted, transfer.target, bits)?;
    if transfer.kind == Kind::Fill {
        let byte = transfer.source;
        return (!is_non_integral(m, ty) || m.is_null(byte)).then_some(Written::Byte(byte));
    }
    let source = Some(m.strip_pointer_casts(transfer.source)).filter(|it| it.is_constant())?;
    let (base, start) = strip_constant_offsets(m, source, Flags::empty());
    let contents = m.definitive_initializer(base.as_variable().filter(|&it| m[it].constant)?)?;
    fold_load_at(m, contents, ty, start.to_i64()?.checked_add_unsigned(offset)?)
        .map(Written::Constant)
}

/// A `ty` of which every byte is `byte`.
pub(super) fn repeat_byte(b: &mut Builder, byte: Value, ty: Type) -> Value {
    let size = b.size_in_bits(ty) / 8;
    let wide = b.int_type(size as u32 * 8);
    let one = b.int_cast(byte, wide, false, "");
    let (mut value, mut filled) = (one, 1);
    while filled < size {
        let (step, rest) = if filled * 2 <= size { (filled, value) } else { (1, one) };
        let amount = b.const_u64(wide, step * 8);
        let shifted = b.binary(BinOp::Shl, value, amount, "");
        (value, filled) = (b.binary(BinOp::Or, rest, shifted, ""), filled + step);
    }
    reinterpret(b, value, ty)
}

/// The `ty` that lies `offset` bytes into `whole`.
pub(super) fn extract(b: &mut Builder, whole: Value, offset: u64, ty: Type) -> Value {
    let (has, wanted) = (b.store_size(b.ty(whole)), b.store_size(ty));
    let mut value = as_integer(b, whole);
    let skipped = if b.data_layout.is_big_endian() { has - wanted - offset } else { offset };
    if skipped > 0 {
        let wide = b.ty(value);
        let amount = b.const_u64(wide, skipped * 8);
        value = b.binary(BinOp::LShr, value, amount, "");
    }
    if has != wanted {
        let bytes = b.int_type(wanted as u32 * 8);
        value = b.int_cast(value, bytes, false, "");
    }
    reinterpret(b, value, ty)
}

fn as_integer(b: &mut Builder, mut value: Value) -> Value {
    if b.is_ptr_like(b.ty(value)) {
        let ty = b.int_ptr_type(b.ty(value));
        value = b.cast(CastOp::PtrToInt, value, ty, "");
    }
    let ty = b.int_type(b.size_in_bits(b.ty(value)) as u32);
    b.cast(CastOp::BitCast, value, ty, "")
}

/// `bytes` is an integer of just as many bytes as `ty` takes.
fn reinterpret(b: &mut Builder, bytes: Value, ty: Type) -> Value {
    let fold =
        |b: &mut Builder, it: Value| if it.is_constant() { fold_constant(b, it) } else { it };
    let (mut value, exact) = (fold(b, bytes), b.int_type(b.size_in_bits(ty) as u32));
    if exact != b.ty(value) && b.data_layout.is_big_endian() {
        let wide = b.ty(value);
        let none = b.null(wide);
        value = b.binary(BinOp::LShr, value, none, "");
    }
    value = b.int_cast(value, exact, false, "");
    let bits = if b.is_ptr_like(ty) { b.int_ptr_type(ty) } else { ty };
    value = b.cast(CastOp::BitCast, value, bits, "");
    value = b.cast(CastOp::IntToPtr, value, ty, "");
    fold(b, value)
}
