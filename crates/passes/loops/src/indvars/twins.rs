//! Merges header phis that always hold the same number.

use std::cmp::Reverse;
use std::iter::successors;

use rustc_hash::FxHashMap;
use wavepass_analysis::SimpleLoop;
use wavepass_analysis::evolution::Expr;
use wavepass_ir::{Arrange, Flags, Inst, Op, Position, Value};
use wavepass_transform::expand::{hoist_increment, increment_source};
use wavepass_transform::loops::Inductions;

pub(super) fn merge(this: &mut Inductions, shape: SimpleLoop) {
    let mut phis: Vec<Inst> = this.s.m.phis(shape.header).collect();
    phis.arrange_by_key(|&phi| Reverse(this.s.m.int_bits(this.s.m.ty(phi)).unwrap_or(u32::MAX)));
    let Some(narrowest) = phis.last().map(|&phi| this.s.m.ty(phi)) else { return };
    let mut kept: FxHashMap<Expr, Inst> = FxHashMap::default();
    for phi in phis {
        let (ty, s) = (this.s.m.ty(phi), &mut *this.s);
        let simpler = s.simplify(phi);
        let expr = (simpler.is_none() && s.covers(ty)).then(|| s.of(phi.into()));
        if let Some(value) = simpler.or_else(|| Some(s.m.const_ap_int(s.int(expr?)?))) {
            this.retire(phi, value);
            continue;
        }
        let Some(expr) = expr else { continue };
        let Some(&first) = kept.get(&expr) else {
            kept.insert(expr, phi);
            if s[expr].cycle().is_some()
                && this.budget.costs.target.truncates_freely(s.bits_of(ty), s.bits_of(narrowest))
            {
                kept.insert(s.truncate(expr, s.bits_of(narrowest)), phi);
            }
            continue;
        };
        let prefers_this = s.m.ty(first) == ty
            && !steps_plainly(this, first, shape)
            && steps_plainly(this, phi, shape);
        let (winner, loser) = if prefers_this { (phi, first) } else { (first, phi) };
        kept.insert(expr, winner);
        merge_increments(this, winner, loser, shape);
        replace_by_low_bits(this, loser, winner, this.s.m.first_insertion_point(shape.header));
    }
}

fn next_value(this: &Inductions, phi: Inst, shape: SimpleLoop) -> Option<Inst> {
    this.s.m.incoming_value(phi, shape.latch).and_then(Value::as_inst)
}

/// Whether its next value only has invariants added to it.
fn steps_plainly(this: &Inductions, phi: Inst, shape: SimpleLoop) -> bool {
    let source =
        |&inst: &Inst| increment_source(this.s, inst, this.s.m.terminator(shape.preheader), false);
    successors(next_value(this, phi, shape), source).skip(1).any(|inst| inst == phi)
}

fn merge_increments(
    this: &mut Inductions,
    winner: Inst,
    loser: Inst,
    shape: SimpleLoop,
) -> Option<()> {
    let (kept, spare) = (next_value(this, winner, shape)?, next_value(this, loser, shape)?);
    let s = &mut *this.s;
    let whole = s.of(kept.into());
    let is_same = s.truncate(whole, s.bits_of(s.m.ty(spare))) == s.of(spare.into());
    let wrap_flags = |inst: Inst| {
        if let Op::Binary(_) = s.m[inst].op { s.m[inst].flags } else { Flags::empty() }
    };
    let shared = wrap_flags(kept) & wrap_flags(spare) & (Flags::NUW | Flags::NSW);
    let serves =
        kept != spare && is_same && s.loops.stays_closed_on_replacing(s.m, spare, kept.into());
    (serves && hoist_increment(s, kept, spare, true)).then(|| s.m[kept].flags |= shared)?;
    let at = if s.m[kept].op == Op::Phi {
        s.m.first_insertion_point(s.m.block_of(kept))
    } else {
        s.m.next_inst(kept)?.into()
    };
    replace_by_low_bits(this, spare, kept, at);
    Some(())
}

fn replace_by_low_bits(this: &mut Inductions, old: Inst, new: Inst, at: Position) {
    let (ty, loc) = (this.s.m.ty(old), this.s.m[old].loc);
    let mut builder = this.s.m.build_at(at);
    builder.loc = loc;
    let value = if builder.ty(new) == ty {
        new.into()
    } else {
        builder.int_cast(new.into(), ty, false, "indvars")
    };
    this.retire(old, value);
}
