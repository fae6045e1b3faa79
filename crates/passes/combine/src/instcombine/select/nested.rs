//! Rules for the condition of a `select`, and for selects within selects.

use wavepass_ir::{Block, Edge};

use super::extremes::as_intrinsic;
use super::select_on_inverse;
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::into_phi;

/// `!p ? a : b` → `p ? b : a`
#[rule]
pub fn select_on_not(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(not(p), _, _) if c.as_logical(value).is_none() => select_on_inverse(c, p),
    }
}

/// `x > -1 ? a : b` → `x < 0 ? b : a`
#[rule]
pub fn select_on_negative(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(condition @ once(icmp(Sgt, x, -1)), yes, no)
            if !yes.is_constant() && !no.is_constant() =>
        {
            let is_negative = c.emit_named(Slt, x, 0, c.suffixed(condition, ""));
            select_on_inverse(c, is_negative)
        }
    }
}

/// `phi(true, p) ? a : b` → `phi(a, p ? a : b)`
#[rule]
pub fn select_on_phi(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(cases @ phi(_), _, _) => into_phi(c, cases),
    }
}

/// `p ? a : b` → `a`, where `p` is assumed
#[rule]
pub fn select_on_assumption(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, yes, no) if c.ty(p) == Type::I1 && c.facts().has_assumptions() => {
            Some(Replaced(if c.facts().known_bits(p).constant()?.is_one() { yes } else { no }))
        }
    }
}

/// `p ? (q ? a : b) : x` → `p ? a : x` if `p` implies `q`, and `p ? (q ? a : b) : b` → `p && q ? a : b`
#[rule]
pub fn skip_inner_select(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, inner @ select(q, _, _), _) | select(p, _, inner @ select(q, _, _))
            if c.ty(p) == c.ty(q) =>
        {
            let index = if inner == c.operand(value, 1) { 1 } else { 2 };
            let holds = c.facts().implied(p, index == 1, q)?;
            c.change(index, c.operand(inner, if holds { 1 } else { 2 }))
        }
        select(p, inner @ once(select(q, arm, other)), other)
        | select(p, other, inner @ once(select(q, other, arm)))
            if c.ty(p) == c.ty(q) =>
        {
            let (index, op) = if inner == c.operand(value, 1) { (1, And) } else { (2, Or) };

            let joined = c.logical(op, p, q, true, b"");
            c.set(value, 0, joined);
            c.change(index, arm)
        }
    }
}

/// `p ? (p ? a : b) + x : y` → `p ? a + x : y`
#[rule]
pub fn skip_select_in_operand(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, arm @ once(binary(op, _, _)), _) | select(p, _, arm @ once(binary(op, _, _)))
            if !op.is_int_div_rem() =>
        {
            let index = (0..2).find(|&index| is!(c, c.operand(arm, index), select(&p, _, _)))?;
            let taken =
                c.operand(c.operand(arm, index), if arm == c.operand(value, 1) { 1 } else { 2 });
            c.set(arm, index, taken);
            c.requeue(arm.as_inst()?);
            Some(Changed)
        }
    }
}

/// What `select` gives on each edge into `block`, if the branch above that block decides it.
fn by_edge(c: &Combiner, select: Value, block: Block) -> Option<Vec<(Value, Block)>> {
    let ((p, yes, no), from) = (c.as_select(select)?, c.dominators.idom(block)?);
    let (tested, first, second) =
        c.as_conditional_branch(c.terminator(from)).filter(|(_, a, b)| a != b)?;
    let arms =
        if tested == p { [yes, no] } else { is!(c, tested, not(&p)).then_some([no, yes])? };
    let entry = |source: Block| {
        let passes = |to| {
            (source, block) == (from, to)
                || c.dominators.edge_dominates(c, Edge { from, to }, source)
        };
        let arm = if passes(first) { arms[0] } else { passes(second).then_some(arms[1])? };
        let phi = c.as_phi(arm).filter(|&phi| c.block_of(phi) == block);
        let arm = phi.and_then(|phi| c.incoming_value(phi, source)).unwrap_or(arm);
        c.dominators.dominates_inst(c, arm, c.terminator(source)).then_some((arm, source))
    };
    c.predecessors(block).map(entry).collect()
}

/// `p ? a : b` → `phi(a, b)`, where the two ways of a branch on `p` meet
#[rule]
pub fn select_as_phi(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, yes, no) if !c.has_one_use(p) => {
            let mut blocks =
                [value, p, yes, no].into_iter().filter_map(|x| Some(c.block_of(x.as_inst()?)));
            let (block, entries) =
                blocks.find_map(|block| Some((block, by_edge(c, value, block)?)))?;
            let phi = c.new_phi_of(c.ty(value), &entries);
            c.at(c.block_start(block), |c| c.place(phi, ""));
            c.take_name(phi, value);
            Some(Replaced(phi))
        }
    }
}

/// `p ? (q ? a : b) : (q ? b : a)` → `q ^ p ? b : a`
#[rule]
pub fn select_on_parity(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(p, once(select(q, a, b)), once(select(q, b, a))) if c.ty(p) == c.ty(q) => {
            make!(c, select(xor(q, p), b, a))
        }
    }
}

/// A `select` with a `not` on its condition undone.
fn as_plain_select(c: &Combiner, select: Value) -> Option<(Value, Value, Value)> {
    find!(c, select, select(not(p), no, yes) | select(p, yes, no) => (p, yes, no))
}

/// `p || q ? (p ? a : b) : x` → `p ? a : (q ? b : x)`, and the same for `&&`
#[rule]
pub fn split_condition(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(condition, select(_, _, _), _) | select(condition, _, select(_, _, _)) => {
            let (joined, yes, no) = as_plain_select(c, value)?;
            let (op, first, second) = c.as_logical(joined)?;
            let inner = Some(if op == And { no } else { yes })
                .filter(|&inner| c.either_is_sole(condition, inner))?;
            let (tested, a, b) = as_plain_select(c, inner)?;
            let sides = [(first, second), (second, first)];
            let direct = sides.into_iter().find(|&(p, _)| p == tested).map(|(p, q)| (p, q, a, b));
            let (p, q, a, b) = direct.or_else(|| {
                sides.into_iter().find(|&(p, _)| is!(c, p, not(&tested))).map(|(p, q)| (p, q, b, a))
            })?;
            let rest = if op == And { c.select(q, yes, a, "") } else { c.select(q, b, no, "") };
            c.take_name(rest, inner);
            if op == And { c.make_select(p, rest, b) } else { c.make_select(p, a, rest) }
        }
    }
}

/// `p & q ? a : b` → `p ? (q ? a : b) : b`, if the inner one simplifies or is an intrinsic
#[rule]
pub fn select_on_one_side(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        select(joined @ (commuted(op @ (And | Or), p, q) | logical(op, p, q)), yes, no) => {
            let inner = c
                .simplified(Op::Select, Flags::empty(), c.ty(value), &[q, yes, no])
                .or_else(|| c.has_one_use(joined).then(|| as_intrinsic(c, q, yes, no))?)?;
            if op == And { c.make_select(p, inner, no) } else { c.make_select(p, yes, inner) }
        }
    }
}
