//! `amdgpu-always-inline`: marks the functions that cannot stay calls as `alwaysinline`.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use wavepass_ir::{
    AttrKind, AttrPlace, Function, Linkage, Module, Triple, Value, Visit, depth_first,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved, Switch};
use wavepass_target::address_space::amdgpu::{LOCAL, REGION};
use wavepass_target::is_amdgpu_entry_point;

use super::abi::require_amdgpu;

pub const PASS: PassEntry =
    PassEntry::module("amdgpu-always-inline", "AMDGPUAlwaysInlinePass", run)
        .describe("Marks the functions that must be inlined into kernels")
        .switches(&[&CALLS, &STRESS, &LOWERS_LDS]);

const CALLS: Switch =
    Switch::flag("amdgpu-function-calls", "Whether the back end may make calls (on for amdgcn)");
const STRESS: Switch = Switch::flag("amdgpu-stress-function-calls", "Marks functions noinline");
const LOWERS_LDS: Switch = Switch::flag(
    "amdgpu-enable-lower-module-lds",
    "Whether a function that is no kernel may use LDS (on)",
);

fn run(cx: &mut Context) -> PassResult {
    require_amdgpu(cx.module, PASS.name)?;
    let (m, mut changed) = (&mut *cx.module, false);
    let is_amdgcn = Triple::parse(&m.triple).is_amdgcn();
    for alias in m.aliases().collect::<Vec<_>>() {
        let target = m.operand(alias, 0);
        if target.as_function().is_some()
            && (!is_amdgcn || m.global(alias).linkage == Linkage::Internal)
        {
            m.replace_all_uses(alias, target);
            m.erase_global(alias);
            changed = true;
        }
    }
    let mut inlined = users_of_shared_memory(m, cx.options.flag_or(&LOWERS_LDS, true));
    inlined.iter().for_each(|&it| m.remove_attr(it, AttrPlace::Function, AttrKind::NoInline));
    for function in m.definitions().filter(|&it| !m.is_unused(it)).collect::<Vec<_>>() {
        if cx.options.flag(&STRESS) {
            if !m.function_has_attr(function, AttrKind::AlwaysInline)
                && !inlined.contains(&function)
            {
                m.add_function_attr(function, AttrKind::NoInline);
                changed = true;
            }
        } else if !cx.options.flag_or(&CALLS, is_amdgcn)
            && !m.function_has_attr(function, AttrKind::NoInline)
        {
            inlined.insert(function);
        }
    }
    inlined.iter().for_each(|&it| m.add_function_attr(it, AttrKind::AlwaysInline));
    Ok(Preserved::none().if_changed(changed || !inlined.is_empty()))
}

/// The functions on the way from kernels to memory that only a kernel may name.
fn users_of_shared_memory(m: &Module, lowers_lds: bool) -> IndexSet<Function, FxBuildHasher> {
    let variables = m.variables().filter(|&it| match m.address_space(m.ty(it)) {
        Some(LOCAL) => !lowers_lds,
        space => space == Some(REGION),
    });
    let holder = |user: Value| match user.as_inst() {
        Some(inst) => {
            m.function_of(inst).filter(|&it| !is_amdgpu_entry_point(m[it].conv)).map(Value::from)
        }
        None => Some(user),
    };
    let reached = depth_first(variables.map(Value::from), |it| m.users(it).filter_map(holder));
    reached.filter_map(Visit::entered).filter_map(Value::as_function).collect()
}
