//! Rules for `freeze`.

use wavepass_analysis::tracking::{Undefined, can_create};

use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::into_phi;

pub static RULES: Rules = rules! {
    freeze_entries,
    freeze_before_loop,
    freeze_the_operand,
    choose_for_undefined,
    freeze_for_all_users,
};

/// `freeze phi(c, x)` → `phi(c, freeze x)`
#[rule]
fn freeze_entries(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        freeze(cases @ phi(_)) => into_phi(c, cases),
    }
}

/// `freeze (x +nsw c)` → `freeze x + c`, if only one operand may be poison
#[rule]
fn freeze_the_operand(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        freeze(once(inner))
            if !is!(c, inner, phi(_)) && !can_create(c, inner, Undefined::Either, false) =>
        {
            let (inst, operands) = (inner.as_inst()?, Values::from_slice(c.operands(inner)));
            let mut doubtful = operands
                .into_iter()
                .filter(|&x| c.ty(x) != Type::METADATA && !c.facts().is_well_defined(x));
            let first = doubtful.next();
            doubtful.all(|other| Some(other) == first).then_some(())?;
            c.drop_poison_promises(inst);
            if let Some(x) = first {
                c.go_to(inst);
                let frozen = c.new_op(Op::Freeze, Flags::empty(), c.ty(x), &[x]);
                c.place(frozen, c.suffixed(x, ".fr"));
                for index in 0..c.operands(inst).len() {
                    if c.operand(inst, index) == x {
                        c.set(inst, index, frozen);
                    }
                }
            }
            Some(Replaced(inner))
        }
    }
}

/// `freeze phi(x, next)` → `phi(freeze x, next)`, if the loop makes no poison of its own
#[rule]
fn freeze_before_loop(c: &mut Combiner, value: Value) -> Outcome {
    const MAX_STEPS: usize = 32;
    match value {
        freeze(looping @ phi(phi)) => {
            let is_back_edge = |&index: &usize| {
                c.dominators.dominates(c.block_of(phi), c.incoming_block(phi, index))
            };
            let (back, entering): (Vec<usize>, Vec<usize>) =
                (0..c.operands(phi).len()).partition(is_back_edge);
            let (&[index], false) = (&entering[..], back.is_empty()) else { return None };
            let (start, end) = (c.operand(phi, index), c.terminator(c.incoming_block(phi, index)));
            let mut pending: Values = back.iter().map(|&index| c.operand(phi, index)).collect();
            let (mut seen, mut steps) = (Values::new(), Vec::new());
            while let Some(next) = pending.pop() {
                if !seen.contains(&next) {
                    seen.push(next);
                    if next != looping && !c.facts().is_well_defined(next) {
                        steps.push(
                            next.as_inst()
                                .filter(|_| !can_create(c, next, Undefined::Either, false))?,
                        );
                        pending.extend_from_slice(c.operands(next));
                    }
                }
                (seen.len() <= MAX_STEPS && start != end).then_some(())?;
            }
            steps.into_iter().for_each(|step| c.drop_poison_promises(step));
            if !c.facts().at(end).is_well_defined(start) {
                let frozen = c.at(end, |c| c.freeze(start, c.suffixed(start, ".fr")));
                c.set(phi, index, frozen);
            }
            Some(Replaced(looping))
        }
    }
}

/// `freeze undef` → the value that all users would fold best with, or else zero
#[rule]
fn choose_for_undefined(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        freeze(UNDEF) if !c.users(value).any(|user| is!(c, user, shuffle(_, _, _))) => {
            let zero = c.int(value, 0);
            let mut wishes = Values::new();
            for user in c.users(value).collect::<Values>() {
                let is_usable = |other: Value| {
                    other != value
                        && c.facts().is_well_defined(other)
                        && c.dominators.dominates_inst(c, other, c.current)
                };
                let other = find!(c, user, select(_, &value, other) | select(_, other, &value) if is_usable(other) => other)
                    .or_else(|| sole_constant_entry(c, user, value));
                wishes.push(if is!(c, user, or(_, _) | select(&value, constant(_), _)) {
                    c.int(value, -1)
                } else {
                    other.unwrap_or(zero)
                });
            }
            Some(Replaced(
                wishes
                    .first()
                    .copied()
                    .filter(|first| wishes.iter().all(|wish| wish == first))
                    .unwrap_or(zero),
            ))
        }
        freeze(imm(partial))
            if c.is_vector(c.ty(partial))
                && !c.is_undef_like(partial)
                && c.has_undefined_lane(partial) =>
        {
            let first = |c: &mut Combiner, lanes: &[Value]| {
                lanes.iter().copied().find(|&lane| !c.is_undef_or_poison(lane))
            };
            c.with_lanes_defined(partial, first).map(Replaced)
        }
    }
}

/// The constant that all entries of `phi` are, but for `ignored`.
fn sole_constant_entry(c: &Combiner, phi: Value, ignored: Value) -> Option<Value> {
    let mut entries = c.operands(c.as_phi(phi)?).iter().copied().filter(|&entry| entry != ignored);
    entries.next().filter(|&first| {
        first.is_constant()
            && c.facts().is_well_defined(first)
            && entries.all(|other| other == first)
    })
}

/// `f(x); freeze x` → `y = freeze x; f(y)`
#[rule]
fn freeze_for_all_users(c: &mut Combiner, freeze: Value) -> Outcome {
    match freeze {
        freeze(x) if !x.is_constant() && !c.has_one_use(x) => {
            let next = match x.as_inst() {
                Some(phi) if c[phi].op == Op::Phi => {
                    c.first_insertion_point(c.block_of(phi)).next_inst()
                }
                Some(definition) => c.next_inst(definition),
                None => {
                    c.insts(c.entry_block(c.function)).find(|&first| !c.is_static_alloca(first))
                }
            }?;
            let moves = next != c.current;
            if moves {
                c.move_current_before(next);
                c.revisit(x);
            }
            let spreads =
                c.redirect_uses(x, freeze, |c, slot| c.dominators.dominates_use(c, freeze, slot));
            (moves || spreads).then_some(Changed)
        }
    }
}
