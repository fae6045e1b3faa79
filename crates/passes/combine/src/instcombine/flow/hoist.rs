//! Moves what all entries of a phi do past the phi.

use wavepass_analysis::tracking::constant_gep_offset;
use wavepass_ir::{Access, AttrKind, Block, MemoryKind};

use crate::instcombine::prelude::*;

/// `phi(zext a, zext b, c)` → `zext phi(a, b, c)`
#[rule]
pub fn narrow_extended_entries(c: &mut Combiner, phi: Value) -> Outcome {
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
pub fn hoist_from_entries(c: &mut Combiner, phi: Value) -> Outcome {
    let sources: Vec<Inst> =
        c.operands(phi).iter().map(|entry| entry.as_inst()).collect::<Option<_>>()?;
    let &[first, _, ..] = &sources[..] else { return None };
    let mut operands = Values::from_slice(c.operands(first));
    let op = sources.iter().try_fold(c[first].op, |op, &other| {
        let types = c.operands(other).iter().map(|&x| c.ty(x));
        joined(op, c[other].op)
            .filter(|_| c.has_one_user(other.into()) && types.eq(operands.iter().map(|&x| c.ty(x))))
    })?;
    let always_varies = matches!(op, Op::InsertValue(_) | Op::ExtractValue(_));
    let varying: Vec<usize> = (0..operands.len())
        .filter(|&index| {
            always_varies
                || sources.iter().any(|&source| c.operand(source, index) != operands[index])
        })
        .collect();
    let is_cheap = (always_varies || varying.len() <= 1) && !c.is_eh_pad(c.block_of(c.current));
    let suffix = is_cheap.then(|| hoisted_name(c, phi, &sources, varying.first().copied()))??;
    for index in varying {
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
    if let Op::Load(access) = op {
        c.copy_metadata(new, first);
        for &other in &sources[1..] {
            c.combine_metadata(new.as_inst()?, other, true);
        }
        // The new load stands for the old ones, which could not go while they are volatile.
        for &old in &sources {
            c.set_op(old.into(), Op::Load(Access { volatile: false, ..access }));
        }
    }
    let loc = c.merged_location(sources);
    c.set_location(new, loc);
    Some(Made(new))
}

/// The operation that can stand for both.
fn joined(first: Op, second: Op) -> Option<Op> {
    match (first, second) {
        (Op::Load(a), Op::Load(b))
            if a.volatile == b.volatile && !a.is_atomic() && !b.is_atomic() =>
        {
            Some(Op::Load(Access { align: a.align.min(b.align), ..a }))
        }
        _ => (first == second).then_some(first),
    }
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
        Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::ExtractValue(_) | Op::InsertValue(_) => {
            Some(".pn")
        }
        Op::Gep(_) => {
            let varies_in_constant = varying.is_some_and(|index| {
                sources.iter().any(|&source| c.operand(source, index).is_constant())
            });
            (!varies_in_constant && !sources[1..].iter().all(|&gep| is_local_field(gep.into())))
                .then_some(".pn")
        }
        Op::Load(access) if !access.is_atomic() => {
            let is_unrelated = |inst: Inst| {
                c[inst].op.call_site().is_some()
                    && c.call_memory(inst).is_confined_to(MemoryKind::Inaccessible)
            };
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
                    && (!access.volatile || c.successor_count(c.terminator(from)) == 1)
                    && !rest.any(|next| c.may_write_memory(next) && !is_unrelated(next))
            };
            sources.iter().zip(c.incoming_blocks(c.current)).all(can_sink).then_some(".in")
        }
        _ => None,
    }
}
