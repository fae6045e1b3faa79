//! What an access proves about its pointer, by being defined.

use wavepass_analysis::tracking::{is_null_defined, object_size};

use crate::instcombine::prelude::*;

/// Which operand of a load or a store is its pointer.
fn pointer_place(c: &Combiner, access: Value) -> usize {
    c.operands(access).len() - 1
}

/// Whether `pointer` is the start of a local or a constant of at most `limit` bytes.
fn is_small_object(m: &Module, pointer: Value, limit: u64) -> bool {
    const MAX_CHOICES: usize = 64;
    let (mut candidates, mut next) = (Values::from_slice(&[pointer]), 0);
    while let Some(&candidate) = candidates.get(next) {
        let object = m.strip_pointer_casts(candidate);
        let choices = match (m.op(object), object.as_variable(), object.as_alias()) {
            (Some(Op::Select), ..) => &m.operands(object)[1..],
            (Some(Op::Phi), ..) => m.operands(object),
            (_, _, Some(alias)) if !m.is_interposable(alias) => m.operands(object),
            (op, variable, _) => {
                let is_fixed = matches!(op, Some(Op::Alloca { .. }))
                    || variable
                        .is_some_and(|it| m[it].constant && m.definitive_initializer(it).is_some());
                if !is_fixed || object_size(m, object).is_none_or(|size| size > limit) {
                    return false;
                }
                &[]
            }
        };
        for &choice in choices {
            if !candidates.contains(&choice) {
                candidates.push(choice);
            }
        }
        next += 1;
        if candidates.len() > MAX_CHOICES {
            return false;
        }
    }
    true
}

/// `load (gep T, p, i)` → `load (gep T, p, 0)`, if the object holds only one `T`
#[rule]
pub fn index_only_element(c: &mut Combiner, access: Value) -> Outcome {
    match access {
        load(_, address @ gep(source, base, ..)) | store(_, _, address @ gep(source, base, ..))
            if !c.is_scalable(source) =>
        {
            let (gep, mut operands) = (address.as_inst()?, Values::from_slice(c.operands(address)));
            let place = (1..operands.len()).find(|&place| !c.is_null(operands[place]))?;
            let (stride, later) =
                (c.gep_element_type(source, &operands[1..=place])?, &operands[place + 1..]);
            (!operands[place].is_constant()
                && (later.is_empty() || c.has_flags(address, Flags::INBOUNDS))
                && is_small_object(c, base, c.alloc_size(stride))
                && later.iter().all(|&index| c.facts().is_non_negative(index)))
            .then_some(())?;
            operands[place] = c.int(operands[place], 0);
            let copy = c.new_copy(gep, &operands).into();
            c.place_before(copy, gep);
            c.change(pointer_place(c, access), copy)
        }
    }
}

/// `load (p ? null : q)` → `load q`, also behind offsets and a phi
#[rule]
pub fn rule_out_null(c: &mut Combiner, access: Value) -> Outcome {
    let place = pointer_place(c, access);
    let pointer = c.operand(access, place);
    (!is_null_defined(c, Some(c.function), c.ty(pointer))).then_some(())?;
    let arm = c.without_null(pointer, true)?;
    c.change(place, arm)
}
