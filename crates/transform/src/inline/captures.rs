//! Where a pointer parameter may already have been captured.

use rustc_hash::{FxHashMap, FxHashSet};
use wavepass_ir::{
    Arg, AttrPlace, Block, Captured, CastOp, Inst, Intrinsic, Module, Op, Type, Use, Visit,
    depth_first,
};

/// With more uses than this LLVM takes a pointer to be captured from the start.
const MAX_USES: usize = 100;

#[derive(Default)]
pub(super) struct Captures {
    is_unknown: bool,
    /// The first capture in each block that has one.
    first_in: FxHashMap<Block, Inst>,
    /// The blocks that can be entered after a capture.
    later_blocks: FxHashSet<Block>,
}

enum Effect {
    Harmless,
    /// The user's result is the same pointer, or one based on it.
    Derives,
    Captures,
}

impl Captures {
    pub fn of(m: &Module, param: Arg) -> Captures {
        let mut captures = Captures::default();
        let (mut pending, mut seen): (Vec<Use>, _) =
            (m.uses(param).collect(), FxHashSet::default());
        while let Some(slot) = pending.pop() {
            let Some(user) = m.user(slot).as_inst().filter(|_| seen.insert(slot)) else { continue };
            if seen.len() > MAX_USES {
                return Captures { is_unknown: true, ..Captures::default() };
            }
            match effect(m, user, slot) {
                Effect::Harmless => {}
                Effect::Derives => pending.extend(m.uses(user)),
                Effect::Captures => {
                    let first = captures.first_in.entry(m.block_of(user)).or_insert(user);
                    *first = if m.comes_before(user, *first) { user } else { *first };
                }
            }
        }
        let starts: Vec<Block> =
            captures.first_in.keys().flat_map(|&it| m.successors(it)).collect();
        captures.later_blocks =
            depth_first(starts, |it| m.successors(it)).filter_map(Visit::entered).collect();
        captures
    }

    pub fn may_precede(&self, m: &Module, inst: Inst) -> bool {
        let block = m.block_of(inst);
        let first = self.first_in.get(&block).filter(|&&first| first != inst);
        // An instruction does not count as its own predecessor, even in a loop.
        let is_sole_capture = self.first_in.len() == 1 && self.first_in.get(&block) == Some(&inst);
        self.is_unknown
            || self.later_blocks.contains(&block) && !is_sole_capture
            || first.is_some_and(|&first| m.comes_before(first, inst))
    }
}

/// What a use does with the right to access memory through the pointer. Its address is no matter.
fn effect(m: &Module, user: Inst, slot: Use) -> Effect {
    let index = m.operand_index(slot);
    match m[user].op {
        Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => {
            let address = usize::from(matches!(m[user].op, Op::Store(_)));
            if index == address && !m.is_volatile(user) {
                Effect::Harmless
            } else {
                Effect::Captures
            }
        }
        Op::Ret | Op::VaArg | Op::ICmp(_) | Op::Cast(CastOp::PtrToAddr) => Effect::Harmless,
        Op::Gep(_) if m.is_vector(m.ty(user)) => Effect::Captures,
        Op::Gep(_) | Op::Phi | Op::Select | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => {
            Effect::Derives
        }
        Op::Call(_) | Op::Invoke(_) if m.is_callee_use(slot) => Effect::Harmless,
        Op::Call(_) | Op::Invoke(_) => effect_of_passing(m, user, index),
        _ => Effect::Captures,
    }
}

fn effect_of_passing(m: &Module, call: Inst, index: usize) -> Effect {
    use Intrinsic as I;
    if let Some(
        I::LAUNDER_INVARIANT_GROUP | I::STRIP_INVARIANT_GROUP | I::AMDGCN_MAKE_BUFFER_RSRC,
    ) = m.called_intrinsic(call)
    {
        return Effect::Derives;
    }
    let is_inert = !m.call_memory(call).may_write() && !m.may_throw(call) && m.will_return(call);
    let [own, callee] = m.call_attrs(call, AttrPlace::Param(index)).map(|it| it.captures());
    let leaks = |a: Captured, b: Captured| (a & b).intersects(Captured::PROVENANCE);
    if is_inert && m.ty(call) == Type::VOID {
        Effect::Harmless
    } else if m.is_volatile(call) || leaks(own.otherwise, callee.otherwise) {
        Effect::Captures
    } else if leaks(own.by_return, callee.by_return) {
        Effect::Derives
    } else {
        Effect::Harmless
    }
}
