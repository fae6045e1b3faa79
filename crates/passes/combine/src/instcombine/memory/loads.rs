//! Rules for loads.

use wavepass_analysis::tracking::is_safe_to_load;
use wavepass_ir::MdKind;

use super::{
    ALIASING, MAX_SCAN, can_be_atomic, earlier, is_invalid_null, is_swift_error, part_address,
    pointers, unpacked_count,
};
use crate::instcombine::prelude::*;

pub static RULES: Rules = rules! {
    load_as_cast_type,
    pointers::index_only_element,
    keep_ordered_load,
    unpack_aggregate_load,
    forward_available_value,
    drop_undefined_load,
    load_both_arms,
    pointers::rule_out_null,
};

/// A load like `old`, of another type or from another pointer, named after it if there is a `suffix`.
pub fn reload(
    c: &mut Combiner,
    old: Inst,
    ty: Type,
    pointer: Value,
    suffix: Option<&str>,
) -> Value {
    let name = suffix.map(|suffix| c.suffixed(old, suffix)).unwrap_or_default();
    let new = c.emit_op(c[old].op, Flags::empty(), ty, &[pointer], &name);
    c.copy_load_metadata(new, old);
    new
}

/// No later rule touches a load that is volatile, or that orders other accesses.
#[rule]
fn keep_ordered_load(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        load(access, _) if !access.is_unordered() => Some(Kept),
    }
}

/// `bitcast (load T, p) to U` → `load U, p`
#[rule]
fn load_as_cast_type(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        load(access, pointer) if access.is_unordered() && !is_swift_error(c, pointer) => {
            let cast = Some(c.user(c.sole_use(value)?)).filter(|&user| is!(c, user, bitcast(_)))?;
            let ty = Some(c.ty(cast)).filter(|&ty| {
                ty != Type::X86_AMX && (!access.is_atomic() || can_be_atomic(c, ty))
            })?;
            let new = reload(c, c.current, ty, pointer, Some(""));
            c.replace_uses(cast, new);
            c.erase(cast);
            Some(Changed)
        }
    }
}

/// `load {A, B}, p` → `{load A, p; load B, p + offset}`
#[rule]
fn unpack_aggregate_load(c: &mut Combiner, load: Value) -> Outcome {
    match load {
        load(access, pointer) => {
            let (old, ty) = (c.current, c.ty(load));
            let count = unpacked_count(c, ty, access)?;
            let (name, mut whole) = (c.suffixed(load, ""), c.poison(ty));
            for index in 0..count {
                let part_type = c.element_type(ty, index)?;
                let part = if count == 1 {
                    reload(c, old, part_type, pointer, Some(".unpack"))
                } else {
                    let (address, access) =
                        part_address(c, ty, pointer, access, index, &c.suffixed(load, ".elt"))?;
                    let part = c.new_op(Op::Load(access), Flags::empty(), part_type, &[address]);
                    c.copy_attachments(part, old, &[ALIASING, &[MdKind::INVARIANT_LOAD]].concat());
                    c.place(part, c.suffixed(load, ".unpack"))
                };
                whole = c.emit_op(
                    Op::InsertValue(c.indices(&[index as u32])),
                    Flags::empty(),
                    ty,
                    &[whole, part],
                    b"",
                );
            }
            c.rename(whole, name);
            Some(Replaced(whole))
        }
    }
}

/// `store x, p; load p` → `x`, and the same after another load or a `memset`
#[rule]
fn forward_available_value(c: &mut Combiner, load: Value) -> Outcome {
    match load {
        load(access, address) => {
            let (inst, ty, pointer) = (c.current, c.ty(load), c.strip_pointer_casts(address));
            let earlier: Vec<Inst> = earlier(c, inst).take(MAX_SCAN).collect();
            let (distance, value) =
                earlier.iter().enumerate().find_map(|(distance, &source)| {
                    Some((distance, c.available_value(source, pointer, ty, access)?))
                })?;
            if c.may_overwrite(&earlier[..distance], inst) {
                return None;
            }
            if value == earlier[distance] {
                c.combine_metadata(earlier[distance], inst, false);
            }
            let cast = c.reinterpreting_cast(c.ty(value), ty)?;
            Some(Replaced(c.cast(cast, value, ty, c.suffixed(load, ".cast"))))
        }
    }
}

/// `load null` and `load undef` → `store true, poison`
#[rule]
fn drop_undefined_load(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        load(_, pointer) if is_invalid_null(c, pointer) || c.is_undef_or_poison(pointer) => {
            c.mark_unreachable()
        }
        load(_, address @ gep(_, base, ..))
            if !address.is_constant() && is_invalid_null(c, base) =>
        {
            c.mark_unreachable()
        }
    }
}

/// `load (p ? a : b)` → `p ? load a : load b`, if both may always be read
#[rule]
fn load_both_arms(c: &mut Combiner, value: Value) -> Outcome {
    let ty = c.ty(value);
    match value {
        load(
            access,
            pointer @ once(
                select @ select(p, yes, no)
                | cast(AddrSpaceCast, select @ once(select(p, yes, no))),
            ),
        ) => {
            let select = select.as_inst()?;
            [yes, no]
                .iter()
                .all(|&arm| is_safe_to_load(c, arm, ty, access.align, select))
                .then_some(())?;
            let [yes, no] = [yes, no].map(|arm| {
                let arm = c.cast(AddrSpaceCast, arm, c.ty(pointer), c.suffixed(arm, ".cast"));
                let load = c.emit_op(
                    Op::Load(access),
                    Flags::empty(),
                    ty,
                    &[arm],
                    &c.suffixed(arm, ".val"),
                );
                c.copy_attachments(
                    load,
                    c.current,
                    &[MdKind::RANGE, MdKind::NONNULL, MdKind::ALIGN],
                );
                load
            });
            let result = c.new_op(Op::Select, Flags::empty(), ty, &[p, yes, no]);
            c.copy_metadata(result, select);
            c.set_location(result, None);
            Some(Made(result))
        }
    }
}
