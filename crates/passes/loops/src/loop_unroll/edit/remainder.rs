//! Adds a second loop for the trips that are left over, before the unrolled one or after it.

use wavepass_analysis::evolution::{Count, Expr};
use wavepass_analysis::{Cycle, Probability, SimpleLoop, branch_weights};
use wavepass_ir::IntPredicate::{Eq, Ne, Ult};
use wavepass_ir::{BinOp, Block, Builder, Inst, IntPredicate, Intrinsic, Module, Value};
use wavepass_pipeline::{Explanation, Message};
use wavepass_transform::expand::Expander;
use wavepass_transform::{LoopHomes, keep_branch_weights, use_copies};

use super::{Latest, Unroller, incoming};
use crate::loop_unroll::hints::{Hints, end_of_run, ends_by_deoptimizing, set_chance};
use crate::loop_unroll::options::{RARE_EXIT, SEVERAL_EXITS, UNROLL_REMAINDER};
use crate::loop_unroll::plan::Unrolling;
use crate::shared::expansion_budget;

/// The weights of a branch that skips a loop, when all that is known is that it seldom does.
const SELDOM: [u64; 2] = [1, 127];

#[derive(Clone, Copy)]
struct Frame {
    /// Its preheader is the old one, which will choose between the loops.
    shape: SimpleLoop,
    /// Where the latch leaves to.
    exit: Block,
    /// The block between the two loops.
    between: Block,
    main_preheader: Block,
    remainder_preheader: Block,
    count: u32,
    has_weights: bool,
    chance: Option<Probability>,
}

#[derive(Clone, Copy)]
struct Counts {
    back_edges: Value,
    trips: Value,
    left_over: Value,
}

impl Unroller<'_, '_> {
    /// `None` if there can be none. `Some(None)` if it is so short that it is no loop.
    pub(super) fn add_remainder(
        &mut self,
        cycle: Cycle,
        plan: Unrolling,
        is_epilogue: bool,
    ) -> Result<Option<Option<Cycle>>, Message> {
        let (shape, exit, back_edges) = match self.countable(cycle, plan) {
            Ok(parts) => parts,
            Err(reason) => {
                if self.cx.host.wants_explanations(self.function) {
                    let why = Explanation::new(
                        self.cfg.loops().header(cycle),
                        "Why this loop got no remainder loop",
                    );
                    self.cx.host.explain(why.say(reason), self.cx.module);
                }
                return Ok(None);
            }
        };
        let (m, hints) = (&*self.cx.module, Hints { loops: self.cfg.loops(), cycle });
        let (side_exits, estimate) =
            (hints.side_exits(m), hints.estimated_trips(m).filter(|_| is_epilogue));
        let frame = self.make_room(cycle, shape, exit, plan.count, is_epilogue);
        let counts = self.count_trips(cycle, frame, back_edges, !side_exits.is_empty());
        self.choose_first_loop(frame, counts, is_epilogue);
        let (remainder, latest) =
            self.copy_as_remainder(cycle, frame, counts, is_epilogue, &side_exits);
        let (m, hints) =
            (&mut *self.cx.module, Hints { loops: self.cfg.loops(), cycle: remainder });
        estimate.into_iter().for_each(|trips| hints.set_estimated_trips(m, trips % plan.count));
        let unrolls_remainder = self.cx.options.flag(&UNROLL_REMAINDER);
        if !unrolls_remainder {
            hints.forbid_unrolling(m);
        }
        match is_epilogue {
            true => self.connect_epilogue(frame, counts, &latest),
            false => self.connect_prologue(cycle, frame, counts, &latest),
        }
        self.evolutions.forget_nest(self.cx.module, self.cfg.loops(), cycle);
        let remainder = (plan.count != 2).then_some(remainder).or_else(|| {
            self.straighten(remainder, latest.block(shape.latch));
            None
        });
        if !side_exits.is_empty() {
            self.with_simplifier(&|it| {
                [cycle].into_iter().chain(remainder).for_each(|cycle| it.dedicate_exits(cycle))
            });
        }
        let Some(inner) = remainder.filter(|_| unrolls_remainder) else {
            return Ok(Some(remainder));
        };
        let outcome =
            self.unroll(inner, Unrolling { count: plan.count - 1, ..Unrolling::default() }, false)?;
        Ok(Some(remainder.filter(|_| outcome.is_none_or(|it| !it.is_complete))))
    }

    /// The loop's form, where its latch leaves to, and after how many back edges.
    fn countable(
        &mut self,
        cycle: Cycle,
        plan: Unrolling,
    ) -> Result<(SimpleLoop, Block, Expr), &'static str> {
        let (m, loops, options) = (&*self.cx.module, self.cfg.loops(), self.cx.options);
        let shape = loops.simple_form(m, cycle).ok_or("it is not in the standard form")?;
        let exit = m
            .successors(shape.latch)
            .find(|&it| it != shape.header)
            .ok_or("its latch is no exit")?;
        let exiting = loops.exiting_blocks(m, cycle).len();
        let is_rare =
            |side| options.flag(&RARE_EXIT) || ends_by_deoptimizing(m, end_of_run(m, side, 64));
        let is_worthwhile = exiting == 2
            && matches!(Hints { loops, cycle }.side_exits(m)[..], [side] if is_rare(side));
        if exiting > 1 && !options.flag_or(&SEVERAL_EXITS, is_worthwhile) {
            return Err("it has several exits");
        }
        let budget = expansion_budget(self.cx, self.function);
        let s = &mut self.solver();
        let back_edges =
            s.exit_count(cycle, shape.latch, Count::Exact).ok_or("its trips cannot be counted")?;
        let (trips, before) = (s.plus_number(back_edges, 1), s.m.terminator(shape.preheader));
        if !plan.may_count_dearly
            && !Expander::with_one_counter().is_cheap(s, &[trips], cycle, before, budget)
        {
            return Err("computing its trip count costs too much");
        }
        (plan.count.ilog2() <= s[back_edges].bits)
            .then_some((shape, exit, back_edges))
            .ok_or("its counter is too narrow")
    }

    fn make_room(
        &mut self,
        cycle: Cycle,
        shape: SimpleLoop,
        exit: Block,
        count: u32,
        is_epilogue: bool,
    ) -> Frame {
        let m = &*self.cx.module;
        let has_weights = branch_weights(m, m.terminator(shape.latch)).is_some();
        let chance =
            Hints { loops: self.cfg.loops(), cycle }.chance_of_repeating(m).filter(|_| is_epilogue);
        let (main_preheader, between, remainder_preheader);
        if is_epilogue {
            main_preheader = self.split_end(shape.preheader);
            self.name_after(main_preheader, shape.preheader, ".new");
            let m = &mut *self.cx.module;
            between = self
                .cfg
                .split_predecessors(m, exit, &[shape.latch], ".unr-lcssa")
                .expect("a branch leads there");
            let jump = m.terminator(between);
            m[jump].loc = m[m.terminator(shape.header)].loc;
            remainder_preheader = self.split_end(between);
            self.name_after(remainder_preheader, shape.header, ".epil.preheader");
            let parent = self.cfg.loops().parent(cycle);
            if parent.is_some() && self.cfg.loops().innermost(exit) != parent {
                [between, remainder_preheader]
                    .into_iter()
                    .for_each(|it| self.cfg.rehome(it, parent));
            }
        } else {
            remainder_preheader = self.split_end(shape.preheader);
            self.name_after(remainder_preheader, shape.header, ".prol.preheader");
            between = self.split_end(remainder_preheader);
            self.name_after(between, shape.header, ".prol.loopexit");
            main_preheader = self.split_end(between);
            self.name_after(main_preheader, shape.preheader, ".new");
        }
        Frame {
            shape,
            exit,
            between,
            main_preheader,
            remainder_preheader,
            count,
            has_weights,
            chance,
        }
    }

    fn count_trips(
        &mut self,
        cycle: Cycle,
        frame: Frame,
        back_edges: Expr,
        has_side_exits: bool,
    ) -> Counts {
        let (s, mut expander) = (&mut self.solver(), Expander::with_one_counter());
        let (place, trips) = (s.m.terminator(frame.shape.preheader), s.plus_number(back_edges, 1));
        let mut trips = expander.expand(s, trips, place);
        // The loop may have left before it tested a count that is poison.
        let may_leave_early = has_side_exits || !s.habits(cycle).only_leaves_by_exits;
        let back_edges = if may_leave_early && !s.facts().at(place).is_well_defined(trips) {
            trips = s.m.build_at(place).freeze(trips, "").into();
            with_number(&mut s.m.build_at(place), BinOp::Add, trips, -1, "")
        } else {
            expander.expand(s, back_edges, place)
        };
        let (b, count) = (&mut s.m.build_at(place), i64::from(frame.count));
        let left_over = if frame.count.is_power_of_two() {
            with_number(b, BinOp::And, trips, count - 1, "xtraiter")
        } else {
            // The number of trips may have wrapped to zero.
            let all_but_one = with_number(b, BinOp::URem, back_edges, count, "");
            let sum = with_number(b, BinOp::Add, all_but_one, 1, "");
            with_number(b, BinOp::URem, sum, count, "xtraiter")
        };
        Counts { back_edges, trips, left_over }
    }

    fn choose_first_loop(&mut self, frame: Frame, counts: Counts, is_epilogue: bool) {
        let (m, preheader) = (&mut *self.cx.module, frame.shape.preheader);
        let b = &mut m.build_at(m.terminator(preheader));
        let (test, otherwise) = match is_epilogue {
            true => (compare(b, Ult, counts.back_edges, frame.count - 1, ""), frame.main_preheader),
            false => (compare(b, Ne, counts.left_over, 0, "lcmp.mod"), frame.between),
        };
        let branch = replace_end(m, preheader, test, [frame.remainder_preheader, otherwise]);
        weigh(m, branch, frame, SELDOM, &|chance| chance.power(frame.count - 1).complement());
        self.cfg.rebuild().reach_through(
            if is_epilogue { frame.remainder_preheader } else { frame.between },
            preheader,
        );
    }

    fn copy_as_remainder(
        &mut self,
        cycle: Cycle,
        frame: Frame,
        counts: Counts,
        is_epilogue: bool,
        side_exits: &[Block],
    ) -> (Cycle, Latest) {
        let (kind, after) =
            if is_epilogue { ("epil", frame.exit) } else { ("prol", frame.between) };
        let (SimpleLoop { preheader, header, latch }, way_in) =
            (frame.shape, frame.remainder_preheader);
        let (blocks, parent) = (
            self.cfg.loops().reverse_postorder(self.cx.module, cycle),
            self.cfg.loops().parent(cycle),
        );
        let (mut latest, mut homes) = (Latest::default(), LoopHomes::from_iter([(parent, parent)]));
        let copies = self.copy_loop(
            cycle,
            &blocks,
            &format!(".{kind}"),
            (way_in, after),
            &mut latest,
            &mut homes,
        );
        let (m, new_header, new_latch) =
            (&mut *self.cx.module, latest.block(header), latest.block(latch));
        m.set_successor(m.terminator(way_in), 0, new_header);
        let test = add_counter(
            m,
            SimpleLoop { preheader: way_in, header: new_header, latch: new_latch },
            &format!("{kind}.iter"),
            (Ne, counts.left_over),
            ".cmp",
        );
        let branch = replace_end(m, new_latch, test, [new_header, after]);
        weigh(m, branch, frame, [u64::from(frame.count.saturating_sub(2)) / 2, 1], &|chance| {
            chance_of_repeating_remainder(chance, frame.count)
        });
        for &exit in side_exits {
            for phi in m.phis(exit).collect::<Vec<_>>() {
                let inside = m
                    .incoming(phi)
                    .filter(|&(_, from)| from != latch && self.cfg.loops().contains(cycle, from));
                inside.collect::<Vec<_>>().into_iter().for_each(|(value, from)| {
                    m.add_incoming(phi, latest.value(value), latest.block(from))
                });
            }
        }
        latest.0.insert(frame.main_preheader.into(), way_in.into());
        use_copies(m, &copies, &latest.0);
        if !side_exits.is_empty() {
            let listed = self.cfg.loops().blocks(cycle).to_vec();
            for (block, _) in self
                .gates_of_exits(cycle, &listed, latch)
                .into_iter()
                .filter(|&(it, _)| it != frame.between)
            {
                self.cfg.rebuild().reach_through(block, preheader);
            }
        }
        (homes[&Some(cycle)].expect("the copy is a loop"), latest)
    }

    fn connect_epilogue(&mut self, frame: Frame, counts: Counts, latest: &Latest) {
        let Frame {
            shape: SimpleLoop { preheader, header, latch },
            exit,
            between,
            main_preheader,
            remainder_preheader,
            ..
        } = frame;
        let m = &mut *self.cx.module;
        for phi in m.phis(exit).collect::<Vec<_>>() {
            let index = m.incoming_index(phi, remainder_preheader).expect("it led there");
            let value = m
                .as_phi(m.operand(phi, index))
                .map_or(m.operand(phi, index), |it| incoming(m, it, latch));
            m.add_incoming(phi, latest.value(value), latest.block(latch));
            m.set_incoming_block(phi, index, between);
        }
        for phi in m.phis(header).collect::<Vec<_>>() {
            let last = add_phi(m, between, phi, ".unr", &[(incoming(m, phi, latch), latch)]);
            let entries = [(incoming(m, phi, main_preheader), preheader), (last, between)];
            let start = add_phi(m, remainder_preheader, phi, ".epil.init", &entries);
            set_entry(m, latest.inst(phi), remainder_preheader, start);
        }
        let test =
            compare(&mut m.build_at(m.terminator(between)), Ne, counts.left_over, 0, "lcmp.mod");
        let branch =
            self.also_lead_to_exit(frame, test, [remainder_preheader, exit], ".epilog-lcssa");
        let m = &mut *self.cx.module;
        weigh(m, branch, frame, [1, u64::from(frame.count - 1)], &|chance| {
            chance_of_another(chance, frame.count - 1)
        });
        let b = &mut m.build_at(m.terminator(remainder_preheader));
        let has_trips = compare(b, Ne, counts.left_over, 0, "lcmp.mod");
        b.call_intrinsic(Intrinsic::ASSUME, &[], &[has_trips], "");

        let whole = m.build_at(m.terminator(main_preheader)).binary(
            BinOp::Sub,
            counts.trips,
            counts.left_over,
            "unroll_iter",
        );
        let predicate = if m.successor(m.terminator(latch), 0) == header { Ne } else { Eq };
        let test = add_counter(
            m,
            SimpleLoop { preheader: main_preheader, header, latch },
            "niter",
            (predicate, whole),
            ".ncmp",
        );
        m.set_operand(m.terminator(latch), 0, test);
    }

    fn connect_prologue(&mut self, cycle: Cycle, frame: Frame, counts: Counts, latest: &Latest) {
        let Frame {
            shape: SimpleLoop { preheader, header, latch },
            exit,
            between,
            main_preheader,
            ..
        } = frame;
        let (m, new_latch) = (&mut *self.cx.module, latest.block(latch));
        for phi in m.successors(latch).flat_map(|it| m.phis(it)).collect::<Vec<_>>() {
            let is_carried = m.block_of(phi) == header;
            let skipped =
                if is_carried { incoming(m, phi, main_preheader) } else { m.poison(m.ty(phi)) };
            let entries =
                [(skipped, preheader), (latest.value(incoming(m, phi, latch)), new_latch)];
            let value = add_phi(m, between, phi, ".unr", &entries);
            match is_carried {
                true => set_entry(m, phi, main_preheader, value),
                false => m.add_incoming(phi, value, between),
            }
            self.evolutions.forget_exit_phi(m, self.cfg.loops(), cycle, phi);
        }
        self.cfg.split_predecessors(m, between, &[new_latch], ".unr-lcssa");
        let is_done = compare(
            &mut m.build_at(m.terminator(between)),
            Ult,
            counts.back_edges,
            frame.count - 1,
            "",
        );
        let branch = self.also_lead_to_exit(frame, is_done, [exit, main_preheader], ".unr-lcssa");
        weigh(self.cx.module, branch, frame, SELDOM, &|chance| chance);
    }

    /// Lets the block between the loops skip the second, which gets an exit of its own.
    fn also_lead_to_exit(
        &mut self,
        frame: Frame,
        test: Value,
        targets: [Block; 2],
        suffix: &str,
    ) -> Inst {
        let m = &mut *self.cx.module;
        let sources: Vec<Block> = m.predecessors(frame.exit).collect();
        self.cfg.split_predecessors(m, frame.exit, &sources, suffix);
        let gate = self
            .cfg
            .dominators()
            .nearest_common_dominator(frame.exit, frame.between)
            .expect("both are reachable");
        self.cfg.rebuild().reach_through(frame.exit, gate);
        replace_end(m, frame.between, test, targets)
    }

    /// For a remainder of at most one trip.
    fn straighten(&mut self, remainder: Cycle, latch: Block) {
        let blocks = self.cfg.loops().blocks(remainder).to_vec();
        self.evolutions.forget_loop(self.cx.module, self.cfg.loops(), remainder);
        self.cfg.remove_back_edge(self.cx.module, remainder);
        self.fold(&blocks, false);
        if let Some(next) = self.cx.module.single_successor(latch) {
            self.cfg.merge_into_predecessor(self.cx.module, next);
        }
    }
}

fn with_number(b: &mut Builder, op: BinOp, value: Value, number: i64, name: &str) -> Value {
    let ty = b.ty(value);
    let number = b.const_i64(ty, number);
    b.binary(op, value, number, name)
}

fn compare(
    b: &mut Builder,
    predicate: IntPredicate,
    value: Value,
    number: u32,
    name: &str,
) -> Value {
    let ty = b.ty(value);
    let number = b.const_u64(ty, number.into());
    b.icmp(predicate, value, number, name)
}

fn replace_end(m: &mut Module, block: Block, test: Value, [yes, no]: [Block; 2]) -> Inst {
    let old = m.terminator(block);
    let new = m.build_at(old).branch(test, yes, no);
    m.erase_inst(old);
    new
}

fn add_phi(
    m: &mut Module,
    block: Block,
    like: Inst,
    suffix: &str,
    entries: &[(Value, Block)],
) -> Value {
    let (ty, name, start) = (m.ty(like), m.suffixed(like, suffix), m.first_insertion_point(block));
    let phi = m.build_raw(start).phi(ty, entries.len(), name);
    entries.iter().for_each(|&(value, from)| m.add_incoming(phi, value, from));
    phi.into()
}

pub(super) fn set_entry(m: &mut Module, phi: Inst, from: Block, value: Value) {
    m.incoming_index(phi, from).into_iter().for_each(|index| m.set_operand(phi, index, value));
}

/// Counts the trips from zero, and returns the comparison of their number with `bound`.
fn add_counter(
    m: &mut Module,
    shape: SimpleLoop,
    name: &str,
    (predicate, bound): (IntPredicate, Value),
    suffix: &str,
) -> Value {
    let (ty, start) = (m.ty(bound), m.first_insertion_point(shape.header));
    let phi = m.build_raw(start).phi(ty, 2, name);
    let ([zero, one], names) =
        ([0, 1].map(|it| m.const_u64(ty, it)), [".next", suffix].map(|it| m.suffixed(phi, it)));
    let b = &mut m.build_at(m.terminator(shape.latch));
    let next = b.binary(BinOp::Add, phi.into(), one, &names[0]);
    let test = b.icmp(predicate, next, bound, &names[1]);
    m.add_incoming(phi, zero, shape.preheader);
    m.add_incoming(phi, next, shape.latch);
    test
}

/// Weighs a new branch by how likely the loop is to repeat, or else by a `guess`.
fn weigh(
    m: &mut Module,
    branch: Inst,
    frame: Frame,
    guess: [u64; 2],
    derive: &dyn Fn(Probability) -> Probability,
) {
    match frame.chance {
        Some(chance) => set_chance(m, branch, derive(chance)),
        None if frame.has_weights => keep_branch_weights(m, branch, &guess),
        None => {}
    }
}

/// How likely one more trip is, given that there are at most `most`.
fn chance_of_another(repeats: Probability, most: u32) -> Probability {
    let too_many = repeats.power(most + 1);
    match too_many.complement().0 {
        0 => Probability::ONE,
        whole => Probability::new(repeats.0.saturating_sub(too_many.0).into(), whole.into()),
    }
}

/// The chance that gives the remainder as many trips, on average, as it is expected to make.
fn chance_of_repeating_remainder(repeats: Probability, count: u32) -> Probability {
    let (one, mut reached, mut trips) = (f64::from(Probability::ONE.0), Probability::ONE, 1.0);
    for most in (1..count.saturating_sub(1)).rev() {
        reached = reached.times(chance_of_another(repeats, most));
        trips += f64::from(reached.0) / one;
    }
    Probability(((1.0 - 1.0 / trips) * one).round() as u32)
}
