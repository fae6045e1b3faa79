//! `amdgpu-rewrite-undef-for-phi`: a uniform phi of one value and `undef` becomes that value.
//!
//! Such a phi gets a scalar register, which the lanes that bring `undef` share with the others.

use wavepass_analysis::Uniformity;
use wavepass_ir::{Block, DomTree, Function, Inst, Module, Value};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};

use super::abi::require_amdgcn;

pub const PASS: PassEntry =
    PassEntry::function("amdgpu-rewrite-undef-for-phi", "AMDGPURewriteUndefForPHIPass", run)
        .describe("Replaces a uniform phi of one value and undef, after a divergent branch");

fn run(cx: &mut Context, function: Function) -> PassResult {
    require_amdgcn(cx.module, PASS.name)?;
    let (uniformity, dominators) =
        (cx.analysis::<Uniformity>(function), cx.analysis::<DomTree>(function));
    let m = &mut *cx.module;
    let mut phis: Vec<Inst> = m.blocks(function).flat_map(|block| m.phis(block)).collect();
    phis.retain(|&phi| {
        let only = only_value(m, &dominators, phi).filter(|_| !uniformity.is_divergent(phi));
        let parted = only.filter(|&(_, fork)| uniformity.has_divergent_branch(fork));
        parted.inspect(|&(value, _)| m.replace_all_uses(phi, value)).is_some()
    });
    phis.iter().for_each(|&phi| m.erase_inst(phi));
    Ok(Preserved::cfg().if_changed(!phis.is_empty()))
}

/// The one defined value of `phi`, if the block that brings it lies before all that bring `undef`.
fn only_value(m: &Module, dominators: &DomTree, phi: Inst) -> Option<(Value, Block)> {
    let join = m.block_of(phi);
    let mut defined = m.incoming(phi).filter(|&(it, _)| it != phi && !m.is_undef_or_poison(it));
    let (value, mut fork) = defined.next()?;
    for (other, from) in defined {
        if other != value {
            return None;
        } else if dominators.dominates(from, fork) {
            fork = from;
        }
    }
    // What a back edge brings does not count.
    let mut undefined = m
        .incoming(phi)
        .filter(|&(it, from)| m.is_undef_or_poison(it) && !dominators.dominates(join, from))
        .peekable();
    let is_covered = undefined.peek().is_some()
        && dominators.dominates(fork, join)
        && undefined.all(|(_, from)| dominators.dominates(fork, from));
    is_covered.then_some((value, fork))
}
