//! `bdce`: erases the work that goes into bits that nothing looks at.

use rustc_hash::FxHashSet;
use wavepass_analysis::DemandedBits;
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{BinOp, CastOp, Function, Inst, Module, Op, Value};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_transform::{drop_poison_promises, salvage_debug_info, would_be_trivially_dead};

pub const PASS: PassEntry = PassEntry::function("bdce", "BDCEPass", run)
    .describe("Erases the work that goes into bits that nothing looks at");

fn run(cx: &mut Context, function: Function) -> PassResult {
    let demanded = cx.analysis::<DemandedBits>(function);
    let m = &mut *cx.module;
    let (mut dead, mut changed) = (Vec::new(), false);
    for inst in m.function_insts(function).collect::<Vec<_>>() {
        if m.is_unused(inst) && m.may_have_side_effects(inst) {
            continue;
        }
        let is_ignored = m.is_int_like(m.ty(inst)) && demanded.of(m, inst).is_zero();
        if demanded.is_dead(m, inst) || (is_ignored && would_be_trivially_dead(m, inst)) {
            dead.push(inst);
        } else if let Some(simpler) = simpler(m, inst, &demanded) {
            drop_promises_of_users(m, inst, &demanded);
            m.replace_all_uses(inst, simpler);
            dead.push(inst);
        } else {
            changed |= zero_ignored_operands(m, inst, &demanded);
        }
    }
    for &inst in dead.iter().rev() {
        salvage_debug_info(m, inst);
        m.drop_operands(inst);
    }
    dead.iter().for_each(|&inst| m.erase_inst(inst));
    Ok(Preserved::cfg().if_changed(changed || !dead.is_empty()))
}

/// A value that has the same demanded bits.
fn simpler(m: &mut Module, inst: Inst, demanded: &DemandedBits) -> Option<Value> {
    match m[inst].op {
        Op::Cast(CastOp::SExt) => {
            let (source, ty, name) = (m.operand(inst, 0), m.ty(inst), m.suffixed(inst, ""));
            (demanded.of(m, inst).active_bits() <= m.width(source))
                .then(|| m.build_at(inst).cast(CastOp::ZExt, source, ty, name))
        }
        Op::Binary(op) if op.is_bitwise() => {
            let (mask, wanted) = (m.int_or_splat(m.operand(inst, 1))?, demanded.of(m, inst));
            let altered = if op == BinOp::And { mask.not() } else { mask };
            (!wanted.is_all_ones() && !wanted.intersects(&altered)).then(|| m.operand(inst, 0))
        }
        _ => None,
    }
}

fn zero_ignored_operands(m: &mut Module, inst: Inst, demanded: &DemandedBits) -> bool {
    let mut changed = false;
    for slot in m.operand_uses(inst.into()) {
        let operand = m.used_value(slot);
        if operand.is_local() && m.is_int_like(m.ty(operand)) && demanded.is_ignored(m, inst, slot)
        {
            drop_promises_of_users(m, inst, demanded);
            let zero = m.null(m.ty(operand));
            m.set_use(slot, zero);
            changed = true;
        }
    }
    changed
}

/// The ignored bits of `changed` are about to be others, and a flag further on may be about them.
fn drop_promises_of_users(m: &mut Module, changed: Inst, demanded: &DemandedBits) {
    let (mut pending, mut seen) = (vec![changed], FxHashSet::default());
    while let Some(inst) = pending.pop() {
        if !demanded.of(m, inst).is_all_ones() {
            let users = m.inst_users(inst).filter(|&user| m.is_int_like(m.ty(user)));
            let first_new = pending.len();
            pending.extend(users.filter(|&user| seen.insert(user)));
            pending[first_new..].iter().for_each(|&user| drop_poison_promises(m, user));
        }
    }
}
