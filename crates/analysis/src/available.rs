//! What a load gives right after another access to the same address.

use wavepass_ir::{Access, ApInt, CastOp, Flags, Inst, Module, Op, Type, Value};

use crate::fold::fold_load_at;
use crate::pattern::find;
use crate::tracking::{is_same_address, strip_constant_offsets};

/// The cast that reads the same bits as another type.
pub fn reinterpreting_cast(m: &Module, from: Type, to: Type) -> Option<CastOp> {
    let is_address = |pointer: Type, int: Type| {
        m.address_space(pointer).is_some_and(|space| {
            !m.data_layout.is_non_integral(space)
                && m.int_bits(int) == Some(m.data_layout.pointer_bits(space))
        })
    };
    if from == to || m.is_valid_cast(CastOp::BitCast, from, to) {
        return Some(CastOp::BitCast);
    }
    let as_pointer = is_address(to, from).then_some(CastOp::IntToPtr);
    is_address(from, to).then_some(CastOp::PtrToInt).or(as_pointer)
}

/// What a load of a `ty` from `pointer`, which is free of casts, gives right after `source`. The
/// result may need a [`reinterpreting_cast`].
pub fn value_after(
    m: &mut Module,
    source: Inst,
    pointer: Value,
    ty: Type,
    access: Access,
) -> Option<Value> {
    let value = match m[source].op {
        Op::Load(other) | Op::Store(other) if access.is_atomic() && !other.is_atomic() => {
            return None;
        }
        Op::Load(_) => source.into(),
        Op::Store(_) => m.operand(source, 0),
        Op::Call(_) if !access.is_atomic() => return filled_value(m, source, pointer, ty),
        _ => return None,
    };
    is_same_address(m, m.strip_pointer_casts(m.accessed_pointer(source)?), pointer).then_some(())?;
    if reinterpreting_cast(m, m.ty(value), ty).is_some() {
        return Some(value);
    }
    let is_covered = value.is_constant()
        && !m.is_scalable(ty)
        && m.size_in_bits(ty) <= m.size_in_bits(m.ty(value));
    is_covered.then(|| fold_load_at(m, value, ty, 0))?
}

/// The same, if `fill` is a `memset` of those bytes.
fn filled_value(m: &mut Module, fill: Inst, pointer: Value, ty: Type) -> Option<Value> {
    let (target, byte, length) = find!(m, fill, call(MEMSET | MEMSET_INLINE, target, int(byte), int(length)) => (target, byte, length.to_u64()?))?;
    let [(base, start), (other, offset)] =
        [target, pointer].map(|address| strip_constant_offsets(m, address, Flags::empty()));
    let skipped = u64::try_from(offset.to_i64()?.checked_sub(start.to_i64()?)?).ok()?;
    (base == other
        && m.is_single_value(ty)
        && !m.is_scalable(ty)
        && skipped.checked_add(m.store_size(ty))? <= length)
        .then_some(())?;
    let bits = u32::try_from(m.size_in_bits(ty)).ok().filter(|&bits| bits > 0 && bits < 1 << 23)?;
    let value = m.const_ap_int(ApInt::splat(bits.next_multiple_of(8), &byte).zext_or_trunc(bits));
    reinterpreting_cast(m, m.ty(value), ty).and(Some(value))
}
