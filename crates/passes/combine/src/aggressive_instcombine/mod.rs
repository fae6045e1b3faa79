//! `aggressive-instcombine`: recognises idioms that are too long or too rare for `instcombine`.
//!
//! `-pass-remarks=aggressive-instcombine` names the rule behind each change.

mod bits;
mod loads;
mod narrow;
mod products;

use rustc_hash::FxHashSet;
use wavepass_analysis::{Preserved, Query, rules, simplify_inst};
use wavepass_ir::{Block, DomTree, Function};
use wavepass_pipeline::{Context, PassEntry, PassResult, Switch};
use wavepass_transform::{erase_and_find_dead_operands, is_trivially_dead};

use crate::rewriter::Rules;
use crate::rewriter::prelude::*;

const NAME: &str = "aggressive-instcombine";

const MAX_SCAN: Switch = Switch::count(
    "aggressive-instcombine-max-scan-instrs",
    "The most instructions between two loads that are joined",
);

pub const PASS: PassEntry = PassEntry::function(NAME, "AggressiveInstCombinePass", run)
    .describe("Narrows whole expressions, and recognises long idioms of bits and loads")
    .subset("library calls, saturating conversions, and joining stores")
    .switches(&[&MAX_SCAN]);

static NARROWING: Rules = rules! { narrow::narrow_expression };

static IDIOMS: Rules = rules! {
    bits::test_bits_at_once,
    bits::unguard_funnel_shift,
    bits::recognize_popcount,
    loads::recognize_cttz_table,
    loads::join_loads,
    loads::read_repeating_table,
    bits::unshift_tested_terms,
    products::recognize_high_product,
};

fn run(context: &mut Context, function: Function) -> PassResult {
    let dominators = context.analysis::<DomTree>(function);
    let (version, max_scan) =
        (context.module[function].version(), context.options.count(&MAX_SCAN));
    let r = &mut Rewriter::new(context, function, &dominators, NAME, max_scan.unwrap_or(64));
    let blocks = r.live_blocks();

    let insts = blocks.iter().flat_map(|&block| r.insts(block));
    r.touched = insts.filter(|&inst| r[inst].op == Op::Cast(Trunc)).map(Value::from).collect();
    while let Some(cast) = r.touched.pop() {
        if let Some(cast) = cast.as_inst().filter(|&cast| r.is_placed(cast)) {
            r.apply(&NARROWING, cast);
        }
    }

    let mut found_idiom = false;
    for block in blocks {
        let mut next = r.last_inst(block);
        while let Some(inst) = next {
            next = r.prev_inst(inst);
            if let Some(new) = r.apply(&IDIOMS, inst) {
                if new != inst {
                    r.replace_all_uses(inst, new);
                }
                found_idiom = true;
            }
        }
    }
    if found_idiom {
        r.blocks(function).collect::<Vec<_>>().into_iter().for_each(|block| tidy(r, block));
    }
    Ok(Preserved::cfg().if_changed(r[function].version() != version))
}

/// Simplifies the instructions of `block` and what that affects, and erases those that are dead.
fn tidy(m: &mut Module, block: Block) {
    let mut own = m.insts(block).collect::<Vec<_>>().into_iter();
    let (mut pending, mut waiting) = (Vec::new(), FxHashSet::default());
    while let Some(inst) = own.find(|inst| !waiting.contains(inst)).or_else(|| pending.pop()) {
        waiting.remove(&inst);
        if !m.is_placed(inst) {
            continue;
        }
        let mut postpone =
            |other: Inst| pending.extend((other != inst && waiting.insert(other)).then_some(other));
        if !is_trivially_dead(m, inst)
            && let Some(simpler) =
                simplify_inst(m, inst, &Query::default()).filter(|&simpler| simpler != inst)
        {
            m.inst_users(inst).for_each(&mut postpone);
            m.replace_all_uses(inst, simpler);
            if is_trivially_dead(m, inst) {
                m.erase_inst(inst);
            }
        } else if is_trivially_dead(m, inst) {
            erase_and_find_dead_operands(m, inst, postpone);
        }
    }
}
