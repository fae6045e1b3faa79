//! Rules for phis.

use wavepass_ir::{Block, Edge};
use wavepass_transform::are_identical;

use super::{hoist, pointers, slices};
use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::as_loop_step;

/// How many phis are searched for a cycle.
const MAX_WEB: usize = 16;

pub static RULES: Rules = rules! {
    hoist::narrow_extended_entries,
    pointers::skip_round_trips,
    hoist::hoist_from_entries,
    pointers::cast_common_pointer,
    drop_dead_web,
    pointers::merge_as_pointers,
    replace_nonzero_entries,
    bypass_cycle,
    reuse_identical_phi,
    slices::slice_illegal_integer,
    recover_branch_condition,
    follow_other_counter,
};

/// The phis that `next` leads to from `phi`, if there are few and `next` accepts them all.
fn web(phi: Value, mut next: impl FnMut(Value) -> Option<Values>) -> Option<Values> {
    let (mut members, mut done) = (Values::from_slice(&[phi]), 0);
    while let Some(&member) = members.get(done) {
        for other in next(member)? {
            if !members.contains(&other) {
                members.push(other);
                (members.len() < MAX_WEB).then_some(())?;
            }
        }
        done += 1;
    }
    Some(members)
}

/// Phis that only feed each other, or one step back into the same phi → `poison`
#[rule]
fn drop_dead_web(c: &mut Combiner, phi: Value) -> Outcome {
    let Some(members) =
        web(phi, |member| c.users(member).map(|user| c.as_phi(user).map(Value::from)).collect())
    else {
        let step = Some(c.user(c.sole_use(phi)?))
            .filter(|&step| matches!(c.op(step), Some(Op::Binary(_) | Op::FNeg | Op::Gep(_))))?;
        return (c.user(c.sole_use(step)?) == phi).then(|| Replaced(c.poison_like(phi)));
    };
    let poison = c.poison_like(phi);
    members.iter().for_each(|&member| c.replace(member, poison));
    members.iter().for_each(|&member| c.erase(member));
    Some(Erased)
}

/// `phi(x | 1, y) == 0` → `phi(1, y) == 0`
#[rule]
fn replace_nonzero_entries(c: &mut Combiner, phi: Value) -> Outcome {
    let tests_for_zero = |user: Value| is!(c, user, icmp(Eq | Ne, _, 0));
    (c.is_int(c.ty(phi))
        && c.uses(phi).nth(2).is_none()
        && c.users(phi).all(|user| {
            tests_for_zero(user)
                || (is!(c, user, once(or(_, _))) && c.users(user).all(tests_for_zero))
        }))
    .then_some(())?;
    let entries: Vec<_> = c.incoming(phi.as_inst()?).collect();
    let stand_in = c
        .operands(phi)
        .iter()
        .copied()
        .find(|&entry| c.as_int(entry).is_some_and(|int| !int.is_zero()))
        .unwrap_or_else(|| c.int(phi, 1));
    let mut result = None;
    for (index, (entry, from)) in entries.into_iter().enumerate() {
        if entry != stand_in && c.facts().at(c.terminator(from)).is_non_zero(entry) {
            for union in c.users(phi).filter(|&user| c.is_binary(user, Or)).collect::<Values>() {
                c.set_flags(union, Flags::empty());
            }
            result = c.change(index, stand_in);
        }
    }
    result
}

/// `x = phi(y, z); y = phi(x, z)` → `z`
#[rule]
fn bypass_cycle(c: &mut Combiner, phi: Value) -> Outcome {
    let mut outside = c.operands(phi).iter().copied().find(|&entry| c.as_phi(entry).is_none());
    merges_only(c, phi, &mut outside, &mut Values::new()).then_some(Replaced(outside?))
}

/// Whether `phi` can only be `outside`. If that is not known yet, it is the first phi that merges more.
fn merges_only(c: &Combiner, phi: Value, outside: &mut Option<Value>, seen: &mut Values) -> bool {
    if seen.contains(&phi) {
        return true;
    }
    seen.push(phi);
    seen.len() < MAX_WEB
        && c.operands(phi).iter().all(|&entry| match c.as_phi(entry) {
            Some(_) => {
                merges_only(c, entry, outside, seen)
                    || (outside.is_none() && outside.replace(entry).is_none())
            }
            None => Some(entry) == *outside,
        })
}

/// Lists the entries as the block's other phis do, and then `phi` → an earlier one that is the same
#[rule]
fn reuse_identical_phi(c: &mut Combiner, phi: Value) -> Outcome {
    let inst = phi.as_inst()?;
    for (index, from) in c.entry_order(inst).into_iter().enumerate() {
        let place =
            (index..c.operands(inst).len()).find(|&place| c.incoming_block(inst, place) == from)?;
        if place != index {
            c.swap_entries(index, place);
        }
    }
    let twin =
        c.phis(c.block_of(inst)).find(|&other| other != inst && are_identical(c, inst, other))?;
    Some(Replaced(twin.into()))
}

/// `phi(true, false)` → the condition of the branch or switch that chose between the constants
#[rule]
fn recover_branch_condition(c: &mut Combiner, phi: Value) -> Outcome {
    let block = c.block_of(
        phi.as_inst().filter(|_| c.operands(phi).iter().all(|&entry| c.as_int(entry).is_some()))?,
    );
    let chooser = c.dominators.idom(block)?;
    let end = c.terminator(chooser);
    let condition = find!(c, end, br(condition) | switch(condition) if c.ty(condition) == c.ty(phi) => condition)?;
    let cases: Vec<(Value, Block)> = match c.as_conditional_branch(end) {
        Some((_, yes, no)) => vec![(Value::TRUE, yes), (Value::FALSE, no)],
        None => c.cases(end).collect(),
    };
    let follows = |value: &ApInt, from: Block| {
        cases.iter().find(|&&(case, _)| c.as_int(case) == Some(value)).is_some_and(|&(_, to)| {
            c.successors(chooser).filter(|&other| other == to).count() == 1
                && ((chooser, to) == (from, block)
                    || c.dominators.edge_dominates(c, Edge { from: chooser, to }, from))
        })
    };
    let agrees = |change: fn(&ApInt) -> ApInt| {
        c.incoming(c.current)
            .all(|(entry, from)| c.as_int(entry).is_some_and(|entry| follows(&change(entry), from)))
    };
    if agrees(ApInt::clone) {
        return Some(Replaced(condition));
    }
    agrees(ApInt::not)
        .then(|| Replaced(c.at(c.first_insertion_point(block), |c| c.emit(Xor, condition, -1))))
}

/// `phi(x, x + next)` → `i + x`, where `i = phi(0, next)`; the same for an address
#[rule]
fn follow_other_counter(c: &mut Combiner, phi: Value) -> Outcome {
    let &[first, second] = c.operands(phi) else { return None };
    [(first, second), (second, first)].into_iter().find_map(|(start, later)| {
        let next = find!(c, later, commuted(_, &start, next) | gep(_, &start, next) => next)?;
        let (counter, origin, _) = as_loop_step(c, next)
            .filter(|&(counter, ..)| c.block_of(counter) == c.block_of(c.current))?;
        let (identity, operands) = match c.as_binary(later) {
            Some((op, ..)) => (
                c.right_identity(op, c.ty(origin)).filter(|_| op.is_commutative())?,
                [counter.into(), start],
            ),
            None => (c.int(origin, 0), [start, counter.into()]),
        };
        let (op, from) = (c.op(later)?, c.incoming_block(c.current, usize::from(start != first)));
        (c.incoming_value(counter, from) == Some(identity)).then(|| {
            c.go_to(c.first_insertion_point(c.block_of(counter)));
            Replaced(c.emit_op(op, c.flags(later), c.ty(phi), &operands, b""))
        })
    })
}
