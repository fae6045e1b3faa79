//! Turns an exit test into `counter != limit`, where the count of trips is known and cheap.

use rustc_hash::FxHashSet;
use wavepass_analysis::SimpleLoop;
use wavepass_analysis::evolution::{Count, Expr};
use wavepass_analysis::pattern::Inspect;
use wavepass_analysis::tracking::{Undefined, propagates_poison, traps_on};
use wavepass_ir::IntPredicate::{Eq, Ne};
use wavepass_ir::{BinOp, Builder, Inst, Module, Op, Value};
use wavepass_transform::loops::{Inductions, hoist_out};

use super::exit_tests::Exit;

const MAX_DEFINITION_DEPTH: u32 = 6;

/// A header phi that goes up by one.
#[derive(Clone, Copy)]
struct Counter {
    phi: Inst,
    next: Inst,
    expr: Expr,
}

pub(super) fn test_counters(this: &mut Inductions, shape: SimpleLoop) {
    let (cycle, place) = (this.cycle, this.s.m.terminator(shape.preheader));
    for block in this.s.loops.exiting_blocks(this.s.m, cycle) {
        if let Some(exit) = Exit::of(this, block)
            && !this.is_invariant(exit.condition)
            && tested_counter(this, exit, shape).is_none()
            && let Some(count) =
                this.s.exit_count(cycle, block, Count::Exact).filter(|&it| !this.s[it].is_zero())
            && let Some(counter) = best_counter(this, exit, count, shape)
            && this.expander.is_cheap(this.s, &[count], cycle, place, this.budget)
            && this.expander.is_safe(this.s, count)
        {
            test_counter(this, exit, counter, count, shape);
        }
    }
}

/// The header phi that `next` is an invariant away from.
fn stepped_phi(this: &Inductions, next: Value, shape: SimpleLoop) -> Option<Inst> {
    let (m, next) = (&*this.s.m, next.as_inst()?);
    let &[left, right] = m.operands(next) else { return None };
    let orders: &[_] = match m[next].op {
        Op::Binary(BinOp::Add | BinOp::Sub) => &[(left, right), (right, left)],
        Op::Gep(_) => &[(left, right)],
        _ => return None,
    };
    let own =
        |&(phi, step)| Some((m.as_phi(phi).filter(|&it| m.block_of(it) == shape.header)?, step));
    orders.iter().find_map(own).filter(|&(_, step)| this.is_invariant(step)).map(|(phi, _)| phi)
}

/// The counter that the exit tests for equality already.
fn tested_counter(this: &Inductions, exit: Exit, shape: SimpleLoop) -> Option<Inst> {
    let m = &*this.s.m;
    let (_, left, right) =
        m.as_icmp(exit.condition).filter(|(predicate, ..)| predicate.is_equality())?;
    let (tested, _) =
        [(left, right), (right, left)].into_iter().find(|&(_, bound)| this.is_invariant(bound))?;
    let phi = m.as_phi(tested).or_else(|| stepped_phi(this, tested, shape))?;
    stepped_phi(this, m.incoming_value(phi, shape.latch)?, shape).filter(|&stepped| stepped == phi)
}

fn as_counter(this: &mut Inductions, phi: Inst, shape: SimpleLoop) -> Option<Counter> {
    let expr = this.s.covers(this.s.m.ty(phi)).then(|| this.s.of(phi.into()))?;
    this.s[expr].linear_in(this.cycle).filter(|&(_, step)| this.s[step].is_one())?;
    let next = this
        .s
        .m
        .incoming_value(phi, shape.latch)
        .filter(|&it| stepped_phi(this, it, shape) == Some(phi))?;
    let next_expr = this.s.of(next);
    this.s[next_expr].cycle().and(Some(Counter { phi, next: next.as_inst()?, expr }))
}

fn is_tested(m: &Module, exit: Exit, inst: Inst) -> bool {
    m.as_icmp(exit.condition).is_some_and(|(_, left, right)| left == inst || right == inst)
}

/// By preference one that is needed anyway, then one from zero, then the widest.
fn best_counter(
    this: &mut Inductions,
    exit: Exit,
    count: Expr,
    shape: SimpleLoop,
) -> Option<Counter> {
    let mut best: Option<Counter> = None;
    for phi in this.s.m.phis(shape.header).collect::<Vec<_>>() {
        let Some(counter) = as_counter(this, phi, shape) else { continue };
        let (s, m, bits) = (&*this.s, &*this.s.m, this.s[counter.expr].bits);
        // A new test must not branch on undef or poison where there was no such branch.
        let is_usable = bits >= s[count].bits
            && m.data_layout.is_legal_int(bits)
            && (is_plainly_defined(m, phi.into(), 0, &mut vec![phi.into()])
                || is_tested(m, exit, phi)
                || is_tested(m, exit, counter.next))
            && (m.is_int(m.ty(phi)) || traps_before(this, phi, exit));
        let is_spare = |it: Counter| {
            let serves_only = |inst: Inst, other: Inst| {
                m.users(inst).all(|user| user == exit.condition || user == other)
            };
            serves_only(it.phi, it.next) && serves_only(it.next, it.phi)
        };
        let rank = |it: Counter| (s[s[it.expr].terms[0]].is_zero(), s[it.expr].bits);
        if is_usable
            && best.is_none_or(|best| {
                is_spare(best) || (!is_spare(counter) && rank(counter) > rank(best))
            })
        {
            best = Some(counter);
        }
    }
    best
}

/// Whether it is computed from nothing but defined constants.
fn is_plainly_defined(m: &Module, value: Value, depth: u32, seen: &mut Vec<Value>) -> bool {
    let Some(inst) = value.as_inst() else {
        return value.is_constant() && !m.is_undef_or_poison(value);
    };
    depth < MAX_DEFINITION_DEPTH
        && !m.may_read_memory(inst)
        && m[inst].op.call_site().is_none()
        && m.operands(inst).iter().all(|&operand| {
            seen.contains(&operand) || {
                seen.push(operand);
                is_plainly_defined(m, operand, depth + 1, seen)
            }
        })
}

/// Whether poison in `root` is sure to be undefined behaviour before the exit's branch.
fn traps_before(this: &Inductions, root: Inst, exit: Exit) -> bool {
    let (m, mut pending, mut poisoned) = (&*this.s.m, vec![root], FxHashSet::<Value>::default());
    while let Some(inst) = pending.pop() {
        if traps_on(m, inst, Undefined::Poison, &|it| poisoned.contains(&it))
            && this.s.dominators.dominates_inst(m, inst, exit.branch)
        {
            return true;
        }
        let mut operands = m.operands(inst).iter().enumerate();
        let is_poison = inst == root
            || operands.any(|(index, it)| {
                poisoned.contains(it) && propagates_poison(m, inst.into(), index)
            });
        if is_poison && poisoned.insert(inst.into()) {
            pending.extend(m.inst_users(inst));
        }
    }
    false
}

fn test_counter(
    this: &mut Inductions,
    exit: Exit,
    counter: Counter,
    count: Expr,
    shape: SimpleLoop,
) {
    let Counter { phi, next, mut expr } = counter;
    let is_int = this.s.m.is_int(this.s.m.ty(phi));
    let tests_next = exit.block == shape.latch
        && (is_int || is_tested(this.s.m, exit, next) || traps_before(this, next, exit));
    let s = &mut *this.s;
    if is_int {
        // Its flags may have held only because nothing looked at its last value.
        let proved = s.of(next.into());
        let flags = s[proved].wrap.flags();
        s.m[next].flags &= flags;
    }
    if is_int && !(s[s[expr].terms[0]].is_constant() && s[count].is_constant()) {
        expr = s.truncate(expr, s[count].bits);
    }
    if tests_next {
        expr = s.on_next_trip(expr);
    }
    let limit = s.after_trips(expr, count);
    let (mut tested, mut limit) = (
        Value::from(if tests_next { next } else { phi }),
        this.expander.expand(s, limit, exit.branch),
    );
    let (wide_ty, narrow_ty) = (s.m.ty(tested), s.m.ty(limit));
    if wide_ty != narrow_ty {
        let whole = s.of(tested);
        let narrow = s.truncate(whole, s[expr].bits);
        match [false, true]
            .into_iter()
            .find(|&signed| s.resize(narrow, s[whole].bits, signed) == whole)
        {
            Some(signed) => {
                limit = at_exit(s.m, exit).int_cast(limit, wide_ty, signed, "wide.trip.count");
                hoist_out(s.m, s.loops, this.cycle, limit);
            }
            None => tested = at_exit(s.m, exit).int_cast(tested, narrow_ty, false, "lftr.wideiv"),
        }
    }
    let test =
        at_exit(s.m, exit).icmp(if exit.stays_if { Ne } else { Eq }, tested, limit, "exitcond");
    s.m.set_operand(exit.branch, 0, test);
    this.dead.extend(exit.condition.as_inst());
}

fn at_exit(m: &mut Module, exit: Exit) -> Builder<'_> {
    let loc = m[exit.condition.as_inst().unwrap_or(exit.branch)].loc;
    let mut builder = m.build_at(exit.branch);
    builder.loc = loc;
    builder
}
