//! Rules for `freeze`.

use wavepass_analysis::tracking::{Undefined, can_create};

use crate::instcombine::prelude::*;
use crate::instcombine::shared::cases::into_phi;

pub static RULES: Rules = rules! {
    freeze_entries,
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

/// `freeze undef` → the constant that all users would fold best with, or else zero
#[rule]
fn choose_for_undefined(c: &mut Combiner, value: Value) -> Outcome {
    match value {
        freeze(UNDEF) if !c.users(value).any(|user| is!(c, user, shuffle(_, _, _))) => {
            let prefers_ones =
                c.users(value).all(|user| is!(c, user, or(_, _) | select(&value, imm(_), _)));
            Some(Replaced(c.int(value, if prefers_ones { -1 } else { 0 })))
        }
    }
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
