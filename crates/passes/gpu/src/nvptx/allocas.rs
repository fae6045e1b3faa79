//! `nvptx-lower-alloca`: shows that stack slots are local memory, by a cast there and back that
//! `infer-address-spaces` can follow.

use wavepass_ir::{CastOp, Function, Inst, Module, Op, Use, Value};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_target::address_space::nvptx;

pub const PASS: PassEntry = PassEntry::function("nvptx-lower-alloca", "NVPTXLowerAlloca", run)
    .describe("Casts each alloca to local memory and back");

fn run(cx: &mut Context, function: Function) -> PassResult {
    let m = &mut *cx.module;
    let is_alloca = |&inst: &Inst| matches!(m[inst].op, Op::Alloca { .. });
    let allocas: Vec<Inst> = m.function_insts(function).filter(is_alloca).collect();
    for &alloca in &allocas {
        let mut b = m.build_at(m.after(alloca));
        let [local, generic] = [nvptx::LOCAL, nvptx::GENERIC].map(|space| b.ptr_type(space));
        let mut pointer = Value::from(alloca);
        b.loc = None;
        if b.ty(alloca) == generic {
            pointer = b.cast(CastOp::AddrSpaceCast, pointer, local, "");
        }
        pointer = b.cast(CastOp::AddrSpaceCast, pointer, generic, "");
        // The type of a derived pointer cannot change with that of its base.
        let keeps_type = m.ty(alloca) == generic;
        m.replace_uses_if(alloca, pointer, |m, slot| gains(m, slot, keeps_type));
    }
    Ok(Preserved::none().if_changed(!allocas.is_empty()))
}

fn gains(m: &Module, slot: Use, keeps_type: bool) -> bool {
    match m.op(m.user(slot)) {
        Some(Op::Load(access)) => !access.volatile,
        Some(Op::Store(access)) => !access.volatile && m.operand_index(slot) == 1,
        Some(Op::Gep(_) | Op::Cast(CastOp::BitCast)) => keeps_type,
        _ => false,
    }
}
