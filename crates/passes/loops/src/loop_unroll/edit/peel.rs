//! Copies a loop's first trips before it, or its last one after it.

use wavepass_analysis::{Cycle, SimpleLoop};
use wavepass_ir::{BinOp, Block, Inst, IntPredicate, MdKind, Value};
use wavepass_pipeline::Message;
use wavepass_transform::LoopHomes;
use wavepass_transform::expand::Expander;
use wavepass_transform::loops::Closer;

use super::remainder::set_entry;
use super::{Latest, Unroller, incoming};
use crate::loop_unroll::hints::{Hints, PEELED};
use crate::loop_unroll::plan::Peeling;

impl Unroller<'_, '_> {
    pub(super) fn peel(
        &mut self,
        cycle: Cycle,
        Peeling { count, is_last_trip, is_final }: Peeling,
    ) -> Result<(), Message> {
        self.refuse_if_huge(cycle, count)?;
        self.remark(cycle, "Peeled", &|it| {
            it.text(" peeled loop by ").value("PeelCount", count).text(" iterations")
        });
        let shape =
            self.cfg.loops().simple_form(self.cx.module, cycle).expect("it has been planned for");
        match is_last_trip {
            true => self.peel_last(cycle, shape),
            false => self.peel_first(cycle, shape, count),
        }
        let (m, hints) = (&mut *self.cx.module, Hints { loops: self.cfg.loops(), cycle });
        let peeled = hints.number(m, PEELED).wrapping_add(count);
        hints.set_number(m, PEELED, peeled);
        hints
            .estimated_trips(m)
            .into_iter()
            .for_each(|trips| hints.set_estimated_trips(m, trips.saturating_sub(peeled)));
        self.evolutions.forget_nest(m, hints.loops, cycle);
        self.simplify_nest(self.cfg.loops().parent(cycle).unwrap_or(cycle));
        self.tidy(cycle, true, false);
        if is_final {
            Hints { loops: self.cfg.loops(), cycle }.forbid_unrolling(self.cx.module);
        }
        Ok(())
    }

    fn peel_first(
        &mut self,
        cycle: Cycle,
        SimpleLoop { preheader, header, latch }: SimpleLoop,
        count: u32,
    ) {
        let (m, loops) = (&*self.cx.module, self.cfg.loops());
        let leaving = |&from: &Block| {
            m.successors(from).filter(|&to| !loops.contains(cycle, to)).map(move |to| (from, to))
        };
        let exits: Vec<(Block, Block)> = loops.blocks(cycle).iter().flat_map(leaving).collect();
        let (mut gates, phis) = (
            self.gates_of_exits(cycle, loops.blocks(cycle), latch),
            m.phis(header).collect::<Vec<_>>(),
        );
        let mut before = self.split_end(preheader);
        let mut after = self.split_end(before);
        let way_in = self.split_end(after);
        self.name_after(before, header, ".peel.begin");
        self.name_after(after, header, ".peel.next");
        self.name_after(way_in, preheader, ".peel.newph");
        let mut carried: Vec<Value> =
            phis.iter().map(|&phi| incoming(self.cx.module, phi, way_in)).collect();
        for trip in 0..count {
            let (mut latest, copies) = self.copy_trip(cycle, latch, before, after);
            let m = &mut *self.cx.module;
            m.replace_successor(m.terminator(latest.block(latch)), header, after);
            for (&phi, &value) in phis.iter().zip(&carried) {
                m.erase_inst(latest.inst(phi));
                latest.0.insert(phi.into(), value);
            }
            carried = phis.iter().map(|&phi| latest.value(incoming(m, phi, latch))).collect();
            exits.iter().for_each(|&edge| self.add_exit_edge(cycle, edge, &latest));
            self.join_copies(&copies, &latest, &format!("Peel{trip}"));
            gates.drain(..).for_each(|(block, gate)| {
                self.cfg.rebuild().reach_through(block, latest.block(gate))
            });
            (before, after) = (after, self.split_end(after));
            self.name_after(after, header, ".peel.next");
        }
        phis.into_iter()
            .zip(carried)
            .for_each(|(phi, value)| set_entry(self.cx.module, phi, way_in, value));
    }

    /// Copies the body between two blocks. Its latch is still to be led to `after`.
    fn copy_trip(
        &mut self,
        cycle: Cycle,
        latch: Block,
        before: Block,
        after: Block,
    ) -> (Latest, Vec<Block>) {
        let (loops, mut latest) = (self.cfg.loops(), Latest::default());
        let (blocks, mut homes) = (
            loops.reverse_postorder(self.cx.module, cycle),
            LoopHomes::from_iter([(Some(cycle), loops.parent(cycle))]),
        );
        let copies =
            self.copy_loop(cycle, &blocks, ".peel", (before, after), &mut latest, &mut homes);
        let m = &mut *self.cx.module;
        m.set_successor(m.terminator(before), 0, copies[0]);
        m.set_attachment(m.terminator(latest.block(latch)), MdKind::LOOP, None);
        self.cfg.rebuild().reach_through(after, latest.block(latch));
        (latest, copies)
    }

    /// For a loop that only its latch leaves, by comparing a counter with a bound.
    fn peel_last(
        &mut self,
        cycle: Cycle,
        shape @ SimpleLoop { preheader, header, latch }: SimpleLoop,
    ) {
        let m = &mut *self.cx.module;
        let before = m.successors(latch).find(|&it| it != header).expect("the latch leaves");
        let results: Vec<(Inst, Value)> =
            m.phis(before).map(|phi| (phi, incoming(m, phi, latch))).collect();
        let exit =
            self.cfg.split_before(m, m.first_non_phi(before).expect("the block has an end"), "");
        m.take_name(exit, before);
        let after = self.split_end(before);
        self.name_after(before, exit, ".peel.begin");
        self.name_after(after, exit, ".peel.next");
        let way_in = self.skip_if_only_trip(cycle, shape, before);
        let (mut latest, copies) = self.copy_trip(cycle, latch, before, after);
        let m = &mut *self.cx.module;
        (0..2).for_each(|index| m.set_successor(m.terminator(latest.block(latch)), index, after));
        for phi in m.phis(header).collect::<Vec<_>>() {
            let ty = m.ty(phi);
            let start = m.build_at(m.first_insertion_point(before)).phi(ty, 2, "");
            m.erase_inst(latest.inst(phi));
            way_in
                .into_iter()
                .for_each(|way_in| m.add_incoming(start, incoming(m, phi, way_in), preheader));
            m.add_incoming(start, incoming(m, phi, latch), latch);
            latest.0.insert(phi.into(), start.into());
        }
        self.join_copies(&copies, &latest, "Peel0");
        let m = &mut *self.cx.module;
        let test = m.operand(m.terminator(latch), 0).as_inst().expect("the latch compares");
        let (bound, one) = (m.operand(test, 1), m.const_u64(m.ty(m.operand(test, 1)), 1));
        let earlier = m.build_at(test).binary(BinOp::Sub, bound, one, "");
        m.set_operand(test, 1, earlier);
        let last = self.split_end(after);
        self.name_after(last, header, ".peel.next");
        for (phi, value) in results {
            self.cx.module.replace_all_uses(phi, latest.value(value));
            self.cx.module.erase_inst(phi);
        }
        let mut closer = Closer::new(self.cx.module, self.cfg.dominators(), self.cfg.loops());
        closer.close_loop(cycle);
        closer.finish(Some(self.evolutions));
    }

    /// Unless there are always two trips, leads round the loop to `last`, and returns the new preheader.
    fn skip_if_only_trip(&mut self, cycle: Cycle, shape: SimpleLoop, last: Block) -> Option<Block> {
        let back_edges = {
            let mut s = self.solver();
            s.back_edges(cycle).filter(|&it| !s.is_non_zero(it))?
        };
        let way_in = self.split_end(shape.preheader);
        let old = self.cx.module.terminator(shape.preheader);
        let back_edges = Expander::with_one_counter().expand(&mut self.solver(), back_edges, old);
        let m = &mut *self.cx.module;
        let zero = m.const_u64(m.ty(back_edges), 0);
        let repeats = m.build_at(old).icmp(IntPredicate::Ne, back_edges, zero, "");
        m.build_at(old).branch(repeats, way_in, last);
        m.erase_inst(old);
        self.cfg.rebuild().reach_through(last, shape.preheader);
        Some(way_in)
    }
}
