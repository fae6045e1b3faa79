//! `amdgpu-promote-kernel-arguments`: a pointer that the host gave a kernel, directly or in memory
//! that has not changed since, is to global memory.
//!
//! The pass casts each such pointer there and back, and leaves the rest to `infer-address-spaces`.

use wavepass_analysis::alias::Oracle;
use wavepass_analysis::memory::{MemorySsa, Walker};
use wavepass_ir::{CallingConv, CastOp, DomTree, Function, Inst, Module, Op, Position, Value};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_target::address_space::amdgpu::{CONSTANT, FLAT, GLOBAL};

use super::abi::{after_allocas, mark, require_amdgcn};
use super::clobbers::is_clobbered;

pub const PASS: PassEntry =
    PassEntry::function("amdgpu-promote-kernel-arguments", "AMDGPUPromoteKernelArgumentsPass", run)
        .describe("Marks the flat pointers that a kernel gets from the host as global")
        .counting_twice();

fn run(cx: &mut Context, function: Function) -> PassResult {
    require_amdgcn(cx.module, PASS.name)?;
    let mut memory = cx.analyses.take::<MemorySsa>(cx.module, function);
    let mut changed = false;
    if cx.module[function].conv == CallingConv::AMDGPU_KERNEL {
        let dominators = &cx.analysis::<DomTree>(function);
        let oracle = &mut Oracle::new(&cx.aliases, cx.module, function);
        let mut walker = Walker { m: cx.module, dominators, oracle, memory: &mut memory };
        changed = promote(&mut walker, function);
    }
    cx.analyses.put(function, memory);
    Ok(Preserved::cfg().and::<MemorySsa>().if_changed(changed))
}

fn promote(walker: &mut Walker, kernel: Function) -> bool {
    let Some(start) = after_allocas(walker.m, kernel).next_inst() else { return false };
    let used = walker.m.args(kernel).filter(|&it| !walker.m.is_unused(it));
    let (mut pending, mut changed): (Vec<Value>, _) = (used.map(Value::from).collect(), false);
    while let Some(value) = pending.pop() {
        let (m, load) = (&mut *walker.m, value.as_inst());
        if let Some(load) = load.filter(|&it| m[it].op.access().is_some_and(|it| it.is_simple())) {
            mark(m, load, m.md_kind("amdgpu.noclobber"));
            changed = true;
        }
        let space = m.address_space(m.ty(value)).filter(|_| m.is_ptr(m.ty(value)));
        if matches!(space, Some(FLAT | GLOBAL | CONSTANT)) {
            let loads = loads_through(m, value).into_iter();
            pending.extend(loads.filter(|&it| !is_clobbered(walker, it)).map(Value::from));
        }
        if space == Some(FLAT) {
            let next = load.and_then(|it| walker.m.next_inst(it)).unwrap_or(start);
            cast_through_global(walker.m, value, Position::Before(next));
            changed = true;
        }
    }
    changed
}

/// The loads from within the object of `pointer`.
fn loads_through(m: &Module, pointer: Value) -> Vec<Inst> {
    let (mut pending, mut loads): (Vec<Inst>, _) = (m.inst_users(pointer).collect(), Vec::new());
    while let Some(user) = pending.pop() {
        let is_within = || m.strip_in_bounds_offsets(m.operand(user, 0)) == pointer;
        match m[user].op {
            Op::Load(_) if is_within() => loads.push(user),
            Op::Gep(_) | Op::Cast(CastOp::AddrSpaceCast | CastOp::BitCast) if is_within() => {
                pending.extend(m.inst_users(user));
            }
            _ => {}
        }
    }
    loads
}

fn cast_through_global(m: &mut Module, pointer: Value, position: Position) {
    let (flat_type, global_type) = (m.ty(pointer), m.ptr_type(GLOBAL));
    let (global_name, flat_name) = (m.suffixed(pointer, ".global"), m.suffixed(pointer, ".flat"));
    let mut b = m.build_at(position);
    let global = b.cast(CastOp::AddrSpaceCast, pointer, global_type, global_name);
    let flat = b.cast(CastOp::AddrSpaceCast, global, flat_type, flat_name);
    m.replace_uses_if(pointer, flat, |m, slot| m.user(slot) != global);
}
