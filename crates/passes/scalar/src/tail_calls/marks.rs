//! Finds the calls that can reach no alloca and no `byval` argument of their caller.

use rustc_hash::FxHashSet;
use wavepass_analysis::alias::captures;
use wavepass_ir::{
    AttrKind, AttrPlace, Block, CastOp, Function, Inst, Intrinsic, Module, Op, TailKind, Value,
    Visit, depth_first,
};
use wavepass_pipeline::Context;

use super::remark;

/// Where the addresses of a function's stack go.
#[derive(Default)]
struct StackUses {
    /// The calls that are given one.
    calls: FxHashSet<Inst>,
    /// The instructions after which any call may know one.
    escapes: FxHashSet<Inst>,
}

impl StackUses {
    fn of(m: &Module, mut pending: Vec<Value>) -> StackUses {
        let (mut found, mut seen) = (StackUses::default(), FxHashSet::default());
        while let Some(address) = pending.pop() {
            for slot in m.uses(address) {
                let Some(user) = m.user(slot).as_inst() else { continue };
                if found.follows(m, user, m.operand_index(slot)) && seen.insert(user) {
                    pending.push(user.into());
                }
            }
        }
        found
    }

    /// Notes that operand `index` of `user` is such an address. True if the result may be one.
    fn follows(&mut self, m: &Module, user: Inst, index: usize) -> bool {
        let (escapes, follows) = match m[user].op {
            Op::Call(_) | Op::Invoke(_) => {
                let is_argument = index < m.call_args(user).len();
                // The callee gets a copy of its own.
                if is_argument && m.call_has_attr_at(user, AttrPlace::Param(index), AttrKind::ByVal)
                {
                    return false;
                }
                self.calls.insert(user);
                let is_captured = m.is_callee_use(m.operand_use(user, index))
                    || !captures::of_operand(m, user, index).anyhow().is_empty();
                (is_captured && m.call_memory(user).may_write(), is_captured)
            }
            Op::Load(_) => (false, false),
            Op::Store(_) => (index == 0, false),
            Op::Gep(_) | Op::Phi | Op::Select => (false, true),
            Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => (false, true),
            _ => (true, true),
        };
        self.escapes.extend(escapes.then_some(user));
        follows
    }

    /// The blocks that can be entered after an escape.
    fn exposed_blocks(&self, m: &Module, reachable: &[Block]) -> FxHashSet<Block> {
        let leaking: FxHashSet<Block> = self.escapes.iter().map(|&inst| m.block_of(inst)).collect();
        let sources = reachable.iter().filter(|&block| leaking.contains(block));
        let roots: Vec<Block> = sources.flat_map(|&block| m.successors(block)).collect();
        depth_first(roots, |block| m.successors(block)).filter_map(Visit::entered).collect()
    }
}

pub(super) fn mark_tail_calls(cx: &mut Context, function: Function) -> bool {
    let m = &*cx.module;
    let by_value = m.args(function).filter(|&arg| m.arg_attrs(arg).has(AttrKind::ByVal));
    let (mut slots, mut has_candidate) = (by_value.map(Value::from).collect::<Vec<_>>(), false);
    for inst in m.function_insts(function) {
        match m[inst].op {
            Op::Alloca { .. } => slots.push(inst.into()),
            op if op.call_site().is_none() => {}
            _ if m.call_has_attr(inst, AttrKind::ReturnsTwice) => return false,
            _ => has_candidate = has_candidate || may_be_marked(m, inst),
        }
    }
    if !has_candidate {
        return false;
    }
    let (uses, blocks) = (StackUses::of(m, slots), m.preorder(function));
    let (exposed, mut chosen) = (uses.exposed_blocks(m, &blocks), Vec::new());
    for block in blocks {
        let mut has_escaped = exposed.contains(&block);
        for inst in m.insts(block) {
            has_escaped |= uses.escapes.contains(&inst);
            if may_be_marked(m, inst) {
                let is_blind = m.call_args(inst).is_empty() && !m.may_access_memory(inst);
                let is_safe = is_blind || !(has_escaped || uses.calls.contains(&inst));
                chosen.extend(is_safe.then_some((inst, is_blind)));
            }
        }
    }
    for &(call, is_blind) in &chosen {
        if is_blind {
            remark(cx, call, "tailcall-readnone", "marked as tail call candidate (readnone)");
        }
        cx.module.call_site_mut(call).tail = Some(TailKind::Tail);
    }
    !chosen.is_empty()
}

fn may_be_marked(m: &Module, inst: Inst) -> bool {
    let is_harmless = |tag: &[u8]| matches!(tag, b"clang.arc.attachedcall" | b"ptrauth" | b"kcfi");
    matches!(m[inst].op, Op::Call(site) if site.tail.is_none())
        && !matches!(
            m.called_intrinsic(inst),
            Some(Intrinsic::PSEUDOPROBE | Intrinsic::STACKRESTORE)
        )
        && m.bundles(inst).all(|(tag, _)| is_harmless(&m[tag]))
}
