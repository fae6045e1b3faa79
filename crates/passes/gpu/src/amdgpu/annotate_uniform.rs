//! `amdgpu-annotate-uniform`: marks the branches and the loads that the scalar unit can do.

use wavepass_analysis::Uniformity;
use wavepass_analysis::alias::Oracle;
use wavepass_analysis::memory::{MemorySsa, Walker};
use wavepass_ir::{DomTree, Function, Op};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_target::address_space::amdgpu::GLOBAL;
use wavepass_target::is_amdgpu_entry_point;

use super::abi::{mark, require_amdgcn};
use super::clobbers::is_clobbered;

pub const PASS: PassEntry =
    PassEntry::function("amdgpu-annotate-uniform", "AMDGPUAnnotateUniformValuesPass", run)
        .describe("Marks uniform branches and addresses, and loads of memory that cannot change");

fn run(cx: &mut Context, function: Function) -> PassResult {
    require_amdgcn(cx.module, PASS.name)?;
    let uniformity = cx.analysis::<Uniformity>(function);
    let mut memory = cx.analyses.take::<MemorySsa>(cx.module, function);
    let dominators = &cx.analysis::<DomTree>(function);
    let oracle = &mut Oracle::new(&cx.aliases, cx.module, function);
    // Only there is it known what has run before.
    let is_entry_point = is_amdgpu_entry_point(cx.module[function].conv);
    let insts: Vec<_> = cx.module.function_insts(function).collect();
    let mut walker = Walker { m: cx.module, dominators, oracle, memory: &mut memory };
    let mut marks = Vec::new();
    for inst in insts {
        let m = &*walker.m;
        match m[inst].op {
            Op::Br if !uniformity.has_divergent_branch(m.block_of(inst)) => {
                marks.push((inst, "amdgpu.uniform"));
            }
            Op::Load(_) if !uniformity.is_divergent(m.operand(inst, 0)) => {
                let pointer = m.operand(inst, 0);
                marks.extend(pointer.as_inst().map(|it| (it, "amdgpu.uniform")));
                let is_global = m.address_space(m.ty(pointer)) == Some(GLOBAL);
                if is_entry_point && is_global && !is_clobbered(&mut walker, inst) {
                    marks.push((inst, "amdgpu.noclobber"));
                }
            }
            _ => {}
        }
    }
    cx.analyses.put(function, memory);
    for &(inst, name) in &marks {
        let kind = cx.module.md_kind(name);
        mark(cx.module, inst, kind);
    }
    Ok(Preserved::cfg().if_changed(!marks.is_empty()))
}
