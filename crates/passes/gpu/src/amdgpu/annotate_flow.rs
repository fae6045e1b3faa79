//! `si-annotate-control-flow`: spells out, in structured control flow, where the mask of active
//! lanes narrows and where it widens again.

use rustc_hash::FxHashSet;
use wavepass_analysis::{Cycle, Uniformity};
use wavepass_ir::{Block, DomTree, Function, Inst, Intrinsic, Module, Op, Type, Value};
use wavepass_pipeline::{Context, Message, PassEntry, PassResult, Preserved};
use wavepass_transform::{CfgEditor, erase_if_only_self_serving};

use super::abi::gpu_of;
use crate::emit::Emitter;

pub const PASS: PassEntry =
    PassEntry::function("si-annotate-control-flow", "SIAnnotateControlFlowPass", run)
        .describe("Adds the intrinsics that mask lanes off at divergent branches and loops");

fn run(cx: &mut Context, function: Function) -> PassResult {
    let mask_type = cx.module.int_type(gpu_of(cx.module, function, PASS.name)?.mask_bits());
    let uniformity = &cx.analysis::<Uniformity>(function);
    let mut cfg = CfgEditor::keeping_loops(cx.module, function, &mut cx.analyses);
    let version = cx.module[function].version();
    let mut annotator =
        Annotator { m: cx.module, cfg: &mut cfg, uniformity, mask_type, waiting: Vec::new() };
    annotator.walk(function)?;
    _ = cfg.finish(function, &mut cx.analyses);
    Ok(Preserved::none().and::<DomTree>().if_changed(cx.module[function].version() != version))
}

/// Lanes that sit out until the wave gets to `join`.
#[derive(Clone, Copy)]
struct Waiting {
    lanes: Inst,
    join: Block,
}

struct Annotator<'a> {
    m: &'a mut Module,
    cfg: &'a mut CfgEditor,
    uniformity: &'a Uniformity,
    mask_type: Type,
    /// The innermost last.
    waiting: Vec<Waiting>,
}

impl Annotator<'_> {
    /// Depth first, over edges that are split on the way.
    fn walk(&mut self, function: Function) -> Result<(), Message> {
        let entry = self.m.entry_block(function);
        let (mut seen, mut path) = (FxHashSet::from_iter([entry]), vec![(entry, 0)]);
        self.visit(entry, &seen)?;
        while let Some((block, taken)) = path.last_mut() {
            let last = self.m.terminator(*block);
            if *taken == self.m.successor_count(last) {
                path.pop();
                continue;
            }
            let next = self.m.successor(last, *taken);
            *taken += 1;
            if seen.insert(next) {
                self.visit(next, &seen)?;
                path.push((next, 0));
            }
        }
        self.waiting.last().map_or(Ok(()), |open| Err(self.unstructured(open.lanes)))
    }

    fn unstructured(&self, lanes: Inst) -> Message {
        Message::new("failed to annotate CFG: the lanes that part here do not meet again in order")
            .with_hint("run amdgpu-unify-divergent-exit-nodes and structurizecfg first")
            .at(self.m.origin(lanes))
    }

    fn visit(&mut self, block: Block, seen: &FxHashSet<Block>) -> Result<(), Message> {
        let last = self.m.terminator(block);
        let arrived = self.waiting.last().copied().filter(|it| it.join == block);
        let Some((condition, _, no)) = self.m.as_conditional_branch(last) else {
            return arrived.map_or(Ok(()), |it| self.rejoin(it));
        };
        let (diverges, leads_back) = (self.diverges(last), seen.contains(&no));
        if let Some(arrived) = arrived {
            if let Some(flag) = self.else_flag(block, condition).filter(|_| !leads_back) {
                if diverges {
                    self.waiting.pop();
                    let types = [self.mask_type; 2];
                    self.part(last, Intrinsic::AMDGCN_ELSE, &types, arrived.lanes.into());
                }
                erase_if_only_self_serving(self.m, flag);
                return Ok(());
            }
            self.rejoin(arrived)?;
        }
        // Rejoining may have put a block on the edge.
        let no = self.m.successor(last, 1);
        if diverges && !leads_back {
            self.part(last, Intrinsic::AMDGCN_IF, &[self.mask_type], condition);
        } else if diverges
            && self.cfg.dominators().dominates(no, block)
            && let Some(cycle) = self.cfg.loops().innermost(block)
        {
            self.leave_one_by_one(last, cycle);
        }
        Ok(())
    }

    fn diverges(&self, branch: Inst) -> bool {
        let kind = self.m.find_md_kind("structurizecfg.uniform");
        self.uniformity.has_divergent_branch(self.m.block_of(branch))
            && kind.is_none_or(|kind| self.m.attachment(branch, kind).is_none())
    }

    /// `condition`, if it is a phi that holds for just the lanes that skipped the code before.
    fn else_flag(&self, block: Block, condition: Value) -> Option<Inst> {
        let m = &*self.m;
        let phi = m.as_phi(condition).filter(|&it| m.block_of(it) == block)?;
        let fork = self.cfg.dominators().idom(block)?;
        let is_flag = m.incoming(phi).all(|(value, from)| value == Value::bool(from == fork));
        let kills =
            || m.insts(block).any(|it| m.called_intrinsic(it) == Some(Intrinsic::AMDGCN_KILL));
        (is_flag && !kills()).then_some(phi)
    }

    fn part(&mut self, branch: Inst, intrinsic: Intrinsic, types: &[Type], input: Value) {
        let e = &mut Emitter::at(self.m, branch);
        let pair = e.intrinsic(intrinsic, types, &[input]);
        let [any_enters, lanes] = [0, 1].map(|index| e.extract_value(pair, &[index], ""));
        e.set_operand(branch, 0, any_enters);
        let join = e.successor(branch, 1);
        self.waiting.extend(lanes.as_inst().map(|lanes| Waiting { lanes, join }));
    }

    /// The loop goes on until every lane has wanted to leave it.
    fn leave_one_by_one(&mut self, branch: Inst, cycle: Cycle) {
        let (leaves, place) = (self.m.operand(branch, 0), self.place_of_break(branch, cycle));
        let (m, types) = (&mut *self.m, [self.mask_type]);
        let (latch, exit, header) =
            (m.block_of(branch), m.successor(branch, 0), m.successor(branch, 1));
        let start = m.block_start(header);
        let gone = m.build_raw(start).phi(self.mask_type, 0, "phi.broken");
        let arguments = [leaves, gone.into()];
        let lanes =
            m.build_at(place).call_intrinsic(Intrinsic::AMDGCN_IF_BREAK, &types, &arguments, "");
        for from in m.predecessors(header).collect::<Vec<_>>() {
            let is_earlier_latch = self.cfg.loops().contains(cycle, from)
                && self.cfg.dominators().dominates(from, latch);
            let value = match is_earlier_latch {
                _ if from == latch => lanes.into(),
                true => gone.into(),
                false => m.null(self.mask_type),
            };
            m.add_incoming(gone, value, from);
        }
        let all_gone =
            Emitter::at(m, branch).intrinsic(Intrinsic::AMDGCN_LOOP, &types, &[lanes.into()]);
        m.set_operand(branch, 0, all_gone);
        self.waiting.push(Waiting { lanes, join: exit });
    }

    /// The instruction before which the lanes that will leave at `branch` are noted.
    fn place_of_break(&self, branch: Inst, cycle: Cycle) -> Inst {
        let (m, loops) = (&*self.m, self.cfg.loops());
        let (leaves, header) = (m.operand(branch, 0), loops.header(cycle));
        match leaves.as_inst().map(|it| m.block_of(it)) {
            Some(home) if loops.innermost(home) == Some(cycle) => m.terminator(home),
            Some(home) if loops.contains(cycle, home) => branch,
            None if leaves == Value::TRUE => branch,
            None if leaves.is_constant() => m.terminator(header),
            _ => {
                let does_work = |&it: &Inst| m[it].op != Op::Phi && !m.is_lifetime_marker(it);
                m.insts(header).find(does_work).unwrap_or(branch)
            }
        }
    }

    fn rejoin(&mut self, Waiting { lanes, mut join }: Waiting) -> Result<(), Message> {
        self.waiting.pop();
        // The lanes come back once, and not on every trip of a loop that starts here.
        if let Some(cycle) = self.cfg.loops().headed_by(join) {
            let is_outside = |&from: &Block| !self.cfg.loops().contains(cycle, from);
            let entries: Vec<Block> = self.m.predecessors(join).filter(is_outside).collect();
            let before = self.cfg.split_predecessors(self.m, join, &entries, "endcf.split");
            join = before.ok_or_else(|| self.unstructured(lanes))?;
        }
        let first = self.m.first_insertion_point(join).next_inst();
        if first.is_some_and(|it| self.m[it].op == Op::Unreachable) {
            return Ok(());
        }
        let fork = self.m.block_of(lanes);
        if !self.cfg.dominators().dominates(fork, join) {
            let on_edge = self.cfg.split_critical_edge(self.m, fork, join);
            join = on_edge.ok_or_else(|| self.unstructured(lanes))?;
        }
        let start = self.m.first_insertion_point(join);
        let mut b = self.m.build_raw(start);
        b.call_intrinsic(Intrinsic::AMDGCN_END_CF, &[self.mask_type], &[lanes.into()], "");
        Ok(())
    }
}
