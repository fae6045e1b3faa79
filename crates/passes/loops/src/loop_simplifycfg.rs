//! `loop-simplifycfg`: folds a loop's constant branches and joins its blocks, and leaves it a loop.

use rustc_hash::FxHashSet;
use wavepass_analysis::evolution::Evolutions;
use wavepass_analysis::{Cycle, Loops};
use wavepass_ir::{Block, EdgeChange, Function, Inst, MdKind, Module, Op, Position, Type, Value};
use wavepass_pipeline::{Context, LoopVisit, PassEntry, PassResult, Switch};
use wavepass_transform::loops::Closer;
use wavepass_transform::{
    CfgEditor, keep_branch_weights, remove_predecessor, remove_predecessor_keeping_phis,
};

use crate::shared::{editor_for, split_edge_to_header};

pub const PASS: PassEntry = PassEntry::on_loops("loop-simplifycfg", "LoopSimplifyCFGPass", run)
    .describe("Folds the constant branches of a loop, and joins blocks that follow each other")
    .switches(&[&FOLD_BRANCHES]);

const FOLD_BRANCHES: Switch = Switch::flag(
    "enable-loop-simplifycfg-term-folding",
    "Let loop-simplifycfg fold constant branches (true)",
);

fn run(cx: &mut Context, visit: &mut LoopVisit) -> PassResult {
    let LoopVisit { function, cycle, .. } = *visit;
    let (evolutions, mut cfg) = (cx.analyses.cached::<Evolutions>(function), editor_for(cx, visit));
    let (m, evolutions) = (&mut *cx.module, evolutions.as_deref());
    let may_fold = cx.options.flag_or(&FOLD_BRANCHES, true);
    let plan = may_fold.then(|| plan(m, cfg.loops(), cycle)).flatten();
    let mut changed = plan.is_some();
    if let Some(plan) = plan {
        evolutions.inspect(|it| it.forget_nest(m, cfg.loops(), cycle));
        let mut folder = Folder { m, cfg: &mut cfg, evolutions, function, cycle };
        if !plan.dead_exits.is_empty() {
            folder.keep_exits_reachable(&plan);
        }
        folder.fold(&plan);
    }
    for block in cfg.loops().blocks(cycle).to_vec() {
        let follows = |from: Block| {
            m.single_successor(from).is_some() && cfg.loops().innermost(from) == Some(cycle)
        };
        if m.single_predecessor(block).is_some_and(follows) {
            cfg.merge_into_predecessor(m, block);
            changed = true;
        }
    }
    evolutions.filter(|_| changed).inspect(|it| it.forget_nest(m, cfg.loops(), cycle));
    let mut preserved = cfg.finish(function, &mut cx.analyses);
    preserved.forget_cfg();
    Ok(preserved.if_changed(changed))
}

#[derive(Default)]
struct Plan {
    /// Each block whose branch is decided, and where it goes.
    decided: Vec<(Block, Block)>,
    dead: Vec<Block>,
    live_exits: Vec<Block>,
    dead_exits: Vec<Block>,
}

fn decided_target(m: &Module, block: Block) -> Option<Block> {
    let branch = m.terminator(block);
    match m.as_conditional_branch(branch) {
        Some((Value::TRUE, taken, _) | (Value::FALSE, _, taken)) => Some(taken),
        Some((_, yes, no)) => (yes == no).then_some(yes),
        None if m[branch].op == Op::Switch && m.as_int(m.operand(branch, 0)).is_some() => {
            let case = m.cases(branch).find(|&(value, _)| value == m.operand(branch, 0));
            Some(case.map_or(m.successor(branch, 0), |(_, target)| target))
        }
        None => None,
    }
}

/// `None` if there is nothing to fold, or if a block that stays would then be no part of the loop.
fn plan(m: &Module, loops: &Loops, cycle: Cycle) -> Option<Plan> {
    // An inner loop has had its own turn.
    let decision = |it| decided_target(m, it).filter(|_| loops.innermost(it) == Some(cycle));
    let taken = |from| {
        let only = decision(from);
        m.successors(from).filter(move |&to| only.is_none_or(|it| it == to))
    };
    loops.blocks(cycle).iter().find_map(|&block| decision(block))?;
    let (latch, header) = (loops.latch(m, cycle)?, loops.header(cycle));
    loops.preheader(m, cycle)?;
    let order = loops.reverse_postorder(m, cycle);
    let mut passed = FxHashSet::default();
    let (mut plan, mut live) = (Plan::default(), FxHashSet::from_iter([header]));
    for &block in &order {
        if m.successors(block).any(|to| passed.contains(&to) && loops.headed_by(to).is_none()) {
            return None;
        }
        passed.insert(block);
        if live.contains(&block) {
            plan.decided.extend(decision(block).map(|target| (block, target)));
            live.extend(taken(block));
        } else {
            plan.dead.push(block);
        }
    }
    if !live.contains(&latch) || taken(latch).all(|to| to != header) {
        return None;
    }
    let mut looped = FxHashSet::from_iter([latch]);
    for &block in order.iter().rev().filter(|it| live.contains(it)) {
        if taken(block).any(|to| looped.contains(&to)) {
            looped.insert(block);
        }
    }
    (plan.live_exits, plan.dead_exits) =
        loops.exits(m, cycle).into_iter().partition(|exit| live.contains(exit));
    plan.dead_exits.retain(|&exit| m.predecessors(exit).all(|from| loops.contains(cycle, from)));
    let is_whole = looped.len() + plan.dead.len() == order.len();
    let may_cut_off = plan.dead_exits.is_empty() || !lets_token_out(m, loops, cycle);
    (is_whole && may_cut_off && !plan.decided.is_empty()).then_some(plan)
}

/// No phi can carry a token, so its users rely on the loop coming before them.
fn lets_token_out(m: &Module, loops: &Loops, cycle: Cycle) -> bool {
    let insts = loops.blocks(cycle).iter().flat_map(|&block| m.insts(block));
    let mut users = insts.filter(|&it| m.is_token_like(m.ty(it))).flat_map(|it| m.inst_users(it));
    users.any(|user| !loops.contains(cycle, m.block_of(user)))
}

struct Folder<'a> {
    m: &'a mut Module,
    cfg: &'a mut CfgEditor,
    evolutions: Option<&'a Evolutions>,
    function: Function,
    cycle: Cycle,
}

impl Folder<'_> {
    /// A loop pass must not erase code outside its loop. So the exits that are about to die hang
    /// from a switch before the loop, which never takes them.
    fn keep_exits_reachable(&mut self, plan: &Plan) {
        let Self { m, cfg, evolutions, function, cycle } = self;
        let (fork, preheader) = split_edge_to_header(m, cfg, *cycle);
        let (jump, zero) = (m.terminator(fork), m.const_u64(Type::I32, 0));
        let switch = m.build_at(jump).switch(zero, preheader, 10);
        m.erase_inst(jump);
        for (number, &exit) in (1..).zip(&plan.dead_exits) {
            let leading = |&it: &Inst| matches!(m[it].op, Op::Phi | Op::LandingPad { .. });
            for inst in m.insts(exit).take_while(leading).collect::<Vec<_>>() {
                evolutions.inspect(|it| it.forget_value(m, inst));
                let poison = m.poison(m.ty(inst));
                m.replace_all_uses(inst, poison);
                m.erase_inst(inst);
            }
            let value = m.const_u64(Type::I32, number);
            m.add_case(switch, value, exit);
        }
        if m.attachment(*function, MdKind::PROF).is_some() {
            let mut weights = vec![0; 1 + plan.dead_exits.len()];
            weights[0] = 1;
            keep_branch_weights(m, switch, &weights);
        }
        let added: Vec<_> = plan.dead_exits.iter().map(|&it| EdgeChange::added(fork, it)).collect();
        cfg.note_edges(m, *function, &added);

        let loops = cfg.loops();
        let homes = plan.live_exits.iter().filter_map(|&exit| loops.common(exit, fork));
        let parent = homes.max_by_key(|&it| loops.depth(it));
        let left = loops.ancestors(*cycle).skip(1).take_while(|&it| Some(it) != parent);
        if let Some(outermost) = left.last() {
            cfg.move_loop_out(*cycle, preheader, parent);
            let mut closer = Closer::new(m, cfg.dominators(), cfg.loops());
            closer.close_nest(outermost);
            closer.finish(*evolutions);
        }
    }

    fn fold(&mut self, plan: &Plan) {
        let Self { m, cfg, function, cycle, .. } = self;
        let (mut lost, mut seen) = (Vec::new(), FxHashSet::default());
        for &(block, target) in &plan.decided {
            let (mut others, mut repeats): (Vec<Block>, Vec<Block>) =
                m.successors(block).partition(|&it| it != target);
            lost.extend(others.iter().map(|&to| (block, to)).filter(|&it| seen.insert(it)));
            repeats.pop();
            others.append(&mut repeats);
            for to in others {
                match cfg.loops().contains(*cycle, to) {
                    true => remove_predecessor(m, to, block),
                    false => remove_predecessor_keeping_phis(m, to, block),
                }
            }
            let branch = m.terminator(block);
            m.build_at(branch).jump(target);
            m.erase_inst(branch);
        }
        cfg.note_dead_blocks(m, *cycle, &plan.dead);
        for &block in &plan.dead {
            for to in m.successors(block).collect::<Vec<_>>() {
                remove_predecessor_keeping_phis(m, to, block);
                lost.extend(seen.insert((block, to)).then_some((block, to)));
            }
            while let Some(last) = m.last_inst(block) {
                if !m.is_unused(last) {
                    let poison = m.poison(m.ty(last));
                    m.replace_all_uses(last, poison);
                }
                m.erase_inst(last);
            }
            m.build_raw(Position::End(block)).unreachable();
        }
        let lost: Vec<_> =
            lost.into_iter().map(|(from, to)| EdgeChange::removed(from, to)).collect();
        cfg.note_edges(m, *function, &lost);
        plan.decided.iter().for_each(|&(_, target)| cfg.note_fewer_edges(m, target));
        plan.dead.iter().for_each(|&block| m.erase_block(block));
    }
}
