//! `instsimplify`: replaces instructions with values that already exist.

use rustc_hash::FxHashSet;
use wavepass_analysis::simplify::simplify_by_rule;
use wavepass_analysis::{Conditions, Preserved, Query};
use wavepass_ir::{Block, DomTree, Function, Inst};
use wavepass_pipeline::{Context, PassEntry, PassResult, RemarkKind};
use wavepass_transform::{erase_if_dead, is_trivially_dead};

use crate::remarks::{describe, rule_remark};

pub const PASS: PassEntry = PassEntry::function("instsimplify", "InstSimplifyPass", run)
    .describe("Replaces instructions with constants or with values that already exist")
    .subset(
        "the rules for CPU intrinsics, garbage collection, relative tables and vector predication",
    );

fn run(context: &mut Context, function: Function) -> PassResult {
    let dominators = context.analysis::<DomTree>(function);
    let (m, host) = (&mut *context.module, &mut *context.host);
    let reports = host.selects_remarks(RemarkKind::Passed, "instsimplify");
    let (version, conditions) = (m[function].version(), Conditions::assumed_in(m, function));
    let query = Query::new(&dominators, &conditions);
    let blocks: Vec<Block> =
        m.blocks(function).filter(|&block| dominators.is_reachable(block)).collect();
    // The first round looks at everything, and later ones at the users of what was replaced.
    let mut wanted: Option<FxHashSet<Inst>> = None;
    while wanted.as_ref().is_none_or(|wanted| !wanted.is_empty()) {
        let mut users = FxHashSet::default();
        for &block in &blocks {
            let mut dead = Vec::new();
            m.for_each_inst_mut(block, |m, inst| {
                if wanted.as_ref().is_some_and(|wanted| !wanted.contains(&inst)) {
                    return;
                }
                if !m.is_unused(inst)
                    && let Some((value, rule)) = simplify_by_rule(m, inst, &query)
                {
                    if reports {
                        host.remark(
                            rule_remark(
                                m,
                                "instsimplify",
                                function,
                                inst,
                                &describe(m, inst),
                                rule,
                            ),
                            m,
                        );
                    }
                    users.extend(m.inst_users(inst));
                    m.replace_all_uses(inst, value);
                }
                dead.extend(is_trivially_dead(m, inst).then_some(inst));
            });
            for inst in dead.into_iter().rev() {
                erase_if_dead(m, inst);
            }
        }
        wanted = Some(users);
    }
    Ok(Preserved::cfg().if_changed(m[function].version() != version))
}
