//! Keeps fat pointers in memory as integers, since a pair would have another layout.

use rustc_hash::FxHashMap;
use wavepass_ir::{Builder, CastOp, Function, Inst, MdKind, Module, Op, Place, Type, Value};

use super::types::{TypeMap, is_fat};
use super::{Lowered, build_at, check_size, extended, numbered};

/// Returns whether anything changed.
pub fn use_integers(m: &mut Module, function: Function, integers: &mut TypeMap) -> Lowered<bool> {
    let (mut converted, mut changed) = (FxHashMap::default(), false);
    for inst in m.function_insts(function).collect::<Vec<_>>() {
        let old = match m[inst].op {
            Op::Alloca { ty, .. } | Op::Gep(ty) => ty,
            Op::Load(_) => m.ty(inst),
            Op::Store(_) => m.ty(m.operand(inst, 0)),
            _ => continue,
        };
        let new = integers.of(m, old);
        if new == old {
            continue;
        }
        changed = true;
        if let Op::Alloca { ty, .. } | Op::Gep(ty) = &mut m[inst].op {
            *ty = new;
            continue;
        }
        check_size(m, inst, old)?;
        if matches!(m[inst].op, Op::Load(_)) {
            load_integers(m, inst, new);
        } else {
            let value = m.operand(inst, 0);
            let name = m.suffixed(value, "");
            let bits = convert(&mut build_at(m, inst), value, new, &name, &mut converted);
            describe_stored(m, inst, value, bits);
            m.set_operand(inst, 0, bits);
        }
    }
    Ok(changed)
}

fn load_integers(m: &mut Module, old: Inst, ty: Type) {
    let (new, wanted, name) = (m.clone_inst(old), m.ty(old), m.suffixed(old, ""));
    m.set_type(new, ty);
    let b = &mut build_at(m, old);
    b.insert(new, "");
    b.take_name(new, old);
    let pointers = convert(b, new.into(), wanted, &name, &mut FxHashMap::default());
    m.replace_all_uses(old, pointers);
    m.erase_inst(old);
}

/// Gives the `#dbg_assign` records of `store` what it now writes.
fn describe_stored(m: &mut Module, store: Inst, old: Value, new: Value) {
    let Some(id) = m.attachment(store, MdKind::ASSIGN_ID) else { return };
    for record in m.records_using(old) {
        if m[record].assignment.as_ref().is_some_and(|it| it.id == id) {
            m.edit_record(record, |data| data.place = Place::Value(new));
        }
    }
}

/// Casts the fat pointers in `value` to integers, or back, member by member. As in LLVM, what one
/// store has converted serves every later one.
fn convert(
    b: &mut Builder,
    value: Value,
    to: Type,
    name: &[u8],
    known: &mut FxHashMap<Value, Value>,
) -> Value {
    if b.ty(value) == to {
        return value;
    }
    if let Some(&known) = known.get(&value) {
        return known;
    }
    let converted = if is_fat(b, to) {
        b.cast(CastOp::IntToPtr, value, to, extended(name, ".ptr"))
    } else if is_fat(b, b.ty(value)) {
        b.cast(CastOp::PtrToInt, value, to, extended(name, ".int"))
    } else {
        let mut whole = b.poison(to);
        for index in 0..b.element_count(to).unwrap_or(0) as u32 {
            let ty = b.element_type(to, index.into()).expect("the index is in range");
            let member = b.extract_value(value, &[index], "");
            let member = convert(b, member, ty, &numbered(name, ".", index), known);
            whole = b.insert_value(whole, member, &[index], "");
        }
        whole
    };
    known.insert(value, converted);
    converted
}
