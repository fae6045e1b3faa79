//! `loop-deletion`: erases a loop that does nothing, and a back edge that is never taken.

mod first_trip;

use rustc_hash::FxHashSet;
use wavepass_analysis::evolution::Solver;
use wavepass_analysis::{Cycle, Loops};
use wavepass_ir::expression::fragment;
use wavepass_ir::{AttrKind, Block, DomTree, Field, Intrinsic, Module, RecordKind, Value};
use wavepass_pipeline::{Context, LoopVisit, PassEntry, PassResult, Preserved, RemarkKind, Switch};
use wavepass_transform::CfgEditor;
use wavepass_transform::loops::hoist_out;

use crate::shared::loop_remark;

pub const PASS: PassEntry = PassEntry::on_loops("loop-deletion", "LoopDeletionPass", run)
    .describe("Erases loops that have no effect, and back edges that are never taken")
    .switches(&[&TRY_FIRST_TRIP]);

const TRY_FIRST_TRIP: Switch = Switch::flag(
    "loop-deletion-enable-symbolic-execution",
    "Follow a loop's first trip to see whether it is the last (true)",
);

enum Verdict {
    NeverEntered,
    Idle,
    NeverRepeats,
}

fn run(cx: &mut Context, visit: &mut LoopVisit) -> PassResult {
    let LoopVisit { function, cycle, .. } = *visit;
    let (evolutions, version) = (cx.evolutions(function), cx.module[function].version());
    let (loops, dominators) = (cx.analysis::<Loops>(function), cx.analysis::<DomTree>(function));
    let tries_first_trip = cx.options.flag_or(&TRY_FIRST_TRIP, true);
    let Some(verdict) =
        judge(&mut evolutions.solver(cx.module, &dominators, &loops), cycle, tries_first_trip)
    else {
        return Ok(Preserved::cfg().if_changed(cx.module[function].version() != version));
    };
    evolutions.forget_loop(cx.module, &loops, cycle);
    let reason = match verdict {
        Verdict::NeverEntered => Some(("NeverExecutes", "Loop deleted because it never executes")),
        Verdict::Idle => Some(("Invariant", "Loop deleted because it is invariant")),
        Verdict::NeverRepeats => None,
    };
    if let Some((name, text)) =
        reason.filter(|_| cx.host.wants_remarks(RemarkKind::Passed, "loop-delete"))
    {
        cx.host.remark(
            loop_remark(cx.module, &loops, cycle, RemarkKind::Passed, "loop-delete", name)
                .text(text),
            cx.module,
        );
    }
    drop((loops, dominators));
    let (mut cfg, m) = (
        CfgEditor::keeping_loops(cx.module, function, &mut cx.analyses).and_lcssa(),
        &mut *cx.module,
    );
    match verdict {
        Verdict::NeverRepeats => {
            let phis = cfg.remove_back_edge(m, cycle);
            evolutions.solver(m, cfg.dominators(), cfg.loops()).follow_copies(&phis);
        }
        _ => bypass(m, &mut cfg, cycle, matches!(verdict, Verdict::NeverEntered)),
    }
    visit.deleted(cycle);
    Ok(cfg.finish(function, &mut cx.analyses))
}

fn judge(s: &mut Solver, cycle: Cycle, tries_first_trip: bool) -> Option<Verdict> {
    let exits = s.loops.exits(s.m, cycle);
    if let Some(preheader) = s.loops.preheader(s.m, cycle)
        && s.loops.has_dedicated_exits(s.m, cycle)
        && exits.len() <= 1
        && !exits.iter().any(|&exit| s.m.is_eh_pad(exit))
    {
        if !exits.is_empty() && is_never_reached(s.m, preheader) {
            return Some(Verdict::NeverEntered);
        }
        if exits.iter().all(|&exit| gives_invariants(s, cycle, exit)) && has_no_effect(s, cycle) {
            return Some(Verdict::Idle);
        }
    }
    s.loops.latch(s.m, cycle)?;
    let never_repeats = s.most_back_edges(cycle).is_some_and(|most| most.is_zero())
        || match s.back_edges(cycle) {
            Some(count) if s[count].is_zero() => true,
            Some(count) if s.is_non_zero(count) => false,
            _ => tries_first_trip && first_trip::is_the_last(s, cycle) == Some(true),
        };
    never_repeats.then_some(Verdict::NeverRepeats)
}

fn is_never_reached(m: &Module, block: Block) -> bool {
    !m.is_entry_block(block)
        && m.predecessors(block).all(|from| match m.as_conditional_branch(m.terminator(from)) {
            Some((Value::TRUE, taken, _) | (Value::FALSE, _, taken)) => taken != block,
            _ => false,
        })
}

/// This hoists the values, as far as it gets.
fn gives_invariants(s: &mut Solver, cycle: Cycle, exit: Block) -> bool {
    s.m.phis(exit).collect::<Vec<_>>().into_iter().all(|phi| {
        let value = s.m.operand(phi, 0);
        s.m.operands(phi).iter().all(|&entry| entry == value)
            && hoist_out(s.m, s.loops, cycle, value)
    })
}

/// To go on for ever is an effect too.
fn has_no_effect(s: &mut Solver, cycle: Cycle) -> bool {
    let (m, loops) = (&*s.m, s.loops);
    let is_hint = |inst| {
        matches!(
            m.called_intrinsic(inst),
            Some(
                Intrinsic::ASSUME
                    | Intrinsic::PSEUDOPROBE
                    | Intrinsic::EXPERIMENTAL_NOALIAS_SCOPE_DECL
            )
        )
    };
    if loops
        .blocks(cycle)
        .iter()
        .flat_map(|&block| m.insts(block))
        .any(|inst| m.may_have_side_effects(inst) && !is_hint(inst))
    {
        return false;
    }
    if [AttrKind::MustProgress, AttrKind::WillReturn]
        .iter()
        .any(|&kind| m.function_has_attr(s.function, kind))
    {
        return true;
    }
    let mut pending = Vec::from_iter(loops.holds_only_loops(m, cycle).then_some(cycle));
    while let Some(cycle) = pending.pop() {
        if !loops.must_progress(s.m, cycle) {
            if s.most_back_edges(cycle).is_none() {
                return false;
            }
            pending.extend(loops.children(cycle));
        }
        if pending.is_empty() {
            return true;
        }
    }
    false
}

/// Leads the preheader straight to the exit, and erases the loop.
fn bypass(m: &mut Module, cfg: &mut CfgEditor, cycle: Cycle, is_never_entered: bool) {
    let preheader = cfg.loops().preheader(m, cycle).expect("the loop was judged to have one");
    let exit = cfg.loops().exit_targets(m, cycle).next();
    let (header, mut old) = (cfg.loops().header(cycle), m.terminator(preheader));
    if let Some(exit) = exit {
        for phi in m.phis(exit).collect::<Vec<_>>() {
            if is_never_entered {
                let poison = m.poison(m.ty(phi));
                m.set_operand(phi, 0, poison);
            }
            m.set_incoming_block(phi, 0, preheader);
            m.remove_incoming_if(phi, |_, from| from != preheader);
        }
        keep_last_descriptions(m, cfg.loops(), cycle, exit);
        // One edge at a time, so that the exit never seems unreachable.
        old = cfg.rewire(m, &[preheader], |m| {
            let both = m.build_at(old).branch(Value::FALSE, header, exit);
            m.erase_inst(old);
            both
        });
    }
    cfg.rewire(m, &[preheader], |m| {
        let mut builder = m.build_at(old);
        match exit {
            Some(exit) => builder.jump(exit),
            None => builder.unreachable(),
        };
        m.erase_inst(old);
    });
    for inst in
        cfg.loops().blocks(cycle).iter().flat_map(|&block| m.insts(block)).collect::<Vec<_>>()
    {
        if !m.is_unused(inst) {
            let poison = m.poison(m.ty(inst));
            m.replace_uses_if(inst, poison, |m, slot| {
                m.user(slot)
                    .as_inst()
                    .is_some_and(|it| !cfg.loops().contains(cycle, m.block_of(it)))
            });
        }
    }
    cfg.erase_loop(m, cycle);
}

/// One record of each variable goes to the exit, so that an older value does not seem to last.
fn keep_last_descriptions(m: &mut Module, loops: &Loops, cycle: Cycle, exit: Block) {
    let mut seen = FxHashSet::default();
    let records = loops
        .blocks(cycle)
        .iter()
        .flat_map(|&block| m.insts(block))
        .flat_map(|inst| m.records(inst));
    let is_first = |&record: &_| {
        let data: &wavepass_ir::RecordData = &m[record];
        data.kind != RecordKind::Label
            && seen.insert((
                data.variable,
                fragment(m.expression_elements(data.expression)),
                m.field(data.loc, Field::InlinedAt),
            ))
    };
    for record in records.filter(is_first).collect::<Vec<_>>().into_iter().rev() {
        m.remove_record(record);
        m.insert_record(record, m.first_insertion_point(exit));
    }
}
