//! `nvptx-tag-invariant-loads`: marks the loads that may go through the read-only cache.

use wavepass_analysis::alias::objects::all_objects;
use wavepass_ir::{AttrKind, Def, Function, Inst, MdKind, Op, Value};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_target::address_space::nvptx;

use super::kernels::{is_grid_constant, is_kernel, is_only_read};

pub const PASS: PassEntry =
    PassEntry::function("nvptx-tag-invariant-loads", "NVPTXTagInvariantLoadsPass", run)
        .describe("Marks loads of global memory that nothing writes while the kernel runs");

fn run(cx: &mut Context, function: Function) -> PassResult {
    let m = &mut *cx.module;
    let never_changes = |object: Value| match object.def() {
        Def::Arg(arg) if is_kernel(m, function) => {
            is_only_read(m, arg) && m.arg_attrs(arg).has(AttrKind::NoAlias)
                || is_grid_constant(m, function, arg)
        }
        Def::Variable(variable) => m[variable].constant,
        _ => false,
    };
    let needs_tag = |&load: &Inst| {
        matches!(m[load].op, Op::Load(_))
            && m.address_space(m.ty(m.operand(load, 0))) == Some(nvptx::GLOBAL)
            && m.attachment(load, MdKind::INVARIANT_LOAD).is_none()
            && all_objects(m, m.operand(load, 0)).into_iter().all(never_changes)
    };
    let loads: Vec<Inst> = m.function_insts(function).filter(needs_tag).collect();
    for &load in &loads {
        let tag = m.md_tuple(&[]);
        m.set_attachment(load, MdKind::INVARIANT_LOAD, Some(tag));
    }
    Ok(Preserved::none().if_changed(!loads.is_empty()))
}
