//! `unify-loop-exits`: sends all the edges that leave a loop through one block.

use wavepass_analysis::{Cycle, Loops};
use wavepass_ir::{Block, DomTree, Function, Inst, Module, Op, Visit};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Switch};
use wavepass_transform::{CfgEditor, Hub};

use crate::redirect::unsupported_terminator;

pub const PASS: PassEntry = PassEntry::function("unify-loop-exits", "UnifyLoopExitsPass", run)
    .describe("Gives each loop a single exit block")
    .switches(&[&MAX_FLAGS]);

const MAX_FLAGS: Switch = Switch::count(
    "max-booleans-in-control-flow-hub",
    "Above this many exits, unify-loop-exits numbers them instead of using a flag for each (32)",
);

fn run(cx: &mut Context, function: Function) -> PassResult {
    let max_flags = cx.options.count(&MAX_FLAGS).unwrap_or(32);
    let mut cfg = CfgEditor::keeping_loops(cx.module, function, &mut cx.analyses);
    let outer_first = cfg.loops().walk(cfg.loops().tops().iter().rev().copied());
    let mut changed = false;
    for cycle in outer_first.filter_map(Visit::entered).collect::<Vec<_>>() {
        changed |= unify(cx.module, &mut cfg, cycle, max_flags)?;
    }
    Ok(cfg.finish(function, &mut cx.analyses).if_changed(changed))
}

fn unify(
    m: &mut Module,
    cfg: &mut CfgEditor,
    cycle: Cycle,
    max_flags: u32,
) -> Result<bool, Message> {
    let (mut hub, mut has_split) = (Hub::default(), false);
    for block in cfg.loops().exiting_blocks(m, cycle) {
        let terminator = m.terminator(block);
        match m[terminator].op {
            Op::Br => hub.add(m, block, |to| !cfg.loops().contains(cycle, to)),
            Op::CallBr(_) => {
                let exits = m
                    .targets(terminator)
                    .enumerate()
                    .filter(|&(_, to)| !cfg.loops().contains(cycle, to));
                for (index, _) in exits.collect::<Vec<_>>() {
                    let new = cfg.split_callbr_edge(m, terminator, index);
                    hub.add(m, new, |_| true);
                    has_split = true;
                }
            }
            _ => return Err(unsupported_terminator(m, PASS.name, block)),
        }
    }
    let Some(guards) = cfg.join_exits(m, cycle, &hub, max_flags) else {
        return Ok(has_split);
    };
    for (def, users) in outside_users(m, cfg.loops(), cycle, guards.blocks[0]) {
        let phi = carry_out(m, cfg.dominators(), &hub, def, guards.blocks[0]);
        users.into_iter().for_each(|user| m.replace_operand(user, def, phi));
    }
    Ok(true)
}

/// The values of the loop that are used past its new `exit`, each with those users.
fn outside_users(m: &Module, loops: &Loops, cycle: Cycle, exit: Block) -> Vec<(Inst, Vec<Inst>)> {
    let is_outside =
        |&user: &Inst| m.block_of(user) != exit && !loops.contains(cycle, m.block_of(user));
    let defs = loops.blocks(cycle).iter().flat_map(|&block| m.insts(block));
    let with_users =
        defs.map(|def| (def, m.inst_users(def).filter(is_outside).collect::<Vec<_>>()));
    with_users.filter(|found| !found.1.is_empty()).collect()
}

/// A phi that is `def` on each way out of the loop that has it, and poison on the others.
fn carry_out(m: &mut Module, dominators: &DomTree, hub: &Hub, def: Inst, exit: Block) -> Inst {
    let (ty, name, start) = (m.ty(def), m.suffixed(def, ".moved"), m.block_start(exit));
    let phi = m.build_raw(start).phi(ty, hub.sources().len(), name);
    for from in hub.sources() {
        let is_defined = m.block_of(def) == from || dominators.dominates_block(m, def, from);
        let value = if is_defined { def.into() } else { m.poison(ty) };
        m.add_incoming(phi, value, from);
    }
    phi
}
