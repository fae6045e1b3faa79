//! `amdgpu-late-codegenprepare`: works in whole registers where the IR has narrower values.

mod packing;

use wavepass_analysis::tracking::strip_constant_offsets;
use wavepass_analysis::{Conditions, Query, Uniformity};
use wavepass_ir::{Access, Align, BinOp, CastOp, Flags, Function, Inst, MdKind, Module, Op, Type};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved, Switch};
use wavepass_target::address_space::amdgpu::{CONSTANT, CONSTANT_32_BIT};
use wavepass_transform::erase_if_dead;

use self::packing::Packer;
use super::abi::gpu_of;
use crate::emit::Emitter;

pub const PASS: PassEntry =
    PassEntry::function("amdgpu-late-codegenprepare", "AMDGPULateCodeGenPreparePass", run)
        .describe("Widens narrow constant loads, and packs vectors of bytes between blocks")
        .switches(&[&WIDEN_LOADS]);

const WIDEN_LOADS: Switch = Switch::flag(
    "amdgpu-late-codegenprepare-widen-constant-loads",
    "A uniform load of a few constant bytes loads the word around them (on)",
);

fn run(cx: &mut Context, function: Function) -> PassResult {
    let (gpu, m) = (gpu_of(cx.module, function, PASS.name)?, &*cx.module);
    let widens = cx.options.flag_or(&WIDEN_LOADS, true)
        && !gpu.has_narrow_scalar_loads()
        && m.function_insts(function).any(|it| is_narrow_constant_load(m, it));
    let uniformity = widens.then(|| cx.analysis::<Uniformity>(function));
    let m = &mut *cx.module;
    let assumptions = Conditions::assumed_in(m, function);
    let mut packer = Packer::new(gpu);
    let mut next_block = m.blocks(function).next_back();
    while let Some(block) = next_block {
        let mut next = m.last_inst(block);
        while let Some(inst) = next {
            next = m.prev_inst(inst);
            if is_narrow_constant_load(m, inst)
                && uniformity.as_ref().is_some_and(|it| !it.is_divergent(inst))
            {
                widen(m, inst, &assumptions, &mut packer.replaced);
            }
            packer.pack(m, inst);
        }
        next_block = m.prev_block(block);
    }
    for inst in packer.replaced.into_iter().rev() {
        if !m.is_erased(inst) {
            erase_if_dead(m, inst);
        }
    }
    Ok(Preserved::cfg())
}

fn is_narrow_constant_load(m: &Module, inst: Inst) -> bool {
    let (Op::Load(access), ty) = (m[inst].op, m.ty(inst)) else { return false };
    access.align.bytes() < 4
        && matches!(m.address_space(m.ty(m.operand(inst, 0))), Some(CONSTANT | CONSTANT_32_BIT))
        && access.is_simple()
        && !m.is_aggregate(ty)
        && !m.is_scalable(ty)
        && m.store_size(ty) < 4
        && access.align >= m.abi_align(ty)
}

/// The scalar unit loads only whole words, so the place of `load` in its word must be known.
fn widen(m: &mut Module, load: Inst, assumptions: &Conditions, replaced: &mut Vec<Inst>) {
    let (ty, pointer, word_align) = (m.ty(load), m.operand(load, 0), Align::from_log2(2));
    let (base, offset) = strip_constant_offsets(m, pointer, Flags::empty());
    let facts = Query { conditions: Some(assumptions), ..Query::default() }.facts(m);
    let Some(offset) = offset.to_i64().filter(|_| facts.known_bits(base).trailing_zeros() >= 2)
    else {
        return;
    };
    let byte = offset & 3;
    if byte == 0 {
        m[load].op = Op::Load(Access::simple(word_align));
        return;
    }
    let (pointer_type, bits) = (m.ty(pointer), m.int_type(m.size_in_bits(ty) as u32));
    let e = &mut Emitter::at(m, load);
    let start = [
        e.convert(CastOp::AddrSpaceCast, base, pointer_type),
        e.const_i64(Type::I64, offset - byte),
    ];
    let address = e.gep(Type::I8, &start, Flags::empty(), "");
    let word = e.load(Type::I32, address, Access::simple(word_align), "");
    e.copy_metadata(word, load);
    e.set_attachment(word, MdKind::RANGE, None);
    let shifted = e.apply_const(BinOp::LShr, word.into(), byte * 8);
    let low = e.convert(CastOp::Trunc, shifted, bits);
    let result = e.convert(CastOp::BitCast, low, ty);
    e.replace_all_uses(load, result);
    replaced.push(load);
}
