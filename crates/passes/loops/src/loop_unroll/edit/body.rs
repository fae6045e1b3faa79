//! Puts copies of a loop's body in a row, and removes the exits that cannot be taken.

use wavepass_analysis::evolution::Count;
use wavepass_analysis::{Cycle, SimpleLoop};
use wavepass_ir::{Block, Inst, Op};
use wavepass_pipeline::Message;
use wavepass_transform::loops::Closer;
use wavepass_transform::{
    LoopHomes, change_to_unreachable, copy_contents, remove_predecessor_keeping_phis,
};

use super::{Latest, Unroller, incoming};
use crate::loop_unroll::hints::Hints;
use crate::loop_unroll::options::EPILOGUE;
use crate::loop_unroll::plan::Unrolling;

pub(super) struct Outcome {
    pub is_complete: bool,
    pub remainder: Option<Cycle>,
}

/// A branch that leaves the loop.
struct Exit {
    /// The block that it ends, and then its copies.
    blocks: Vec<Block>,
    leaves_if: bool,
    /// The trip on which it is taken.
    trip: Option<u32>,
    /// What that trip is a multiple of.
    multiple: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Complete,
    /// The loop makes one trip or all.
    CompleteAfterFirst,
    WithRemainder,
    KeepingTests,
}

impl Exit {
    /// Whether the copy for `trip`, which counts from 1, is known to leave or to stay.
    fn leaves_on(&self, trip: u32, style: Style, is_latch: bool) -> Option<bool> {
        let count = self.blocks.len() as u32;
        let may_leave = match style {
            Style::CompleteAfterFirst => return (trip > 1).then_some(trip == count),
            Style::Complete if trip == count => return Some(true),
            Style::Complete => self.trip.is_none_or(|it| it == trip),
            Style::WithRemainder => !is_latch || trip == count,
            Style::KeepingTests => match self.trip {
                Some(last) => trip % count == last % count,
                None => trip.is_multiple_of(common_divisor(count, self.multiple)),
            },
        };
        (!may_leave).then_some(false)
    }
}

fn common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

impl Unroller<'_, '_> {
    pub(super) fn unroll(
        &mut self,
        cycle: Cycle,
        plan: Unrolling,
        is_reported: bool,
    ) -> Result<Option<Outcome>, Message> {
        let Some(mut shape) = self.copyable_shape(cycle) else { return Ok(None) };
        let mut s = self.solver();
        let (most, is_most_or_one) = (s.most_trips(cycle), s.is_all_or_nothing(cycle));
        drop(s);
        let count = most.map_or(plan.count, |most| most.min(plan.count));
        self.refuse_if_huge(cycle, count)?;
        let (mut exits, is_complete) = (self.exits(cycle), most == Some(count));
        let (m, hints) = (&*self.cx.module, Hints { loops: self.cfg.loops(), cycle });
        let (estimate, chance) = (hints.estimated_trips(m), hints.chance_of_repeating(m));
        let has_exit_phis =
            hints.loops.exit_targets(m, cycle).any(|it| m.phis(it).next().is_some());
        let starts_with_constant = m.phis(shape.header).any(|phi| {
            m.is_int(m.ty(phi)) && m.as_int(incoming(m, phi, shape.preheader)).is_some()
        });
        let is_epilogue = self.cx.options.flag_or(&EPILOGUE, starts_with_constant);
        let remainder = match plan.has_remainder && !is_complete {
            true => self.add_remainder(cycle, Unrolling { count, ..plan }, is_epilogue)?,
            false => None,
        };
        let style = match remainder {
            _ if is_complete && is_most_or_one => Style::CompleteAfterFirst,
            _ if is_complete => Style::Complete,
            Some(_) => Style::WithRemainder,
            None if plan.has_remainder && !plan.is_forced => return Ok(None),
            None => Style::KeepingTests,
        };
        if is_reported {
            self.report(cycle, count, style);
        }
        self.evolutions.forget_nest(self.cx.module, self.cfg.loops(), cycle);
        shape.preheader =
            self.cfg.loops().preheader(self.cx.module, cycle).unwrap_or(shape.preheader);
        let only_exit = self.cfg.loops().exiting_blocks(self.cx.module, cycle).len() == 1;
        let latches = self.copy_trips(cycle, shape, count, is_complete, &mut exits);
        let inner = self.cfg.loops().children(cycle).to_vec();
        self.drop_decided_exits(cycle, &exits, shape.latch, style, only_exit);
        if let Some(&last) = latches
            .last()
            .filter(|_| is_complete && exits.iter().all(|it| it.blocks[0] != shape.latch))
        {
            let end = self.cx.module.terminator(last);
            change_to_unreachable(self.cx.module, end);
        }
        let last_latch = self.merge_trips(latches);
        self.tidy(cycle, !is_complete && count > 1, self.merges_loads && is_reported);

        let (m, hints) = (&mut *self.cx.module, Hints { loops: self.cfg.loops(), cycle });
        if let Some(chance) = chance.filter(|_| style == Style::WithRemainder && is_epilogue) {
            hints.set_chance_of_repeating(m, chance.power(count));
        }
        if let Some(trips) = estimate.filter(|_| !is_complete) {
            hints.set_estimated_trips(
                m,
                if style == Style::WithRemainder { trips / count } else { trips.div_ceil(count) },
            );
        }
        let outer = self.cfg.loops().parent(cycle);
        if is_complete {
            self.dissolve(cycle, last_latch, has_exit_phis);
        }
        outer.map_or(inner, |it| vec![it]).into_iter().for_each(|it| self.simplify_nest(it));
        Ok(Some(Outcome { is_complete, remainder: remainder.flatten() }))
    }

    fn copyable_shape(&self, cycle: Cycle) -> Option<SimpleLoop> {
        let (m, loops) = (&*self.cx.module, self.cfg.loops());
        let (header, latch) = (loops.header(cycle), loops.latch(m, cycle)?);
        let is_address_taken = m.uses(header).any(|slot| m.user(slot).as_inst().is_none());
        let is_plain = m[m.terminator(latch)].op == Op::Br
            && m.successors(latch).all(|it| it == header || !loops.contains(cycle, it));
        loops
            .preheader(m, cycle)
            .filter(|_| is_plain && !is_address_taken)
            .map(|preheader| SimpleLoop { preheader, header, latch })
    }

    fn exits(&mut self, cycle: Cycle) -> Vec<Exit> {
        let mut s = self.solver();
        let exiting = s.loops.exiting_blocks(s.m, cycle);
        let describe = |block| {
            let (_, yes, _) = s.m.as_conditional_branch(s.m.terminator(block))?;
            let trip = s.exit_count(cycle, block, Count::Exact).and_then(|it| s.as_small_trips(it));
            Some(Exit {
                blocks: vec![block],
                leaves_if: !s.loops.contains(cycle, yes),
                trip,
                multiple: s.trip_multiple_at(cycle, block),
            })
        };
        exiting.into_iter().filter_map(describe).collect()
    }

    fn report(&mut self, cycle: Cycle, count: u32, style: Style) {
        if matches!(style, Style::Complete | Style::CompleteAfterFirst) {
            return self.remark(cycle, "FullyUnrolled", &|it| {
                it.text("completely unrolled loop with ")
                    .value("UnrollCount", count)
                    .text(" iterations")
            });
        }
        self.remark(cycle, "PartialUnrolled", &|it| {
            let it = it.text("unrolled loop by a factor of ").value("UnrollCount", count);
            if style == Style::WithRemainder { it.text(" with run-time trip count") } else { it }
        });
    }

    /// Returns the latch of each trip.
    fn copy_trips(
        &mut self,
        cycle: Cycle,
        shape: SimpleLoop,
        count: u32,
        is_complete: bool,
        exits: &mut [Exit],
    ) -> Vec<Block> {
        let (m, loops) = (&*self.cx.module, self.cfg.loops());
        let (blocks, phis) =
            (loops.reverse_postorder(m, cycle), m.phis(shape.header).collect::<Vec<_>>());
        let (listed, next, heart) = (
            loops.blocks(cycle).to_vec(),
            m.next_block(shape.latch),
            Hints { loops, cycle }.heart(m),
        );
        let (mut latest, mut headers, mut latches) =
            (Latest::default(), vec![shape.header], vec![shape.latch]);
        for trip in 1..count {
            let (suffix, mut homes) =
                (format!(".{trip}"), LoopHomes::from_iter([(Some(cycle), Some(cycle))]));
            let way_in = latest.block(shape.latch);
            let carried: Vec<_> = phis
                .iter()
                .map(|&phi| latest.value(incoming(self.cx.module, phi, shape.latch)))
                .collect();
            for &block in &blocks {
                let m = &mut *self.cx.module;
                let copy = m.add_block(self.function, "", next);
                copy_contents(m, block, copy, &suffix, &mut latest.0);
                if m.has_name(block) {
                    self.name_after(copy, block, &suffix);
                }
                self.note_copy(cycle, block, way_in, &latest, &mut homes);
                if block == shape.header {
                    for (&inst, &value) in phis
                        .iter()
                        .zip(&carried)
                        .chain(heart.as_ref().zip(heart.map(Into::into).as_ref()))
                    {
                        self.cx.module.erase_inst(latest.inst(inst));
                        latest.0.insert(inst.into(), value);
                    }
                }
                let outside = self
                    .cx
                    .module
                    .successors(block)
                    .filter(|&it| !self.cfg.loops().contains(cycle, it));
                outside
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|exit| self.add_exit_edge(cycle, (block, exit), &latest));
            }
            headers.push(latest.block(shape.header));
            latches.push(latest.block(shape.latch));
            exits.iter_mut().for_each(|exit| exit.blocks.push(latest.block(exit.blocks[0])));
            let copies: Vec<Block> = blocks.iter().map(|&it| latest.block(it)).collect();
            self.join_copies(&copies, &latest, &format!("It{trip}"));
        }
        phis.into_iter().for_each(|phi| self.feed_first_trip(phi, shape, is_complete, &latest));
        for (trip, &latch) in latches.iter().enumerate() {
            let m = &mut *self.cx.module;
            m.replace_successor(
                m.terminator(latch),
                headers[trip],
                headers[(trip + 1) % headers.len()],
            );
        }
        for (block, gate) in
            self.gates_of_exits(cycle, &listed, shape.latch).into_iter().filter(|_| count > 1)
        {
            self.cfg.rebuild().reach_through(block, gate);
        }
        latches
    }

    fn feed_first_trip(
        &mut self,
        phi: Inst,
        shape: SimpleLoop,
        is_complete: bool,
        latest: &Latest,
    ) {
        let (m, last_latch) = (&mut *self.cx.module, latest.block(shape.latch));
        if is_complete {
            m.replace_all_uses(phi, incoming(m, phi, shape.preheader));
            m.erase_inst(phi);
        } else if let Some(index) =
            m.incoming_index(phi, shape.latch).filter(|_| last_latch != shape.latch)
        {
            let value = m.remove_incoming(phi, index);
            m.add_incoming(phi, latest.value(value), last_latch);
        }
    }

    fn drop_decided_exits(
        &mut self,
        cycle: Cycle,
        exits: &[Exit],
        latch: Block,
        style: Style,
        only_exit: bool,
    ) {
        let (m, mut lost, mut first_way_out) = (&mut *self.cx.module, Vec::new(), None);
        for exit in exits {
            let is_latch = exit.blocks[0] == latch;
            for (trip, &block) in (1..).zip(&exit.blocks) {
                // Only the latch can be told to leave, or blocks of the loop would become unreachable.
                let Some(leaves) =
                    exit.leaves_on(trip, style, is_latch).filter(|&leaves| is_latch || !leaves)
                else {
                    first_way_out.get_or_insert(block);
                    continue;
                };
                let (old, kept) = (m.terminator(block), usize::from(exit.leaves_if != leaves));
                let (to, dropped) = (m.successor(old, kept), m.successor(old, 1 - kept));
                remove_predecessor_keeping_phis(m, dropped, block);
                m.build_at(old).jump(to);
                m.erase_inst(old);
                lost.push((block, dropped));
            }
        }
        match exits {
            [Exit { blocks, .. }] if only_exit => {
                let gate = first_way_out.unwrap_or(blocks[blocks.len() - 1]);
                let below = self.cfg.dominators().children(blocks[0]).iter().copied();
                for block in
                    below.filter(|&it| !self.cfg.loops().contains(cycle, it)).collect::<Vec<_>>()
                {
                    self.cfg.rebuild().reach_through(block, gate);
                }
            }
            _ => self.cfg.note_lost_edges(m, &lost),
        }
    }

    /// Joins each trip to the next where nothing branches between them. Returns the last latch.
    fn merge_trips(&mut self, latches: Vec<Block>) -> Block {
        let (m, mut merged, mut last) = (&mut *self.cx.module, None, latches[0]);
        for latch in latches {
            last = merged.filter(|&(gone, _)| gone == latch).map_or(latch, |(_, home)| home);
            let next = m.single_successor(last).filter(|_| m[m.terminator(last)].op == Op::Br);
            merged = next
                .filter(|&next| self.cfg.merge_into_predecessor(m, next))
                .map(|next| (next, last));
        }
        last
    }

    /// Ends a loop that is unrolled completely, and closes the loops around it again.
    fn dissolve(&mut self, cycle: Cycle, last_latch: Block, has_exit_phis: bool) {
        let (m, outer) = (&mut *self.cx.module, self.cfg.loops().parent(cycle));
        let blocks = self.cfg.loops().blocks(cycle).to_vec();
        self.evolutions.forget_loop(m, self.cfg.loops(), cycle);
        self.cfg.dissolve_loop(m, cycle);
        let (Some(outer), loops) = (outer, self.cfg.loops()) else { return };
        if has_exit_phis || blocks.iter().any(|&it| !loops.contains(outer, it)) {
            let left =
                loops.ancestors(outer).take_while(|&it| !loops.contains(it, last_latch)).last();
            let mut closer = Closer::new(m, self.cfg.dominators(), loops);
            closer.close_nest(left.unwrap_or(outer));
            closer.finish(Some(self.evolutions));
        }
    }
}
