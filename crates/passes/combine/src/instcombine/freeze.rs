//! Rules for `freeze`.

use wavepass_analysis::tracking::{Undefined, can_create};
use wavepass_transform::drop_poison_promises;

use super::cases::into_phi;
use super::prelude::*;

pub fn visit(c: &mut Combiner, freeze: Value) -> Option<Value> {
    rules!(c, freeze; freeze_entries, freeze_the_operand, choose_for_undefined, freeze_for_all_users)
}

/// `freeze phi(c, x)` → `phi(c, freeze x)`
fn freeze_entries(c: &mut Combiner, freeze: Value) -> Option<Value> {
    into_phi(c, freeze, c.operand(freeze, 0))
}

/// `freeze (x +nsw c)` → `freeze x + c`, if only one operand may be poison
fn freeze_the_operand(c: &mut Combiner, freeze: Value) -> Option<Value> {
    let inner = c.operand(freeze, 0);
    let inst = inner.as_inst().filter(|&inst| {
        c.has_one_use(inner)
            && c[inst].op != Op::Phi
            && !can_create(c, inner, Undefined::Either, false)
    })?;
    let mut doubtful = c
        .operands(inner)
        .iter()
        .copied()
        .filter(|&x| c.ty(x) != Type::METADATA && !c.facts().is_well_defined(x));
    let first = doubtful.next();
    doubtful.all(|other| Some(other) == first).then_some(())?;
    drop_poison_promises(c.m, inst);
    if let Some(x) = first {
        c.go_to(inst);
        let frozen = c.new_op(Op::Freeze, Flags::empty(), c.ty(x), &[x]);
        c.place(frozen, c.suffixed(x, ".fr"));
        c.replace_operand(inst, x, frozen);
    }
    Some(inner)
}

/// `freeze undef` → the constant that all users would fold best with, or else zero
fn choose_for_undefined(c: &mut Combiner, freeze: Value) -> Option<Value> {
    let is_shuffled = c.users(freeze).any(|user| c.as_shuffle(user).is_some());
    (c.is_undef_like(c.operand(freeze, 0)) && !is_shuffled).then_some(())?;
    let prefers_ones = |user: Value| is!(c, user, (either (or _ _) (select {freeze} (imm _) _)));
    Some(c.int(freeze, if c.users(freeze).all(prefers_ones) { -1 } else { 0 }))
}

/// `f(x); freeze x` → `y = freeze x; f(y)`
fn freeze_for_all_users(c: &mut Combiner, freeze: Value) -> Option<Value> {
    let (inst, x) = (freeze.as_inst()?, c.operand(freeze, 0));
    (!x.is_constant() && !c.has_one_use(x)).then_some(())?;
    let next = match x.as_inst() {
        Some(phi) if c[phi].op == Op::Phi => c.first_insertion_point(c.block_of(phi)).next_inst(),
        Some(definition) => c.next_inst(definition),
        None => c.insts(c.entry_block(c.function)).find(|&first| !c.is_static_alloca(first)),
    }?;
    let mut changed = next != inst;
    if changed {
        c.move_inst(inst, next.into());
    }
    for slot in c.uses(x).collect::<Vec<_>>() {
        if c.dominators.dominates_use(c, freeze, slot) {
            c.set_use(slot, freeze);
            changed = true;
        }
    }
    changed.then(|| c.revisit(x)).and(Some(freeze))
}
