//! Makes a virtual call direct, once inlining has shown which table its object has.

use wavepass_analysis::fold::fold_load_at;
use wavepass_analysis::tracking::strip_constant_offsets;
use wavepass_ir::{Flags, Function, Inst, MdKind, Module, Op, Value};

pub(super) fn make_direct(m: &mut Module, call: Inst) -> Option<Function> {
    let as_load = |value: Value| value.as_inst().filter(|&it| matches!(m[it].op, Op::Load(_)));
    let strip = |pointer| strip_constant_offsets(m, pointer, Flags::empty());
    let entry = as_load(m.callee(call))?;
    let (table_pointer, slot) = strip(m.operand(entry, 0));
    let (table, start) = strip(stored_table(m, as_load(table_pointer)?)?);
    let contents = m.definitive_initializer(table.as_variable().filter(|&it| m[it].constant)?)?;
    let offset = start.to_i64()?.checked_add(slot.to_i64()?)?;
    let target = fold_load_at(m, contents, m.ty(entry), offset)?.as_function()?;
    if m[target].ty != m.call_site(call).ty {
        return None;
    }
    m.set_callee(call, target);
    m.retain_attachments(call, |kind, _| kind != MdKind::PROF && kind != MdKind::CALLEES);
    Some(target)
}

/// What was last stored, in the block of `load`, to the start of the alloca that it reads.
fn stored_table(m: &Module, load: Inst) -> Option<Value> {
    let place = |inst| Some(strip_constant_offsets(m, m.accessed_pointer(inst)?, Flags::empty()));
    let is_alloca = |value| matches!(m.op(value), Some(Op::Alloca { .. }));
    let (object, _) =
        place(load).filter(|(object, offset)| is_alloca(*object) && offset.is_zero())?;
    let earlier = std::iter::successors(m.prev_inst(load), |&it| m.prev_inst(it));
    for write in earlier.filter(|&it| m.may_write_memory(it)) {
        let (base, offset) = place(write).filter(|_| matches!(m[write].op, Op::Store(_)))?;
        let is_apart = match base == object {
            true if offset.is_zero() => {
                return Some(m.operand(write, 0)).filter(|&it| m.ty(it) == m.ty(load));
            }
            true => offset.to_i64()? >= m.store_size(m.ty(load)) as i64,
            false => is_alloca(base) || base.as_variable().is_some(),
        };
        is_apart.then_some(())?;
    }
    None
}
