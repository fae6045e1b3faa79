//! Computes the values that leave a loop outside it, so that the loop need not.

use wavepass_analysis::SimpleLoop;
use wavepass_analysis::evolution::{Count, Expr, Kind};
use wavepass_ir::{Inst, Op, Position, Visit, depth_first};
use wavepass_transform::is_trivially_dead;
use wavepass_transform::loops::Inductions;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Eagerness {
    IfCheap,
    UnlessNeededInside,
    Always,
}

/// An entry of a phi at an exit, with its closed form.
struct Candidate {
    phi: Inst,
    entry: usize,
    def: Inst,
    expr: Expr,
    is_cheap: bool,
}

pub(super) fn compute_outside(this: &mut Inductions, eagerness: Eagerness) {
    let mut candidates = Vec::new();
    for exit in this.s.loops.exits(this.s.m, this.cycle) {
        let is_wanted = |&phi: &Inst| !this.s.m.is_unused(phi) && this.s.covers(this.s.m.ty(phi));
        for phi in this.s.m.phis(exit).filter(is_wanted).collect::<Vec<_>>() {
            let entries = 0..this.s.m.operands(phi).len();
            candidates.extend(entries.filter_map(|entry| candidate(this, phi, entry, eagerness)));
        }
    }
    let cost_is_no_matter = eagerness != Eagerness::IfCheap || would_be_idle(this, &candidates);
    for Candidate { phi, entry, def, expr, .. } in
        candidates.into_iter().filter(|it| it.is_cheap || cost_is_no_matter)
    {
        let m = &*this.s.m;
        let at = if m[def].op == Op::Phi {
            m.first_insertion_point(m.block_of(def)).next_inst()
        } else {
            Some(def)
        };
        let value = this.expander.expand(this.s, expr, Position::Before(at.unwrap_or(def)));
        this.s.m.set_operand(phi, entry, value);
        this.s.forget_value(phi);
        let m = &mut *this.s.m;
        this.dead.extend(is_trivially_dead(m, def).then_some(def));
        if m.operands(phi).len() == 1 && this.s.loops.stays_closed_on_replacing(m, phi, value) {
            m.replace_all_uses(phi, value);
            m.erase_inst(phi);
        }
    }
}

fn candidate(
    this: &mut Inductions,
    phi: Inst,
    entry: usize,
    eagerness: Eagerness,
) -> Option<Candidate> {
    let (cycle, from) = (this.cycle, this.s.m.incoming_block(phi, entry));
    let def = this
        .s
        .m
        .operand(phi, entry)
        .as_inst()
        .filter(|&def| this.contains(def) && this.s.loops.innermost(from) == Some(cycle))?;
    let is_usable = |this: &mut Inductions, expr| {
        this.s.is_invariant(expr, cycle) && this.expander.is_safe(this.s, expr)
    };
    let mut expr = this.s.value_seen_from(def.into(), this.s.loops.parent(cycle));
    if !is_usable(this, expr) {
        let (count, inside) =
            (this.s.exit_count(cycle, from, Count::Exact)?, this.s.of(def.into()));
        expr = (this.s[inside].cycle() == Some(cycle))
            .then(|| this.s.after_trips(inside, count))
            .filter(|&it| is_usable(this, it))?;
    }
    let is_free = matches!(this.s[expr].kind, Kind::Constant | Kind::Opaque);
    if eagerness != Eagerness::Always && !is_free && feeds_an_effect(this, def) {
        return None;
    }
    Some(Candidate {
        phi,
        entry,
        def,
        expr,
        is_cheap: this.expander.is_cheap(this.s, &[expr], cycle, def, this.budget),
    })
}

/// Then the loop has to compute it anyway.
fn feeds_an_effect(this: &Inductions, def: Inst) -> bool {
    let m = &*this.s.m;
    let fed = depth_first([def], |inst| m.inst_users(inst).filter(|&user| this.contains(user)));
    fed.filter_map(Visit::entered).any(|inst| m.may_have_side_effects(inst))
}

/// Whether the loop could be deleted, once the candidates are computed outside.
fn would_be_idle(this: &Inductions, candidates: &[Candidate]) -> bool {
    let (m, loops, cycle) = (&*this.s.m, this.s.loops, this.cycle);
    let (&[exiting], &[exit]) = (&loops.exiting_blocks(m, cycle)[..], &loops.exits(m, cycle)[..])
    else {
        return false;
    };
    let is_settled = |phi: Inst| {
        let def = m.incoming_value(phi, exiting).and_then(|value| value.as_inst());
        candidates.iter().any(|it| it.phi == phi)
            || def.is_none_or(|def| m.operands(def).iter().all(|&it| this.is_invariant(it)))
    };
    let mut insts = loops.blocks(cycle).iter().flat_map(|&block| m.insts(block));
    m.phis(exit).all(is_settled) && !insts.any(|inst| m.may_have_side_effects(inst))
}

/// An exit whose condition is invariant is taken on the first trip or never.
pub(super) fn use_first_values(this: &mut Inductions, shape: SimpleLoop) {
    for exit in this.s.loops.exits(this.s.m, this.cycle) {
        for phi in this.s.m.phis(exit).collect::<Vec<_>>() {
            for (entry, (value, from)) in this.s.m.incoming(phi).enumerate().collect::<Vec<_>>() {
                let (m, branch) = (&*this.s.m, this.s.m.terminator(from));
                if let Some(own) = m.as_phi(value).filter(|&it| m.block_of(it) == shape.header)
                    && matches!(m[branch].op, Op::Br | Op::Switch)
                    && this.s.dominators.dominates(from, shape.latch)
                    && this.is_invariant(m.operand(branch, 0))
                    && let Some(first) = m.incoming_value(own, shape.preheader)
                {
                    this.s.m.set_operand(phi, entry, first);
                    this.s.forget_value(phi);
                }
            }
        }
    }
}
