//! Computes a whole expression in the narrower type to which its result is truncated.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_analysis::fold::fold_operation;
use wavepass_ir::{Visit, depth_first};

use crate::rewriter::prelude::*;

/// The operands that become narrow with `inst`. An expression ends at casts.
fn narrowed_operands(m: &Module, inst: Inst) -> Option<std::ops::Range<usize>> {
    Some(match m[inst].op {
        Op::Cast(Trunc | ZExt | SExt) => 0..0,
        Op::Binary(SDiv | SRem) => return None,
        Op::Binary(_) | Op::InsertElement => 0..2,
        Op::ExtractElement => 0..1,
        Op::Select => 1..3,
        Op::Phi => 0..m.operands(inst).len(),
        _ => return None,
    })
}

/// The instructions of the expression, each after its operands unless it is a phi.
fn expression(m: &Module, root: Value) -> Option<Vec<Inst>> {
    let inputs = |value: Value| {
        value.as_inst().and_then(|inst| Some(&m.operands(inst)[narrowed_operands(m, inst)?]))
    };
    let mut insts = Vec::new();
    for visit in
        depth_first([root], |value| inputs(value).unwrap_or_default().iter().rev().copied())
    {
        match visit {
            Visit::Enter(value) | Visit::Leave(value) if value.is_constant() => {
                (m.is_immediate(value) || !m.is_vector(m.ty(value))).then_some(())?;
            }
            Visit::Enter(value) => _ = inputs(value)?,
            Visit::Leave(value) => insts.push(value),
        }
    }
    // A cycle that is entered at a phi leaves its other instructions ahead of that phi.

    let is_phi = |value: Value| m.as_phi(value).is_some();
    let before =
        |value: Value| inputs(value).filter(|_| !is_phi(value)).unwrap_or_default().iter().copied();
    Some(depth_first(insts, before).filter_map(Visit::left).filter_map(Value::as_inst).collect())
}

/// How many bits `inst` needs to give the same low bits as now.
fn needed_bits(r: &Rewriter, inst: Inst) -> u32 {
    let Some((op, x, y)) = r.as_binary(inst.into()) else { return 0 };
    let known = |value| r.facts().known_bits(value);
    let for_amount = || known(y).max().limited(u64::from(u32::MAX - 1)) as u32 + 1;
    match op {
        Shl => for_amount(),
        LShr => for_amount().max(known(x).active_bits()),
        AShr => for_amount().max(r.facts().significant_bits(x)),
        UDiv | URem => known(x).active_bits().max(known(y).active_bits()),
        _ => 0,
    }
}

/// The width in which the expression under `cast` is best computed.
fn best_width(r: &Rewriter, cast: Value, insts: &[Inst]) -> Option<u32> {
    let members: FxHashSet<Value> = insts.iter().map(|&inst| inst.into()).chain([cast]).collect();
    // An extension may have other users, if its operand can stand for it here.
    let mut required = None;
    for &inst in insts.iter().filter(|&&inst| r.users(inst).any(|user| !members.contains(&user))) {
        let bits = find!(r, inst, ext(x) => r.width(x))?;
        (*required.get_or_insert(bits) == bits).then_some(())?;
    }
    let (wide, narrow, is_vector) =
        (r.width(r.operand(cast, 0)), r.width(cast), r.is_vector(r.ty(cast)));
    let (needed, layout) =
        (insts.iter().map(|&inst| needed_bits(r, inst)).max().unwrap_or(0), &r.data_layout);
    let bits = if needed > narrow {
        layout.legal_ints().iter().copied().find(|&legal| legal >= needed && !is_vector)?
    } else {
        (is_vector || narrow == 1 || !layout.is_legal_int(wide) || layout.is_legal_int(narrow))
            .then_some(narrow)?
    };
    (bits < wide && required.is_none_or(|required| required == bits)).then_some(bits)
}

/// `trunc (zext x + zext y)` → `x + y`, for an expression of any shape
#[rule]
pub fn narrow_expression(r: &mut Rewriter, cast: Value) -> Option<Value> {
    let (root, result_type) = (r.operand(cast, 0), r.ty(cast));
    // Where nothing runs, an instruction may be its own operand.
    let insts = expression(r, root)
        .filter(|insts| insts.iter().all(|&inst| r.dominators.is_reachable(r.block_of(inst))))?;
    let lane = r.int_type(best_width(r, cast, &insts)?);
    let mut narrow: FxHashMap<Value, Value> = FxHashMap::default();
    let narrowed = |m: &mut Module, narrow: &FxHashMap<Value, Value>, value: Value| {
        narrow.get(&value).copied().unwrap_or_else(|| {
            let ty = m.with_scalar_type(m.ty(value), lane);
            fold_operation(m, Op::Cast(Trunc), Flags::empty(), ty, &[value])
                .unwrap_or_else(|| m.const_cast(Trunc, value, ty))
        })
    };
    for &old in &insts {
        let (op, ty, mut operands) =
            (r[old].op, r.with_scalar_type(r.ty(old), lane), Values::from_slice(r.operands(old)));
        let new = match op {
            Op::Cast(_) if r.ty(operands[0]) == ty => {
                narrow.insert(old.into(), operands[0]);
                continue;
            }
            Op::Cast(op) => {
                let new = r.build_at(old).int_cast(operands[0], ty, op == SExt, "");
                if is!(r, new, trunc(_)) {
                    match r
                        .touched
                        .iter_mut()
                        .filter(|_| op == Trunc)
                        .rfind(|pending| **pending == old)
                    {
                        Some(pending) => *pending = new,
                        None => r.touched.push(new),
                    }
                }
                new
            }
            Op::Phi => r.build_at(old).phi(ty, operands.len(), "").into(),
            _ => {
                for operand in &mut operands[narrowed_operands(r, old).unwrap_or_default()] {
                    *operand = narrowed(r, &narrow, *operand);
                }
                let flags = r[old].flags & Flags::EXACT;
                r.build_at(old).op(op, flags, ty, &operands, b"")
            }
        };
        if let Some(new) = new.as_inst() {
            r.take_name(new, old);
            if op == Op::Select {
                r.copy_attachments(new, old, &[wavepass_ir::MdKind::PROF]);
            }
        }
        narrow.insert(old.into(), new);
    }
    let (phis, others): (Vec<Inst>, Vec<Inst>) =
        insts.iter().partition(|&&inst| r[inst].op == Op::Phi);
    for &old in &phis {
        for (entry, from) in r.incoming(old).collect::<Vec<_>>() {
            let entry = narrowed(r, &narrow, entry);
            r.add_incoming(narrow[&old.into()].as_inst()?, entry, from);
        }
    }
    let whole = narrowed(r, &narrow, root);
    let result = r.build().int_cast(whole, result_type, false, "");
    if result != whole && result.as_inst().is_some() {
        r.take_name(result, cast);
    }
    r.replace_all_uses(cast, result);
    r.erase_inst(cast.as_inst()?);
    for old in phis {
        let ty = r.ty(old);
        let poison = r.poison(ty);
        r.replace_all_uses(old, poison);
        r.erase_inst(old);
    }
    for old in others.into_iter().rev() {
        if r.is_unused(old) {
            r.erase_inst(old);
        }
    }
    Some(cast)
}
