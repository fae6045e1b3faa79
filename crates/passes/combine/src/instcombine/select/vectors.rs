//! Rules for a `select` of vectors.

use wavepass_analysis::lane_wise::is_blend;
use wavepass_ir::POISON_LANE;

use super::{choose, choose_on};
use crate::instcombine::prelude::*;

/// `<true, false> ? a : b` → `shuffle(a, b, <0, 3>)`
#[rule]
pub fn select_as_shuffle(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(imm(condition), yes, no) => {
            let count = c.fixed_lanes(c.ty(condition))?;
            let lanes = c.const_elements(condition)?.into_iter().zip(0..);
            let source = |(lane, index): (Value, u32)| {
                Some(index + count * u32::from(c.as_int(lane)?.is_zero()))
            };
            let mask: Vec<u32> = lanes.map(source).collect::<Option<_>>()?;
            c.make_shuffle(yes, Some(no), &mask)
        }
    }
}

/// `p[0] ? a : b` → `splat(p[0]) ? a : b`
#[rule]
pub fn spread_condition(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p @ once(extract(_, int(_))), _, _) if c.fixed_lanes(c.ty(value)).is_some() => {
            let spread = c.spread(p, c.ty(value));
            c.change(0, spread)
        }
    }
}

/// `reverse p ? reverse a : reverse b` → `reverse (p ? a : b)`
#[rule]
pub fn select_before_reversal(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(reversed @ call(VECTOR_REVERSE, p), yes, no) => {
            let (a, b) = (c.unreversed(yes)?, c.unreversed(no)?);
            let saves = [(reversed, p), (yes, a), (no, b)]
                .iter()
                .any(|&(old, new)| old != new && c.has_one_use(old));
            let chosen = (saves && (a, b) != (yes, no))
                .then(|| choose_on(c, p, a, b, c.suffixed(value, "")))?;
            c.set_flags(chosen, c.flags(value));
            make!(c, call(Intrinsic::VECTOR_REVERSE, chosen))
        }
    }
}

/// `p ? blend(x, y) : x` → `blend(x, p ? y : x)`
#[rule]
pub fn select_before_blend(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(_, blend @ once(shuffle(mask, x, y)), other)
        | select(_, other, blend @ once(shuffle(mask, x, y)))
            if (other == x || other == y)
                && !c[mask].contains(&POISON_LANE)
                && is_blend(&c[mask], c.fixed_lanes(c.ty(x))?) =>
        {
            let chosen = choose(c, blend, if other == x { y } else { x }, other, "sel");
            let (x, y) = if other == x { (x, chosen) } else { (chosen, y) };
            c.make_shuffle(x, Some(y), &c.mask(mask))
        }
    }
}

/// `p ? masked.load(q, p, poison) : 0` → `masked.load(q, p, 0)`, and the same for a disjoint mask
#[rule]
pub fn merge_into_masked_load(c: &mut Combiner, value: Value) -> Outcome {
    let fill = |c: &mut Combiner, load: Value, zero: Value| {
        if c.is_undef_or_poison(c.operand(load, 2)) {
            c.set(load, 2, zero);
        }
        Some(Replaced(load))
    };
    match value {
        select(p, load @ call(MASKED_LOAD | MASKED_GATHER, _, p, UNDEF | 0), zero @ 0) => {
            fill(c, load, zero)
        }
        select(p, load @ once(call(MASKED_LOAD, _, p, _)), other)
            if c.dominators.dominates_inst(c, other, load.as_inst()?) =>
        {
            let operands: Values = c
                .operands(load)
                .iter()
                .enumerate()
                .map(|(index, &x)| if index == 2 { other } else { x })
                .collect();
            let copy = c.new_copy(load.as_inst()?, &operands);
            Some(Replaced(c.at(load.as_inst()?, |c| c.place(copy.into(), ""))))
        }
        select(p, zero @ 0, load @ call(MASKED_LOAD | MASKED_GATHER, _, mask, UNDEF | 0))
            if c.ty(p) == c.ty(mask) =>
        {
            let overlap = c.simplified_pair(And, p, mask)?;
            c.is_zero(overlap).then(|| fill(c, load, zero))?
        }
    }
}
