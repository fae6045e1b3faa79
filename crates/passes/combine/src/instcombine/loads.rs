//! Rules for loads.

use wavepass_analysis::alias::may_overwrite;
use wavepass_analysis::fold::fold_load_at;
use wavepass_analysis::tracking::{is_dereferenceable, strip_pointer_casts};
use wavepass_ir::{Access, MdKind};
use wavepass_pipeline::Message;
use wavepass_transform::{combine_metadata, copy_load_metadata};

use super::prelude::*;

/// The longest array that is loaded or stored element by element.
const MAX_UNPACKED_ELEMENTS: u64 = 1024;

/// How far back a load or a store looks for another access to its address.
pub const MAX_SCAN: usize = 6;

/// The metadata that describes the memory rather than the value.
pub const ALIASING: &[MdKind] = &[
    MdKind::TBAA,
    MdKind::TBAA_STRUCT,
    MdKind::ALIAS_SCOPE,
    MdKind::NOALIAS,
    MdKind::NOALIAS_ADDRSPACE,
];

pub fn visit(c: &mut Combiner, load: Value) -> Option<Value> {
    rules!(c, load; load_as_cast_type, unpack_aggregate_load, forward_available_value, drop_undefined_load, load_both_arms)
}

/// A load like `old`, of another type or from another pointer, named after it if there is a
/// `suffix`. Reports the metadata that it loses.
pub fn reload(
    c: &mut Combiner,
    old: Inst,
    ty: Type,
    pointer: Value,
    suffix: Option<&str>,
) -> Value {
    let new = c.m.new_inst(c.m[old].op, ty, &[pointer]);
    c.place(new.into(), suffix.map(|suffix| c.suffixed(old, suffix)).unwrap_or_default());
    for kind in copy_load_metadata(c.m, new, old, c.keeps_amdgpu_hints) {
        if c.attachment(new, kind).is_none() {
            let kind = String::from_utf8_lossy(c.md_kind_name(kind));
            let message =
                Message::new(format!("instcombine dropped !{kind} from {}", c.describe(old)));
            c.host.note(message.at(c.m[old].origin));
        }
    }
    new.into()
}

pub fn can_be_atomic(m: &Module, ty: Type) -> bool {
    m.is_int(ty) || m.is_ptr(ty) || m.is_float(ty)
}

/// `bitcast (load T, p) to U` → `load U, p`
fn load_as_cast_type(c: &mut Combiner, load: Value) -> Option<Value> {
    let access = c.op(load)?.access().filter(|access| access.is_unordered())?;
    let cast = c.user(c.sole_use(load)?);
    let ty = c.ty(cast);
    if !is!(c, cast, (bitcast _))
        || ty == Type::X86_AMX
        || (access.is_atomic() && !can_be_atomic(c, ty))
    {
        return None;
    }
    let new = reload(c, load.as_inst()?, ty, c.operand(load, 0), Some(""));
    c.m.replace_all_uses(cast, new);
    c.erase(cast);
    Some(load)
}

/// The number of parts in which a simple access of type `ty` is done.
pub fn unpacked_count(m: &Module, ty: Type, access: Access) -> Option<u64> {
    let count = m.element_count(ty).filter(|_| access.is_simple() && m.is_aggregate(ty))?;
    let splits = match m.as_struct(ty) {
        Some(_) => !m.is_scalable(ty) && !m.struct_layout(ty).has_padding,
        None => count <= MAX_UNPACKED_ELEMENTS,
    };
    (count == 1 || splits).then_some(count)
}

/// The address of one part of an aggregate, and how to access it.
pub fn part_address(
    c: &mut Combiner,
    ty: Type,
    pointer: Value,
    access: Access,
    index: u64,
    name: &[u8],
) -> Option<(Value, Access)> {
    let (index_type, offset) = match c.as_struct(ty) {
        Some(_) => (Type::I32, c.struct_layout(ty).offsets[index as usize]),
        None => (Type::I64, index * c.alloc_size(c.element_type(ty, 0)?)),
    };
    let operands = [pointer, c.null(index_type), c.const_u64(index_type, index)];
    let address = c.emit_op(Op::Gep(ty), Flags::INBOUNDS, c.ty(pointer), &operands, name);
    Some((address, Access::simple(access.align.at_offset(offset))))
}

/// `load {A, B}, p` → `{load A, p; load B, p + offset}`
fn unpack_aggregate_load(c: &mut Combiner, load: Value) -> Option<Value> {
    let (old, ty, pointer) = (load.as_inst()?, c.ty(load), c.operand(load, 0));
    let access = c[old].op.access()?;
    let count = unpacked_count(c, ty, access)?;
    let (name, mut whole) = (c.suffixed(load, ""), c.poison(ty));
    for index in 0..count {
        let part_type = c.element_type(ty, index)?;
        let part = if count == 1 {
            reload(c, old, part_type, pointer, Some(".unpack"))
        } else {
            let (address, access) =
                part_address(c, ty, pointer, access, index, &c.suffixed(load, ".elt"))?;
            let part = c.m.new_inst(Op::Load(access), part_type, &[address]);
            c.copy_attachments(part, old, &[ALIASING, &[MdKind::INVARIANT_LOAD]].concat());
            c.place(part.into(), c.suffixed(load, ".unpack"))
        };
        whole = c.emit_op(
            Op::InsertValue(c.indices(&[index as u32])),
            Flags::empty(),
            ty,
            &[whole, part],
            b"",
        );
    }
    if whole.as_inst().is_some() {
        c.set_name(whole, name);
    }
    Some(whole)
}

/// Whether two pointers are one value, or the same computation.
pub fn is_same_address(c: &Combiner, a: Value, b: Value) -> bool {
    let is_twin = |(a, b): (Inst, Inst)| {
        matches!(c[a].op, Op::Gep(_) | Op::Cast(_) | Op::Phi) && c.are_identical(a, b)
    };
    a == b || a.as_inst().zip(b.as_inst()).is_some_and(is_twin)
}

/// `store x, p; load p` → `x`, and the same after another load
fn forward_available_value(c: &mut Combiner, load: Value) -> Option<Value> {
    let (inst, ty) = (load.as_inst()?, c.ty(load));
    let access = c[inst].op.access().filter(|access| access.is_unordered())?;
    let pointer = strip_pointer_casts(c, c.operand(load, 0));
    let earlier: Vec<Inst> =
        std::iter::successors(c.prev_inst(inst), |&at| c.prev_inst(at)).take(MAX_SCAN).collect();
    let (distance, value) = earlier.iter().enumerate().find_map(|(distance, &source)| {
        let value = match c[source].op {
            Op::Load(other) | Op::Store(other) if access.is_atomic() && !other.is_atomic() => {
                return None;
            }
            Op::Load(_) => source.into(),
            Op::Store(_) => c.operand(source, 0),
            _ => return None,
        };
        is_same_address(c, strip_pointer_casts(c, c.accessed_pointer(source)?), pointer)
            .then_some(())?;
        let is_covered = value.is_constant()
            && !c.is_scalable(ty)
            && c.size_in_bits(ty) <= c.size_in_bits(c.ty(value));
        let value = if reinterpreting_cast(c, c.ty(value), ty).is_some() {
            value
        } else {
            is_covered.then(|| fold_load_at(c.m, value, ty, 0))??
        };
        Some((distance, value))
    })?;
    if earlier[..distance].iter().any(|&writer| may_overwrite(c, writer, inst)) {
        return None;
    }
    if value == earlier[distance] {
        combine_metadata(c.m, earlier[distance], inst, false);
    }
    Some(c.cast(reinterpreting_cast(c, c.ty(value), ty)?, value, ty, c.suffixed(load, ".cast")))
}

/// The cast that reads the same bits as another type.
pub fn reinterpreting_cast(m: &Module, from: Type, to: Type) -> Option<CastOp> {
    let is_address = |pointer: Type, int: Type| {
        m.address_space(pointer).is_some_and(|space| {
            !m.data_layout.is_non_integral(space)
                && m.int_bits(int) == Some(m.data_layout.pointer_bits(space))
        })
    };
    let options = [
        (from == to || m.is_valid_cast(BitCast, from, to), BitCast),
        (is_address(from, to), PtrToInt),
        (is_address(to, from), IntToPtr),
    ];
    options.into_iter().find(|option| option.0).map(|option| option.1)
}

/// `load (p ? a : b)` → `p ? load a : load b`, if both may always be read
fn load_both_arms(c: &mut Combiner, load: Value) -> Option<Value> {
    let (access, ty) = (c.op(load)?.access().filter(|access| access.is_unordered())?, c.ty(load));
    let [condition, yes, no] = find!(c, c.operand(load, 0), (once (select p a b)))?;
    [yes, no]
        .iter()
        .all(|&arm| {
            !c.is_scalable(ty) && is_dereferenceable(c, arm, access.align, c.store_size(ty))
        })
        .then_some(())?;
    let [yes, no] = [yes, no].map(|arm| {
        c.emit_op(Op::Load(access), Flags::empty(), ty, &[arm], &c.suffixed(arm, ".val"))
    });
    c.new_select(condition, yes, no)
}

/// `load null` and `load undef` → `store true, poison`
fn drop_undefined_load(c: &mut Combiner, load: Value) -> Option<Value> {
    let pointer =
        c.op(load)?.access().filter(|access| access.is_unordered()).map(|_| c.operand(load, 0))?;
    let base = if let Some(Op::Gep(_)) = c.op(pointer) { c.operand(pointer, 0) } else { pointer };
    let is_null =
        super::stores::is_invalid_null(c, if pointer.is_constant() { pointer } else { base });
    (is_null || c.is_undef_or_poison(pointer)).then(|| c.mark_unreachable(load))?
}
