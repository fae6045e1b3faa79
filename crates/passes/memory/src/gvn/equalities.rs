//! What a branch, a switch or an assumption makes known, and the blocks that a constant cuts off.

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use wavepass_analysis::alias::objects::common_object;
use wavepass_analysis::pattern::{Inspect, find};
use wavepass_analysis::tracking::is_interchangeable;
use wavepass_ir::{
    Access, Align, BinOp, Block, CastOp, Edge, Flags, FloatPredicate, Inst, IntPredicate,
    Intrinsic, Module, Op, Type, Use, Value,
};

use super::Gvn;
use super::numbering::Expression;

/// Where an equality holds.
#[derive(Clone, Copy)]
enum Scope {
    Beyond(Edge),
    After(Inst),
}

impl Gvn<'_> {
    pub(super) fn visit_branch(&mut self, branch: Inst) -> bool {
        let parts = self.m.as_conditional_branch(branch);
        let Some((condition, yes, no)) = parts.filter(|(_, yes, no)| yes != no) else {
            return false;
        };
        let edge = |to| Edge { from: self.m.block_of(branch), to };
        let (taken, not_taken) = (edge(yes), edge(no));
        match condition {
            Value::TRUE => self.give_up_edge(not_taken),
            Value::FALSE => self.give_up_edge(taken),
            _ => {
                self.equate(condition, Value::TRUE, Scope::Beyond(taken))
                    | self.equate(condition, Value::FALSE, Scope::Beyond(not_taken))
            }
        }
    }

    pub(super) fn visit_switch(&mut self, switch: Inst) -> bool {
        let (from, tested) = (self.m.block_of(switch), self.m.operand(switch, 0));
        let mut edge_counts: FxHashMap<Block, usize> = FxHashMap::default();
        self.m.successors(from).for_each(|to| *edge_counts.entry(to).or_default() += 1);
        let alone: Vec<_> = self.m.cases(switch).filter(|(_, to)| edge_counts[to] == 1).collect();
        let mut changed = false;
        for (case, to) in alone {
            changed |= self.equate(tested, case, Scope::Beyond(Edge { from, to }));
        }
        changed
    }

    pub(super) fn visit_assumption(&mut self, assume: Inst) -> bool {
        let condition = self.m.operand(assume, 0);
        if condition == Value::FALSE {
            // A store to null says that this is never reached, and leaves the graph as it is.
            let (poison, null) = (self.m.poison(Type::I8), self.m.null(Type::PTR));
            let store = self.m.build_raw(assume).store(poison, null, Access::simple(Align::ONE));
            self.cfg.note_placed(self.m, store);
        } else if condition != Value::TRUE {
            return self.equate(condition, Value::TRUE, Scope::After(assume));
        }
        let says_nothing = self.m.bundles(assume).all(|(tag, _)| &self.m[tag] == b"ignore");
        if says_nothing {
            self.erase_with_salvage(assume);
        }
        says_nothing
    }

    /// Replaces one of two equal values by the other within `scope`, and so with all that follows.
    fn equate(&mut self, a: Value, b: Value, scope: Scope) -> bool {
        let homes: Vec<Block> = match scope {
            Scope::Beyond(Edge { to, .. }) => {
                self.m.single_predecessor(to).map(|_| to).into_iter().collect()
            }
            Scope::After(inst) => self.cfg.dominators().children(self.m.block_of(inst)).to_vec(),
        };
        let (mut pending, mut done, mut changed) = (vec![(a, b)], Vec::new(), false);
        while let Some(pair) = pending.pop() {
            let Some((old, new)) = self.orient(pair) else { continue };
            // Shared parts of a condition could otherwise be met exponentially often.
            if done.contains(&(old, new)) {
                continue;
            }
            done.extend((!self.m.has_one_use(old)).then_some((old, new)));
            let (number, is_free) = (self.number(old), may_always_replace(self.m, old, new));
            if is_free && new.as_inst().is_none() {
                homes.iter().for_each(|&home| self.table.add_leader(number, new, home));
            }
            if !self.m.has_one_use(old) && self.replace_within(old, new, scope, is_free) {
                self.dependences.forget_pointer(old);
                changed = true;
            }
            if new == Value::TRUE || new == Value::FALSE {
                changed |= self
                    .settle_opposite(old, new == Value::TRUE, scope, &homes)
                    .is_some_and(|it| it);
                pending.extend(consequences(self.m, old, new == Value::TRUE).into_iter().flatten());
            }
        }
        changed
    }

    /// The value to replace, and the one that lives longer.
    fn orient(&mut self, (a, b): (Value, Value)) -> Option<(Value, Value)> {
        if a == b || a.is_constant() && b.is_constant() {
            return None;
        }
        let swaps = a.is_constant() || a.as_arg().is_some() && !b.is_constant();
        let (old, new) = if swaps { (b, a) } else { (a, b) };
        let are_alike = !new.is_constant() && old.as_arg().is_some() == new.as_arg().is_some();
        Some(if are_alike && self.number(old) < self.number(new) { (new, old) } else { (old, new) })
    }

    /// If `compare` is one, its inverse has the other outcome. Says whether any use was replaced.
    fn settle_opposite(
        &mut self,
        compare: Value,
        holds: bool,
        scope: Scope,
        homes: &[Block],
    ) -> Option<bool> {
        let inverse = match self.m[compare.as_inst()?].op {
            Op::ICmp(predicate) => Op::ICmp(predicate.inverse()),
            Op::FCmp(predicate) => Op::FCmp(predicate.inverse()),
            _ => return None,
        };
        let (left, right) = self.m.pair(compare);
        let operands = smallvec![self.number(left), self.number(right)];
        let number =
            self.table.intern(self.m, Expression::new(inverse, Type::I1, operands, true), None);
        let (outcome, mut changed) = (Value::bool(!holds), false);
        let twins: Vec<Inst> =
            self.table.leaders(number).filter_map(|(it, _)| it.as_inst()).collect();
        for twin in twins {
            changed |= self.replace_within(twin.into(), outcome, scope, true);
        }
        homes.iter().for_each(|&home| self.table.add_leader(number, outcome, home));
        Some(changed)
    }

    /// Unless `is_free`, a pointer is replaced only where its address alone counts.
    fn replace_within(&mut self, old: Value, new: Value, scope: Scope, is_free: bool) -> bool {
        let (dominators, mut changed) = (self.cfg.dominators(), false);
        self.m.replace_uses_if(old, new, |m, slot| {
            let is_within = match scope {
                Scope::Beyond(edge) => dominators.edge_dominates_use(m, edge, slot),
                Scope::After(inst) => dominators.dominates_use(m, inst, slot),
            };
            let is_pinned = || {
                let pinning =
                    [Intrinsic::FAKE_USE, Intrinsic::LIFETIME_START, Intrinsic::LIFETIME_END];
                m.called_intrinsic(m.user(slot)).is_some_and(|it| pinning.contains(&it))
            };
            let goes = is_within && !is_pinned() && (is_free || wants_only_address(m, slot));
            changed |= goes;
            goes
        });
        changed
    }

    /// Marks all that is reached only by `edge`, which is never taken, as dead.
    fn give_up_edge(&mut self, edge: Edge) -> bool {
        if self.dead.contains(&edge.to) {
            return false;
        }
        let root = self.m.single_predecessor(edge.to).map(|_| edge.to);
        let Some(root) = root.or_else(|| self.split_edge(edge)) else { return false };
        let (mut pending, mut border) =
            (vec![root], indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::default());
        while let Some(top) = pending.pop() {
            let (first, mut below) = (self.dead.len(), vec![top]);
            while let Some(block) = below.pop().filter(|&it| self.dead.insert(it) || it != top) {
                below.extend(self.cfg.dominators().children(block));
            }
            for next in self.dead[first..].iter().flat_map(|&it| self.m.successors(it)) {
                match self.m.predecessors(next).all(|it| self.dead.contains(&it)) {
                    _ if self.dead.contains(&next) => {}
                    true => pending.push(next),
                    false => _ = border.insert(next),
                }
            }
        }
        for block in border {
            if !self.dead.contains(&block) {
                self.poison_dead_entries(block);
            }
        }
        true
    }

    fn poison_dead_entries(&mut self, to: Block) {
        let dead_sources = |gvn: &Self| -> Vec<Block> {
            gvn.m.predecessors(to).filter(|it| gvn.dead.contains(it)).collect()
        };
        for from in dead_sources(self) {
            let new = self.split_edge(Edge { from, to });
            self.dead.extend(new);
        }
        for from in dead_sources(self) {
            for phi in self.m.phis(to).collect::<Vec<_>>() {
                let poison = self.m.poison(self.m.ty(phi));
                self.m.set_incoming_value(phi, from, poison);
                self.dependences.forget_pointer(phi.into());
            }
        }
    }
}

/// The equalities that follow from `condition` having the outcome `holds`.
fn consequences(m: &mut Module, condition: Value, holds: bool) -> [Option<(Value, Value)>; 2] {
    let (outcome, joiner) = (Value::bool(holds), if holds { BinOp::And } else { BinOp::Or });
    if let Some((_, a, b)) = m.as_logical(condition).filter(|it| it.0 == joiner) {
        return [Some((a, outcome)), Some((b, outcome))];
    }
    let only = match m.as_cast(condition) {
        Some((CastOp::Trunc, wide)) if m.has_flags(condition, Flags::NUW) => {
            Some((wide, m.const_u64(m.ty(wide), holds.into())))
        }
        _ if proves_sameness(m, condition, holds) => Some(m.pair(condition)),
        _ => find!(m, condition, xor(x, ones) if m.is_all_ones(ones) => (x, Value::bool(!holds))),
    };
    [only, None]
}

/// Floats that compare equal may still differ in the sign of zero, or by being flushed.
fn proves_sameness(m: &Module, compare: Value, holds: bool) -> bool {
    if let Some((predicate, ..)) = m.as_icmp(compare) {
        return predicate == if holds { IntPredicate::Eq } else { IntPredicate::Ne };
    }
    let Some((predicate, left, right)) = m.as_fcmp(compare) else { return false };
    let is_equality = match if holds { predicate } else { predicate.inverse() } {
        FloatPredicate::Ueq => m.has_flags(compare, Flags::NNAN),
        predicate => predicate == FloatPredicate::Oeq,
    };
    let bound = m.as_float(if left.is_constant() { left } else { right });
    is_equality && bound.is_some_and(|it| !it.is_zero() && !it.is_denormal())
}

/// Pointers with one address may still have the rights to different objects.
fn may_always_replace(m: &Module, old: Value, new: Value) -> bool {
    is_interchangeable(m, old, new) || common_object(m, old) == common_object(m, new)
}

fn wants_only_address(m: &Module, slot: Use) -> bool {
    const MAX_USERS: usize = 39;
    let ty = m.ty(m.used_value(slot));
    let is_all_address = m.index_type(ty) == m.int_ptr_type(ty);
    let (mut pending, mut seen) = (vec![m.user(slot)], Vec::new());
    for _ in 0..MAX_USERS {
        let Some(user) = pending.pop() else { break };
        match m.op(user) {
            _ if seen.contains(&user) => {}
            Some(Op::ICmp(_) | Op::Cast(CastOp::PtrToAddr)) => {}
            Some(Op::Cast(CastOp::PtrToInt)) if is_all_address => {}
            Some(Op::Phi | Op::Select) => pending.extend(m.users(user)),
            _ => return false,
        }
        seen.push(user);
    }
    pending.is_empty()
}
