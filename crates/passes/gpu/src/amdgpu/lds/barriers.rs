//! `amdgpu-lower-exec-sync`: gives each named barrier its number, in the form of an address.

use wavepass_ir::{Arrange, Function, Module, Use, Variable};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_target::address_space::amdgpu::LOCAL;
use wavepass_target::kernel_abi::is_kernel;
use wavepass_transform::copy_global_properties;

use super::uses::{Reach, by_name, expand_constants, is_barrier, is_placed, place};
use crate::amdgpu::abi::require_amdgcn;

pub const PASS: PassEntry =
    PassEntry::module("amdgpu-lower-exec-sync", "AMDGPULowerExecSyncPass", run)
        .describe("Numbers the named barriers");

/// The address of barrier zero of a work-group. The others follow.
const FIRST_ADDRESS: u32 = 0x80_2000;
const BARRIER_BYTES: u32 = 16;

fn run(cx: &mut Context) -> PassResult {
    require_amdgcn(cx.module, PASS.name)?;
    let m = &mut *cx.module;
    let mut changed = expand_constants(m);
    let reach = Reach::of(m).without_placed(m)?;
    let shared = reach.callers_by_variable().into_iter().filter(|(_, kernels)| kernels.len() > 1);
    let mut after_shared = FIRST_ADDRESS + BARRIER_BYTES;
    for barrier in by_name(m, shared.map(|(it, _)| it).filter(|&it| is_barrier(m, it))) {
        number(m, barrier, &mut after_shared);
        changed = true;
    }
    let mut kernels: Vec<_> = reach.0.iter().collect();
    kernels.arrange_by(|(a, _), (b, _)| m.name(**a).cmp(m.name(**b)));
    for (&kernel, reach) in kernels {
        let (all, mut next) = (reach.direct.union(&reach.indirect).copied(), after_shared);
        for barrier in by_name(m, all.filter(|&it| is_barrier(m, it) && !is_placed(m, it))) {
            let own = own_copy(m, barrier, kernel);
            number(m, own, &mut next);
            changed = true;
        }
    }
    Ok(Preserved::none().if_changed(changed))
}

fn number(m: &mut Module, barriers: Variable, next: &mut u32) {
    place(m, barriers, *next);
    *next = next.wrapping_add(m.alloc_size(m[barriers].ty) as u32 / BARRIER_BYTES * BARRIER_BYTES);
}

/// `barrier`, or if another kernel names it too, a copy for all but such kernels.
fn own_copy(m: &mut Module, barrier: Variable, kernel: Function) -> Variable {
    let user = |m: &Module, slot: Use| m.function_of(m.user(slot).as_inst()?);
    let is_rival = |m: &Module, it: Function| it != kernel && is_kernel(m, it);
    if !m.uses(barrier).filter_map(|it| user(m, it)).any(|it| is_rival(m, it)) {
        return barrier;
    }
    let copy =
        m.add_variable([m.name(barrier), b".", m.name(kernel)].concat(), m[barrier].ty, LOCAL);
    m[copy] = m[barrier].clone();
    m.set_initializer(copy, m.initializer(barrier));
    copy_global_properties(m, copy, barrier);
    m.replace_uses_if(barrier, copy, |m, slot| user(m, slot).is_some_and(|it| !is_rival(m, it)));
    copy
}
