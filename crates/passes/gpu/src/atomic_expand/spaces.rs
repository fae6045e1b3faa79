//! Atomics that are, or may be, in an AMDGPU lane's own scratch memory.

use wavepass_ir::{
    Access, Block, CastOp, Inst, IntPredicate, Intrinsic, MdKind, Module, Op, Ordering, Position,
    Type, Value,
};
use wavepass_target::address_space::amdgpu;

use super::update::{outcome, updated};
use super::{pointer_index, space_of};
use crate::emit::Emitter;

pub(super) fn make_plain(m: &mut Module, inst: Inst) {
    let align = match &mut m[inst].op {
        Op::Load(access) | Op::Store(access) => {
            (access.ordering, access.scope) = (Ordering::NotAtomic, None);
            return;
        }
        Op::CmpXchg { access, .. } => access.align,
        _ => m.abi_align(m.ty(inst)),
    };
    let pointer = m.operand(inst, 0);
    let e = &mut Emitter::heeding_strictness(m, inst);
    let result = plainly(e, inst, pointer, Access::simple(align), "");
    m.replace_all_uses(inst, result);
    m.erase_inst(inst);
}

/// Does what the `atomicrmw` or `cmpxchg` does, with a load and a store.
fn plainly(e: &mut Emitter, inst: Inst, pointer: Value, access: Access, name: &str) -> Value {
    let operand = e.operand(inst, 1);
    let ty = e.ty(operand);
    if let Op::AtomicRmw(op, _) = e[inst].op {
        let old = e.load(ty, pointer, access, name).into();
        let new = updated(e, op, old, operand);
        e.store(new, pointer, access);
        return old;
    }
    let (old, new) = (e.load(ty, pointer, access, "").into(), e.operand(inst, 2));
    let success = e.compare(IntPredicate::Eq, old, operand);
    let stored = e.choose(success, new, old);
    e.store(stored, pointer, access);
    outcome(e, old, success)
}

pub(super) fn make_flat(m: &mut Module, inst: Inst) {
    let index = pointer_index(m, inst);
    let (pointer, flat) = (m.operand(inst, index), m.ptr_type(amdgpu::FLAT));
    let cast = m.build_at(inst).cast(CastOp::AddrSpaceCast, pointer, flat, "scratch.ascast");
    m.set_operand(inst, index, cast);
}

/// Branches on the memory that a flat pointer is in: scratch, and also LDS if `every_space`.
pub(super) fn test_if_flat(m: &mut Module, inst: Inst, every_space: bool) {
    let Some(access) = m[inst].op.access().filter(|_| space_of(m, inst) == amdgpu::FLAT) else {
        return;
    };
    let (pointer, is_used) = (m.operand(inst, 0), !m.is_unused(inst));
    let e = &mut Emitter::at(m, inst);
    let end = e.cut_before(inst, "atomicrmw.end");
    let lds_test = every_space
        .then(|| ["atomicrmw.shared", "atomicrmw.check.private"].map(|it| e.block_before(end, it)));
    let [private, global, join] = ["atomicrmw.private", "atomicrmw.global", "atomicrmw.phi"]
        .map(|it| e.block_before(end, it));
    let narrowed =
        |e: &mut Emitter, space| e.convert(CastOp::AddrSpaceCast, pointer, e.ptr_type(space));
    let mut results: Vec<(Value, Block)> = Vec::new();

    if let Some([shared, otherwise]) = lds_test {
        let test = e.intrinsic_named(Intrinsic::AMDGCN_IS_SHARED, &[], &[pointer], "is.shared");
        e.branch(test, shared, otherwise);
        e.append_to(shared);
        let (address, copy) = (narrowed(e, amdgpu::LOCAL), e.clone_inst(inst));
        e.insert_inst(copy, Position::End(shared));
        e.set_operand(copy, 0, address);
        results.push((copy.into(), shared));
        e.jump(join);
        e.append_to(otherwise);
    }
    let test = e.intrinsic_named(Intrinsic::AMDGCN_IS_PRIVATE, &[], &[pointer], "is.private");
    e.branch(test, private, global);

    e.append_to(private);
    let address = narrowed(e, amdgpu::PRIVATE);
    let old = plainly(e, inst, address, Access::simple(access.align), "loaded.private");
    results.push((old, private));
    e.jump(join);

    e.append_to(global);
    if every_space {
        let address = narrowed(e, amdgpu::GLOBAL);
        e.set_operand(inst, 0, address);
    } else {
        let bounds = [0, 1].map(|it| Some(e.md_int(Type::I32, u64::from(amdgpu::PRIVATE) + it)));
        let not_private = e.md_tuple(&bounds);
        e.set_attachment(inst, MdKind::NOALIAS_ADDRSPACE, Some(not_private));
    }
    e.move_inst(inst, Position::End(global));
    results.push((inst.into(), global));
    e.jump(join);

    e.append_to(join);
    if is_used {
        let ty = e.ty(inst);
        let phi = e.phi(ty, 3, "");
        e.replace_all_uses(inst, phi);
        results.into_iter().for_each(|(value, from)| e.add_incoming(phi, value, from));
        e.take_name(phi, inst);
    }
    e.jump(end);
}
