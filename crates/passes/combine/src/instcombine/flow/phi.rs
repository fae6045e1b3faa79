//! Rules for phis.

use wavepass_analysis::tracking::constant_gep_offset;
use wavepass_ir::{AttrKind, Block, Edge};
use wavepass_transform::are_identical;

use crate::instcombine::prelude::*;

/// How many phis are searched for a cycle.
const MAX_WEB: usize = 16;

pub static RULES: Rules = rules! {
    narrow_extended_entries,
    hoist_from_entries,
    drop_dead_web,
    replace_nonzero_entries,
    bypass_cycle,
    reuse_identical_phi,
    slice_illegal_integer,
    recover_branch_condition,
};

/// `phi(zext a, zext b, c)` → `zext phi(a, b, c)`
#[rule]
fn narrow_extended_entries(c: &mut Combiner, phi: Value) -> Outcome {
    let narrow = c.operands(phi).iter().find_map(|&entry| find!(c, entry, zext(x) => c.ty(x)))?;
    let constants = c.operands(phi).iter().filter(|entry| entry.is_constant()).count();
    (constants > 0 && c.operands(phi).len() - constants > 1).then_some(())?;
    let mut entries: Vec<(Value, Block)> = c.incoming(c.current).collect();
    for (entry, _) in &mut entries {
        let source = find!(c, *entry, zext(x) if c.ty(x) == narrow && c.has_one_user(*entry) => x);
        *entry = source.or_else(|| c.narrowed_constant(*entry, narrow, ZExt))?;
    }
    let merged = c.new_phi_of(narrow, &entries);
    c.place(merged, c.suffixed(phi, ".shrunk"));
    c.make_cast(ZExt, merged)
}

/// `phi(a + c, b + c)` → `phi(a, b) + c`, where the operations differ in at most one operand
#[rule]
fn hoist_from_entries(c: &mut Combiner, phi: Value) -> Outcome {
    let sources: Vec<Inst> =
        c.operands(phi).iter().map(|entry| entry.as_inst()).collect::<Option<_>>()?;
    let &[first, _, ..] = &sources[..] else { return None };
    let (op, mut operands) = (c[first].op, Values::from_slice(c.operands(first)));
    let is_alike = |&other: &Inst| {
        c[other].op == op
            && c.has_one_user(other.into())
            && c.operands(other).iter().map(|&x| c.ty(x)).eq(operands.iter().map(|&x| c.ty(x)))
    };
    (sources.iter().all(is_alike) && !c.is_eh_pad(c.block_of(c.current))).then_some(())?;
    let mut differing = (0..operands.len())
        .filter(|&index| sources.iter().any(|&source| c.operand(source, index) != operands[index]));
    let varying = differing.next();
    let suffix = hoisted_name(c, phi, &sources, varying).filter(|_| differing.next().is_none())?;
    if let Some(index) = varying {
        let inputs: Vec<_> =
            c.incoming(c.current).map(|(entry, from)| (c.operand(entry, index), from)).collect();
        let merged = c.new_phi_of(c.ty(operands[index]), &inputs);
        c.go_to_with(c.current, None);
        operands[index] = c
            .place(merged, c.suffixed(if suffix == ".in" { phi } else { operands[index] }, suffix));
    }
    let kept = if let Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) = op {
        Flags::empty()
    } else {
        Flags::all()
    };
    let new = c.new_op(
        op,
        sources.iter().fold(kept, |flags, &source| flags & c[source].flags),
        c.ty(phi),
        &operands,
    );
    if let Op::Load(_) = op {
        c.copy_metadata(new, first);
        for &other in &sources[1..] {
            c.combine_metadata(new.as_inst()?, other, true);
        }
    }
    let loc = c.merged_location(sources);
    c.set_location(new, loc);
    Some(Made(new))
}

/// The suffix that names the new phi, if these operations are worth hoisting.
fn hoisted_name(
    c: &Combiner,
    phi: Value,
    sources: &[Inst],
    varying: Option<usize>,
) -> Option<&'static str> {
    let first = sources[0];
    let (source, is_alloca) =
        (*c.operands(first).first()?, |x: Value| matches!(c.op(x), Some(Op::Alloca { .. })));
    let is_local_field =
        |x: Value| constant_gep_offset(c, x).is_some() && is_alloca(c.operand(x, 0));
    match c[first].op {
        Op::Cast(_) => (!c.is_int(c.ty(phi))
            || !c.is_int(c.ty(source))
            || c.prefers_type(c.ty(phi), c.ty(source)))
        .then_some(".in"),
        Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) if c.operand(first, 1).is_constant() => {
            (varying != Some(1)).then_some(".in")
        }
        Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::ExtractValue(_) => Some(".pn"),
        Op::Gep(_) => {
            let varies_in_constant = varying.is_some_and(|index| {
                sources.iter().any(|&source| c.operand(source, index).is_constant())
            });
            (!varies_in_constant && !sources.iter().all(|&gep| is_local_field(gep.into())))
                .then_some(".pn")
        }
        Op::Load(access) if access.is_simple() => {
            let can_sink = |(&load, from): (&Inst, Block)| {
                let (pointer, mut rest) = (
                    c.operand(load, 0),
                    std::iter::successors(c.next_inst(load), |&next| c.next_inst(next)),
                );
                let is_promotable = is_alloca(pointer)
                    && c.inst_users(pointer).all(|user| c.accessed_pointer(user) == Some(pointer));
                let is_swift_error =
                    matches!(c.op(pointer), Some(Op::Alloca { swift_error: true, .. }))
                        || pointer
                            .as_arg()
                            .is_some_and(|arg| c.arg_attrs(arg).has(AttrKind::SwiftError));
                c.block_of(load) == from
                    && !is_swift_error
                    && !is_promotable
                    && !is_local_field(pointer)
                    && !rest.any(|next| c.may_write_memory(next))
            };
            sources.iter().zip(c.incoming_blocks(c.current)).all(can_sink).then_some(".in")
        }
        _ => None,
    }
}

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
    (c.is_int(c.ty(phi))
        && c.uses(phi).nth(2).is_none()
        && c.users(phi).all(|user| is!(c, user, eq(_, 0) | ne(_, 0))))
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
            result = c.change(index, stand_in);
        }
    }
    result
}

/// `x = phi(y, z); y = phi(x, z)` → `z`
#[rule]
fn bypass_cycle(c: &mut Combiner, phi: Value) -> Outcome {
    let outside = c.operands(phi).iter().copied().find(|&entry| c.as_phi(entry).is_none())?;
    web(phi, |member| {
        let (phis, others): (Values, Values) =
            c.operands(member).iter().copied().partition(|&entry| c.as_phi(entry).is_some());
        others.iter().all(|&entry| entry == outside).then_some(phis)
    })
    .and(Some(Replaced(outside)))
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

/// `trunc phi(a, b)` → `phi(trunc a, trunc b)`, where the target lacks the wider type
#[rule]
fn slice_illegal_integer(c: &mut Combiner, phi: Value) -> Outcome {
    c.int_bits(c.ty(phi)).filter(|&bits| !c.data_layout.is_legal_int(bits))?;
    let members = web(phi, |member| {
        c.users(member)
            .filter(|&user| !is!(c, user, trunc(_)))
            .map(|user| c.as_phi(user).map(Value::from))
            .collect()
    })?;
    let cuts: Values = members
        .iter()
        .flat_map(|&member| c.users(member))
        .filter(|user| !members.contains(user))
        .collect();
    let ty = c.ty(*cuts.first()?);
    let is_plain = |&entry: &Value| entry.as_inst().is_none_or(|inst| !c[inst].op.is_terminator());
    (cuts.iter().all(|&cut| c.ty(cut) == ty)
        && members.iter().flat_map(|&member| c.operands(member)).all(is_plain))
    .then_some(())?;
    let phis: Vec<Inst> = members.iter().filter_map(|member| member.as_inst()).collect();
    let slices: Vec<Inst> =
        phis.iter().map(|&member| c.new_phi(ty, c.operands(member).len())).collect();
    let slice_of = |value: Value| {
        members.iter().position(|&member| member == value).map(|index| Value::from(slices[index]))
    };
    for (&member, &slice) in phis.iter().zip(&slices) {
        c.at(member, |c| c.place(slice.into(), c.suffixed(member, ".off0")));
        for (entry, from) in c.incoming(member).collect::<Vec<_>>() {
            let known = slice_of(entry).or_else(|| c.incoming_value(slice, from));
            let part = known.unwrap_or_else(|| {
                c.at(c.terminator(from), |c| c.cast(Trunc, entry, ty, "extract.t"))
            });
            c.add_incoming(slice, part, from);
        }
    }
    for cut in cuts {
        c.replace(cut, slice_of(c.operand(cut, 0))?);
    }
    let poison = c.poison_like(phi);
    members.iter().for_each(|&member| c.replace(member, poison));
    Some(Changed)
}

/// `phi(true, false)` → the condition of the branch that chose between the two
#[rule]
fn recover_branch_condition(c: &mut Combiner, phi: Value) -> Outcome {
    let block = c.block_of(phi.as_inst().filter(|_| c.ty(phi) == Type::I1)?);
    let chooser = c.dominators.idom(block)?;
    let (condition, yes, no) =
        c.as_conditional_branch(c.terminator(chooser)).filter(|(_, yes, no)| yes != no)?;
    let follows = |to: Block, from: Block| {
        (chooser, to) == (from, block)
            || c.dominators.edge_dominates(c, Edge { from: chooser, to }, from)
    };
    let agrees = |inverted: bool| {
        c.incoming(c.current).all(|(entry, from)| {
            (entry == Value::bool(!inverted) && follows(yes, from))
                || (entry == Value::bool(inverted) && follows(no, from))
        })
    };
    if agrees(false) {
        return Some(Replaced(condition));
    }
    agrees(true)
        .then(|| Replaced(c.at(c.first_insertion_point(block), |c| c.emit(Xor, condition, -1))))
}
