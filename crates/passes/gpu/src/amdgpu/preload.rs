//! `amdgpu-preload-kernel-arguments`: marks a kernel's first arguments `inreg`, so that the hardware
//! loads them into scalar registers before it starts. Implicit arguments that fit become parameters.

use wavepass_analysis::tracking::strip_constant_offsets;
use wavepass_ir::{
    Arrange, AttrKind, AttrPlace, CallingConv, Flags, Function, Inst, Intrinsic, Module, Op, Type,
};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved, Switch};
use wavepass_target::Feature;
use wavepass_target::kernel_abi::{HIDDEN_ARGUMENT, KernargSegment, implicit_args};
use wavepass_transform::{declare_successor, move_body};

use super::abi::{CODE_OBJECT_VERSION, code_object_version, gpu_of, require_amdgcn};

pub const PASS: PassEntry =
    PassEntry::module("amdgpu-preload-kernel-arguments", "AMDGPUPreloadKernelArgumentsPass", run)
        .describe("Has the hardware put a kernel's first arguments in registers")
        .switches(&[&ENABLED, &COUNT, &CODE_OBJECT_VERSION]);

const ENABLED: Switch = Switch::flag("amdgpu-kernarg-preload", "Whether to preload at all (on)");
const COUNT: Switch =
    Switch::count("amdgpu-kernarg-preload-count", "How many arguments to preload (0)");

/// An implicit argument that can be preloaded.
#[derive(Clone, Copy)]
struct Hidden {
    stem: &'static str,
    axis: usize,
    offset: u64,
    ty: Type,
}

fn hidden_arguments() -> impl Iterator<Item = Hidden> {
    let triples = [
        ("block_count", implicit_args::GROUP_COUNT, Type::I32),
        ("group_size", implicit_args::GROUP_SIZE, Type::I16),
        ("remainder", implicit_args::REMAINDER, Type::I16),
    ];
    triples.into_iter().flat_map(|(stem, offsets, ty)| {
        (0..3).map(move |axis| Hidden { stem, axis, offset: offsets[axis], ty })
    })
}

fn run(cx: &mut Context) -> PassResult {
    require_amdgcn(cx.module, PASS.name)?;
    let (version, wanted) = (code_object_version(cx), cx.options.count(&COUNT).unwrap_or(0));
    let (m, is_enabled, mut changed) = (&mut *cx.module, cx.options.flag_or(&ENABLED, true), false);
    let is_kernel = |&it: &Function| is_enabled && m[it].conv == CallingConv::AMDGPU_KERNEL;
    for kernel in m.functions().filter(is_kernel).collect::<Vec<_>>() {
        let gpu = gpu_of(m, kernel, PASS.name)?;
        if !gpu.has(Feature::KERNARG_PRELOAD) {
            continue;
        }
        let (room, segment) =
            (gpu.preloadable_bytes(m, kernel, version), KernargSegment::of(m, kernel, version));
        let (mut end, mut preloaded) = (0, 0);
        for kernarg in &segment.args {
            let attrs = m.arg_attrs(kernarg.arg);
            let is_wanted = preloaded < wanted as usize || attrs.has(AttrKind::InReg);
            let is_plain = !kernarg.is_by_reference
                && !kernarg.is_hidden
                && !attrs.has(AttrKind::Nest)
                && !m.is_aggregate(kernarg.ty);
            end = kernarg.offset.wrapping_sub(segment.start).wrapping_add(m.alloc_size(kernarg.ty));
            if !is_wanted || !is_plain || end > room {
                break;
            }
            m.add_attr(kernel, AttrPlace::Param(preloaded), AttrKind::InReg);
            (preloaded, changed) = (preloaded + 1, true);
        }
        if preloaded == segment.args.len() {
            let left = room.saturating_sub(segment.implicit_align.round_up(end) + segment.start);
            changed |= preload_hidden(m, kernel, left).is_some();
        }
    }
    Ok(Preserved::none().if_changed(changed))
}

/// Each load of a hidden argument, with that one's index.
fn hidden_loads(m: &Module, kernel: Function) -> Vec<(Inst, usize)> {
    let is_base = |&it: &Inst| m.called_intrinsic(it) == Some(Intrinsic::AMDGCN_IMPLICITARG_PTR);
    let read = |base: Inst, user: Inst| {
        let (load, offset) = match m[user].op {
            Op::Load(_) => (user, 0),
            _ if m.is_ptr(m.ty(user)) => {
                let (start, offset) = strip_constant_offsets(m, user.into(), Flags::empty());
                (m.inst_users(user).next()?, offset.to_u64().filter(|_| start == base)?)
            }
            _ => return None,
        };
        matches!(m[load].op, Op::Load(access) if access.is_simple()).then_some(())?;
        Some((load, hidden_arguments().position(|it| it.offset == offset && it.ty == m.ty(load))?))
    };
    let bases = m.function_insts(kernel).filter(is_base);
    bases.flat_map(|base| m.inst_users(base).filter_map(move |it| read(base, it))).collect()
}

fn preload_hidden(m: &mut Module, old: Function, room: u64) -> Option<()> {
    let fitting =
        hidden_arguments().take_while(|it| it.offset + m.store_size(it.ty) <= room).count();
    let mut loads = hidden_loads(m, old);
    loads.retain(|&(_, index)| index < fitting);
    loads.arrange_by_key(|&(_, index)| index);
    let &(_, last) = loads.last()?;
    let added: Vec<Hidden> = hidden_arguments().take(last + 1).collect();

    let signature = m.signature(m[old].ty);
    let params: Vec<Type> =
        signature.params.iter().copied().chain(added.iter().map(|it| it.ty)).collect();
    let ty = m.function_type(signature.result, &params, signature.variadic);
    let new = declare_successor(m, old, ty, m[old].attrs);
    move_body(m, old, new);
    for (from, to) in m.args(old).zip(m.args(new)) {
        m.replace_all_uses(from, to);
        m.take_name(to, from);
    }
    let hidden: Vec<_> = m.args(new).skip(m.args(old).len()).collect();
    for (&param, Hidden { stem, axis, .. }) in hidden.iter().zip(added) {
        let place = AttrPlace::Param(m.arg_index(param));
        m.add_attr(new, place, AttrKind::InReg);
        m.add_attr(new, place, m.string_attribute(HIDDEN_ARGUMENT, ""));
        m.set_name(param, format!("_hidden_{stem}_{}", ["x", "y", "z"][axis]));
    }
    m.replace_all_uses(old, new);
    m.erase_global(old);
    loads.into_iter().for_each(|(load, index)| m.replace_all_uses(load, hidden[index]));
    Some(())
}
