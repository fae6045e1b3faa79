//! Settles the exits whose outcome the counts of a loop decide, or decides them before the loop.

use rustc_hash::FxHashSet;
use wavepass_analysis::evolution::{Count, Expr, Kind, Test};
use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::{Query, SimpleLoop, simplify_inst};
use wavepass_ir::IntPredicate::{Eq, Ne, Ule, Ult};
use wavepass_ir::{Arrange, BinOp, Block, Inst, MemoryKind, Op, Value};
use wavepass_transform::loops::Inductions;

/// A conditional branch out of the loop, in no inner loop.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub block: Block,
    pub branch: Inst,
    pub condition: Value,
    pub stays_if: bool,
    target: Block,
}

impl Exit {
    pub fn of(this: &Inductions, block: Block) -> Option<Self> {
        let (loops, branch) = (this.s.loops, this.s.m.terminator(block));
        let (condition, yes, no) = this.s.m.as_conditional_branch(branch)?;
        let stays_if = loops.contains(this.cycle, yes);
        let target = if stays_if { no } else { yes };
        (loops.innermost(block) == Some(this.cycle)).then_some(Self {
            block,
            branch,
            condition,
            stays_if,
            target,
        })
    }

    fn set_condition(self, this: &mut Inductions, condition: Value) {
        let old = this.s.m.operand(self.branch, 0);
        this.s.m.set_operand(self.branch, 0, condition);
        this.dead.extend(old.as_inst().filter(|&old| this.s.m.is_unused(old)));
    }
}

/// Whether anything was settled.
pub(super) fn settle(this: &mut Inductions, shape: SimpleLoop) -> bool {
    let (cycle, mut exits) = (this.cycle, Vec::new());
    for block in this.s.loops.exiting_blocks(this.s.m, cycle) {
        let Some(exit) =
            Exit::of(this, block).filter(|_| this.s.dominators.dominates(block, shape.latch))
        else {
            continue;
        };
        match this.s.m.as_int(exit.condition) {
            Some(outcome) if outcome.is_one() != exit.stays_if => keep_first_values(this, shape),
            Some(_) => {}
            None => exits.push(exit),
        }
    }
    let Some(mut most) = exits.first().and_then(|_| this.s.count(cycle, Count::SymbolicMax)) else {
        return false;
    };
    exits.arrange_by_key(|exit| this.s.dominators.level(exit.block));
    // Once the exits so far account for the most trips, later ones are not reached on the last.
    let (mut most_so_far, mut misses_last_trip) = (None, false);
    let (mut earlier_counts, mut has_changed) = (Vec::new(), false);
    for exit in exits {
        let exact = this.s.exit_count(cycle, exit.block, Count::Exact);
        let bound = exact.or(this.s.exit_count(cycle, exit.block, Count::SymbolicMax));
        if exact.is_none() {
            has_changed |= settle_parts(this, exit, most, false)
                || (misses_last_trip && settle_parts(this, exit, most, true));
        }
        if let Some(bound) = bound.filter(|_| !misses_last_trip) {
            most_so_far = this
                .s
                .least_count(&most_so_far.into_iter().chain([bound]).collect::<Vec<_>>(), false);
            misses_last_trip = most_so_far == Some(most);
        }
        let Some(mut count) = exact else { continue };
        if this.s[count].is_zero() {
            exit.set_condition(this, Value::bool(!exit.stays_if));
            keep_first_values(this, shape);
            has_changed = true;
            continue;
        }
        let bits = this.s[most].bits.max(this.s[count].bits);
        (count, most) = (this.s.resize(count, bits, false), this.s.resize(most, bits, false));
        if this.s.holds_on_entry(cycle, Test::new(Ult, most, count))
            || earlier_counts.contains(&count)
        {
            exit.set_condition(this, Value::bool(exit.stays_if));
            has_changed = true;
        } else {
            earlier_counts.push(count);
        }
    }
    has_changed
}

/// For a loop that is left on its first trip.
fn keep_first_values(this: &mut Inductions, shape: SimpleLoop) {
    let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
    for phi in this.s.m.phis(shape.header).collect::<Vec<_>>() {
        pending.extend(this.s.m.inst_users(phi));
        let first =
            this.s.m.incoming_value(phi, shape.preheader).expect("the preheader leads here");
        this.retire(phi, first);
    }
    while let Some(inst) = pending.pop() {
        if seen.insert(inst)
            && this.contains(inst)
            && let Some(value) = simplify_inst(this.s.m, inst, &Query::default())
            && this.s.loops.stays_closed_on_replacing(this.s.m, inst, value)
        {
            pending.extend(this.s.m.inst_users(inst));
            this.retire(inst, value);
        }
    }
}

/// The comparisons that serve this exit alone, and any of which can take it.
fn comparisons_of(this: &Inductions, exit: Exit) -> Vec<Inst> {
    let m = &*this.s.m;
    let (mut comparisons, mut pending) = (Vec::new(), vec![m.operand(exit.branch, 0)]);
    while let Some(part) = pending.pop() {
        let Some(inst) = part.as_inst().filter(|&it| m.has_one_use(it)) else { continue };
        match m.as_logical(part) {
            Some((op, first, second)) if (op == BinOp::And) == exit.stays_if => {
                pending.extend([first, second])
            }
            _ => comparisons.extend(m.as_icmp(part).map(|_| inst)),
        }
    }
    comparisons
}

fn settle_parts(this: &mut Inductions, exit: Exit, most: Expr, misses_last_trip: bool) -> bool {
    let (cycle, comparisons) = (this.cycle, comparisons_of(this, exit));
    // One that fails on the last trip makes it no matter what the others say then.
    let mut last_words = Vec::new();
    if !misses_last_trip
        && comparisons.len() > 1
        && this.s.exit_count(cycle, exit.block, Count::SymbolicMax) == Some(most)
    {
        last_words.extend(comparisons.iter().filter(|&&icmp| {
            let own = this
                .s
                .limit_of_condition(cycle, icmp.into(), exit.stays_if)
                .and_then(|it| it.symbolic_max);
            own.is_some_and(|own| {
                let bits = this.s[own].bits.max(this.s[most].bits);
                this.s.resize(own, bits, false) == this.s.resize(most, bits, false)
            })
        }));
    }
    let mut has_changed = false;
    for icmp in comparisons {
        let misses_last_trip =
            misses_last_trip || last_words.iter().any(|&other: &Inst| other != icmp);
        let Some(new) = invariant_outcome(this, exit, icmp, most, misses_last_trip) else {
            continue;
        };
        if new.as_inst().is_some() {
            let name = this.s.m.suffixed(icmp, ".first_iter");
            this.s.m.set_name(new, name);
        }
        this.retire(icmp, new);
        last_words.retain(|&other| other != icmp);
        has_changed = true;
    }
    has_changed
}

fn invariant_outcome(
    this: &mut Inductions,
    exit: Exit,
    icmp: Inst,
    mut most: Expr,
    misses_last_trip: bool,
) -> Option<Value> {
    let (place, cycle, s) = (this.before_loop()?, this.cycle, &mut *this.s);
    let stays = s.test_of(icmp.into(), exit.stays_if)?;
    let stays =
        stays.between(s.seen_from(stays.left, Some(cycle)), s.seen_from(stays.right, Some(cycle)));
    if let Some(outcome) = s.outcome_at(stays, exit.block) {
        return Some(Value::bool(outcome == exit.stays_if));
    }
    let (bits, ones) = (s[stays.left].bits, s.number(stays.left, -1));
    let fits = bits >= s[most].bits || {
        let ones = s.resize(ones, s[most].bits, false);
        s.holds_at(Test::new(Ule, most, ones), exit.block)
    };
    if fits {
        most = s.resize(most, bits, false);
    }
    if misses_last_trip {
        let mut bounds = if s[most].kind == Kind::UMin { s.terms(most) } else { [most][..].into() };
        bounds.iter_mut().for_each(|bound| *bound = s.plus_number(*bound, -1));
        most = s.least_count(&bounds, false)?;
    }
    let at_first = s.invariant_form_within(stays, cycle, exit.block, most)?;
    if s.holds_at(at_first, exit.block) {
        return Some(Value::bool(exit.stays_if));
    }
    let [left, right] =
        [at_first.left, at_first.right].map(|side| this.expander.expand(s, side, place));
    let (predicate, name) = (
        if exit.stays_if { at_first } else { at_first.inverse() }.predicate,
        s.m.suffixed(s.m.operand(exit.branch, 0), ""),
    );
    Some(s.m.build_at(place).icmp(predicate, left, right, name))
}

/// A loop with no effects can take at once the exit that it would take in the end.
pub(super) fn decide_before_loop(
    this: &mut Inductions,
    shape: SimpleLoop,
    despite_stores: bool,
) -> bool {
    let (cycle, dominators) = (this.cycle, this.s.dominators);
    let Some(total) = this.s.back_edges(cycle).filter(|&it| this.expander.is_safe(this.s, it))
    else {
        return false;
    };
    let mut exiting = this.s.loops.exiting_blocks(this.s.m, cycle);
    if !exiting.iter().all(|&block| dominators.dominates(block, shape.latch)) {
        return false;
    }
    exiting.arrange_by_key(|&block| dominators.level(block));
    let decidable = exiting.into_iter().map_while(|block| {
        let exit = Exit::of(this, block).filter(|it| {
            !it.condition.is_constant() && this.s.m.phis(it.target).next().is_none()
        })?;
        Some((
            exit,
            this.s
                .exit_count(cycle, block, Count::Exact)
                .filter(|&it| this.expander.is_safe(this.s, it))?,
        ))
    });
    let exits: Vec<(Exit, Expr)> = decidable.collect();
    let Some(has_stores) =
        exits.first().and_then(|_| private_effects(this)).filter(|&it| despite_stores || !it)
    else {
        return false;
    };
    let (place, mut total_value, mut has_changed) =
        (this.s.m.terminator(shape.preheader), None, false);
    for (exit, count) in exits {
        if has_stores && !traps_unseen(this, exit.target) {
            break;
        }
        let condition = if count == total {
            Value::bool(!exit.stays_if)
        } else {
            let own = this.expander.expand(this.s, count, place);
            let total =
                *total_value.get_or_insert_with(|| this.expander.expand(this.s, total, place));
            let mut b = this.s.m.build_at(place);
            let ty = if b.width(own) >= b.width(total) { b.ty(own) } else { b.ty(total) };
            let [own, total] = [own, total].map(|it| b.int_cast(it, ty, false, ""));
            b.icmp(if exit.stays_if { Ne } else { Eq }, own, total, "")
        };
        exit.set_condition(this, condition);
        (has_changed, this.invites_unswitching) = (true, true);
    }
    has_changed
}

/// Whether the loop has plain stores, or `None` if it does anything that others could see.
fn private_effects(this: &Inductions) -> Option<bool> {
    let (m, mut has_stores) = (&*this.s.m, false);
    for inst in this.s.loops.blocks(this.cycle).iter().flat_map(|&block| m.insts(block)) {
        match m[inst].op {
            Op::Store(access) if access.is_simple() => has_stores = true,
            _ if m.may_have_side_effects(inst) => return None,
            _ if m.is_token_like(m.ty(inst))
                && m.inst_users(inst).any(|user| !this.contains(user)) =>
            {
                return None;
            }
            _ => {}
        }
    }
    Some(has_stores)
}

/// Whether `block` ends the program without looking at memory.
fn traps_unseen(this: &Inductions, block: Block) -> bool {
    let m = &*this.s.m;
    m.insts(block).all(|inst| match m[inst].op {
        Op::Call(_) => m.call_memory(inst).is_confined_to(MemoryKind::Inaccessible),
        op => op == Op::Unreachable,
    })
}
