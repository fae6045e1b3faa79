//! `lower-constant-intrinsics`: gives `llvm.is.constant` and `llvm.objectsize` their final answers.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wavepass_analysis::tracking::{measured_size, strip_constant_offsets};
use wavepass_analysis::{Query, simplify_inst};
use wavepass_ir::{DomTree, Flags, Function, Inst, Intrinsic, Module, Op, Value};
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};
use wavepass_transform::{remove_predecessor, remove_unreachable_blocks};

pub const PASS: PassEntry =
    PassEntry::function("lower-constant-intrinsics", "LowerConstantIntrinsicsPass", run)
        .describe("Gives llvm.is.constant and llvm.objectsize their final answers")
        .subset(
            "sizes and offsets that are not constants, the sizes of what the C library allocates, \
             and pointers that are loaded",
        );

fn run(cx: &mut Context, function: Function) -> PassResult {
    let m = &mut *cx.module;
    let is_question = |m: &Module, inst: Inst| {
        matches!(m.called_intrinsic(inst), Some(Intrinsic::IS_CONSTANT | Intrinsic::OBJECTSIZE))
    };
    if !m.function_insts(function).any(|inst| is_question(m, inst)) {
        return Ok(Preserved::all());
    }
    let insts = m.reverse_postorder(function).into_iter().flat_map(|block| m.insts(block));
    let questions: Vec<Inst> = insts.filter(|&inst| is_question(m, inst)).collect();
    let (mut has_folded, mut has_dead_blocks) = (false, false);
    for &call in &questions {
        if m.is_erased(call) {
            continue;
        }
        let answer = answer(m, call);
        for user in propagate(m, call, answer) {
            let left_dead = fold_branch(m, user);
            has_folded |= left_dead.is_some();
            has_dead_blocks |= left_dead == Some(true);
        }
    }
    if has_dead_blocks {
        remove_unreachable_blocks(m, function);
    }
    if has_folded && cx.analyses.cached::<DomTree>(function).is_some() {
        cx.analyses.put(function, DomTree::new(m, function));
    }
    Ok(Preserved::none().and::<DomTree>().if_changed(!questions.is_empty()))
}

fn answer(m: &mut Module, call: Inst) -> Value {
    if m.called_intrinsic(call) == Some(Intrinsic::IS_CONSTANT) {
        return Value::bool(is_manifest(m, m.operand(call, 0)));
    }
    let (ty, wants_least) = (m.ty(call), m.operand(call, 1) == Value::TRUE);
    match bytes_left(m, call).filter(|size| u64::BITS - size.leading_zeros() <= m.scalar_bits(ty)) {
        Some(size) => m.const_u64(ty, size),
        None => m.const_i64(ty, if wants_least { 0 } else { -1 }),
    }
}

/// A constant that depends on no address.
fn is_manifest(m: &Module, value: Value) -> bool {
    value.as_const().is_some() && m.operands(value).iter().all(|&part| is_manifest(m, part))
}

/// The least or the most, as `call` asks, over the objects that its pointer may be in.
fn bytes_left(m: &Module, call: Inst) -> Option<u64> {
    let (mut pending, mut sizes) = (vec![(m.operand(call, 0), 0i64)], Vec::new());
    let mut offsets = FxHashMap::default();
    while let Some((pointer, outer)) = pending.pop() {
        let (base, inner) = strip_constant_offsets(m, pointer, Flags::empty());
        let offset = outer.checked_add(inner.to_i64()?)?;
        let arms = match m.op(base) {
            Some(Op::Phi) => m.operands(base),
            Some(Op::Select) => &m.operands(base)[1..],
            _ => {
                sizes.push(measured_size(m, base, call)?.saturating_sub(offset as u64));
                continue;
            }
        };
        match offsets.insert(base, offset) {
            None => pending.extend(arms.iter().map(|&arm| (arm, offset))),
            Some(earlier) => (earlier == offset).then_some(())?,
        }
    }
    if m.operand(call, 1) == Value::TRUE {
        sizes.into_iter().min()
    } else {
        sizes.into_iter().max()
    }
}

/// Replaces `call`, and each user in turn that then simplifies. Returns the users that did not.
fn propagate(m: &mut Module, call: Inst, answer: Value) -> Vec<Inst> {
    let (mut reached, mut left) = (IndexSet::<Inst, FxBuildHasher>::from_iter([call]), Vec::new());
    let mut next = 0;
    while let Some(&inst) = reached.get_index(next) {
        next += 1;
        let simpler =
            if inst == call { Some(answer) } else { simplify_inst(m, inst, &Query::default()) };
        let Some(simpler) = simpler else {
            left.push(inst);
            continue;
        };
        reached.extend(m.inst_users(inst));
        m.replace_all_uses(inst, simpler);
        if !m[inst].op.is_terminator() && !m.may_have_side_effects(inst) {
            m.erase_inst(inst);
        }
    }
    left
}

/// Whether that left a block without predecessors, if `branch` is one on a constant.
fn fold_branch(m: &mut Module, branch: Inst) -> Option<bool> {
    m.is_placed(branch).then_some(())?;
    let (taken, skipped) = match m.as_conditional_branch(branch).filter(|(_, yes, no)| yes != no)? {
        (Value::TRUE, yes, no) => (yes, no),
        (Value::FALSE, yes, no) => (no, yes),
        _ => return None,
    };
    remove_predecessor(m, skipped, m.block_of(branch));
    m.build_at(branch).jump(taken);
    m.erase_inst(branch);
    Some(m.predecessors(skipped).next().is_none())
}
