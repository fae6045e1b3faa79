//! Folds what has become simple now that trips stand in a row.

use wavepass_analysis::alias::Oracle;
use wavepass_analysis::evolution::Expr;
use wavepass_analysis::memory::{MemorySsa, Walker};
use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::simplify::simplify_inst;
use wavepass_analysis::tracking::Conditions;
use wavepass_analysis::{Cycle, Query, ScopedMap};
use wavepass_ir::{BinOp, Block, Flags, Inst, Module, Op, Visit, depth_first};
use wavepass_transform::expand::Expander;
use wavepass_transform::loops::Inductions;
use wavepass_transform::{erase_if_dead, is_trivially_dead, remove_redundant_records};

use super::Unroller;
use crate::shared::expansion_budget;

impl Unroller<'_, '_> {
    pub(super) fn tidy(&mut self, cycle: Cycle, is_still_loop: bool, merges_loads: bool) {
        if is_still_loop {
            let budget = expansion_budget(self.cx, self.function);
            let mut s = self.solver();
            let phis: Vec<Inst> = s.m.phis(s.loops.header(cycle)).collect();
            let mut inductions =
                Inductions::new(&mut s, cycle, Expander::with_one_counter(), budget);
            phis.into_iter().for_each(|phi| inductions.simplify_users(phi, None));
            while let Some(inst) = inductions.dead.pop() {
                erase_if_dead(inductions.s.m, inst);
            }
        }
        if is_still_loop && merges_loads {
            self.merge_loads(cycle);
        }
        let blocks = self.cfg.loops().blocks(cycle).to_vec();
        self.fold(&blocks, true);
    }

    pub(super) fn fold(&mut self, blocks: &[Block], is_thorough: bool) {
        let (conditions, m) =
            (Conditions::assumed_in(self.cx.module, self.function), &mut *self.cx.module);
        let query = Query::new(self.cfg.dominators(), &conditions);
        for &block in blocks {
            if is_thorough && m.subprogram(self.function).is_some() {
                remove_redundant_records(m, block);
            }
            let mut dead = Vec::new();
            m.for_each_inst_mut(block, |m, inst| {
                if let Some(value) = simplify_inst(m, inst, &query)
                    .filter(|&it| self.cfg.loops().stays_closed_on_replacing(m, inst, it))
                {
                    m.replace_all_uses(inst, value);
                }
                dead.extend(is_trivially_dead(m, inst).then_some(inst));
                dead.extend(
                    is_thorough
                        .then(|| add_constants_first(m, inst))
                        .flatten()
                        .filter(|&it| is_trivially_dead(m, it)),
                );
            });
            dead.into_iter().rev().for_each(|inst| _ = erase_if_dead(m, inst));
        }
    }

    /// Replaces each load by an earlier one from the same address, if nothing may write between them.
    fn merge_loads(&mut self, cycle: Cycle) {
        let (dominators, loops, aliases) =
            (self.cfg.dominators(), self.cfg.loops(), &self.cx.analyses.aliases);
        let mut s = self.evolutions.solver(self.cx.module, dominators, loops);
        let (mut loads, mut memory) = (ScopedMap::<Expr, (Inst, u32)>::default(), None);
        let oracle = &mut Oracle::new(aliases, s.m, self.function);
        // For each block on the way here, a number that grows at whatever may write.
        let mut writes = vec![0];
        let below = |block| {
            dominators.children(block).iter().copied().filter(|&it| loops.contains(cycle, it))
        };
        for visit in depth_first([loops.header(cycle)], below) {
            let Visit::Enter(block) = visit else {
                writes.pop();
                loads.leave(writes.len());
                continue;
            };
            let mut now =
                writes[writes.len() - 1] + u32::from(s.m.single_predecessor(block).is_none());
            for inst in s.m.insts(block).collect::<Vec<_>>() {
                if !matches!(s.m[inst].op, Op::Load(access) if access.is_simple()) {
                    now += u32::from(s.m.may_write_memory(inst));
                    continue;
                }
                let address = s.of(s.m.operand(inst, 0));
                let m = &mut *s.m;
                let earlier = loads.get(&address).filter(|&(earlier, then)| {
                    m.ty(earlier) == m.ty(inst)
                        && (then == now || {
                            let memory = memory.get_or_insert_with(|| {
                                let insts =
                                    &mut loops.blocks(cycle).iter().flat_map(|&it| m.insts(it));
                                MemorySsa::of_part(m, self.function, dominators, aliases, insts)
                            });
                            memory.node_of(earlier).zip(memory.node_of(inst)).is_some_and(
                                |(earlier, later)| {
                                    let clobber =
                                        Walker { m, dominators, oracle, memory }.clobber(later);
                                    memory.dominates(m, dominators, clobber, earlier)
                                },
                            )
                        })
                });
                match earlier {
                    Some((earlier, _))
                        if loops.stays_closed_on_replacing(m, inst, earlier.into()) =>
                    {
                        memory.iter_mut().for_each(|memory| memory.remove_with_phis(inst));
                        m.replace_all_uses(inst, earlier);
                        m.erase_inst(inst);
                    }
                    Some(_) => {}
                    None => loads.insert(writes.len(), address, (inst, now)),
                }
            }
            writes.push(now);
        }
    }
}

/// `(x + a) + b` becomes `x + (a + b)`, so that no chain of additions grows. Returns the inner sum.
fn add_constants_first(m: &mut Module, inst: Inst) -> Option<Inst> {
    let (BinOp::Add, inner, b) = m.as_binary(inst.into())? else { return None };
    let (BinOp::Add, x, a) = m.as_binary(inner)? else { return None };
    let (sum, overflows) = m.as_int(a)?.sadd_overflow(m.as_int(b)?);
    let (sum, inner) = (m.const_int(m.ty(inst), sum), inner.as_inst()?);
    m.set_operand(inst, 0, x);
    m.set_operand(inst, 1, sum);
    let kept = m[inner].flags - if overflows { Flags::NSW } else { Flags::empty() };
    m[inst].flags &= kept;
    Some(inner)
}
