//! What the uses of a pointer give away: its address, or the right to access memory through it.

use rustc_hash::FxHashSet;
use wavepass_ir::{
    AttrKind, AttrPlace, Captured, Captures, CastOp, Inst, Intrinsic, MdKind, Module, Op, Type,
    Use, Value,
};

use super::objects::is_fresh;
use crate::Paths;
use crate::tracking::renames_pointer;

/// With more uses than this, a pointer counts as wholly captured.
pub(super) const MAX_USES: usize = 100;

/// The user's result is the same pointer, or one based on it.
const PASSED_ON: Captures = Captures { by_return: Captured::all(), otherwise: Captured::empty() };

/// What to do after a use that captures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Stop,
    Continue,
    /// Go on, but do not follow the user's result.
    SkipResult,
}

/// Shows `visit` each use that captures `pointer` or one based on it. False if there were too many.
pub fn walk(m: &Module, pointer: Value, visit: &mut dyn FnMut(Use, Captured) -> Next) -> bool {
    walk_within(m, pointer, MAX_USES, visit)
}

pub(super) fn walk_within(
    m: &Module,
    pointer: Value,
    max_uses: usize,
    visit: &mut dyn FnMut(Use, Captured) -> Next,
) -> bool {
    let (mut pending, mut seen, mut source) = (Vec::new(), FxHashSet::default(), Some(pointer));
    loop {
        for slot in source.into_iter().flat_map(|it| m.uses(it)) {
            if seen.len() == max_uses {
                return false;
            }
            pending.extend(seen.insert(slot).then_some(slot));
        }
        let Some(slot) = pending.pop() else { return true };
        let Captures { by_return, otherwise } = of_use(m, slot, pointer);
        let follows =
            match if otherwise.is_empty() { Next::Continue } else { visit(slot, otherwise) } {
                Next::Stop => return true,
                Next::Continue => !otherwise.contains(by_return),
                Next::SkipResult => false,
            };
        source = follows.then(|| m.user(slot));
    }
}

/// All that is captured of `pointer`, other than by returning it.
pub fn while_running(m: &Module, pointer: Value) -> Captured {
    within(m, pointer, MAX_USES)
}

/// What may have been captured of `pointer` once `place` has run, or before it unless `inclusive`.
pub fn before(m: &Module, paths: Paths, pointer: Value, place: Inst, inclusive: bool) -> Captured {
    let mut all = Captured::empty();
    let is_complete = walk(m, pointer, &mut |slot, captured| {
        let is_live = |user| paths.dominators.is_none_or(|it| it.is_reachable(m.block_of(user)));
        let counts = m.user(slot).as_inst().is_none_or(|user| match user == place {
            true => inclusive,
            false => is_live(user) && paths.may_lead(m, user, place),
        });
        if !counts {
            return Next::SkipResult;
        }
        all |= captured;
        if all.is_all() { Next::Stop } else { Next::Continue }
    });
    if is_complete { all } else { Captured::all() }
}

pub(super) fn within(m: &Module, pointer: Value, max_uses: usize) -> Captured {
    let mut all = Captured::empty();
    let is_complete = walk_within(m, pointer, max_uses, &mut |slot, captured| {
        if m.op(m.user(slot)) != Some(Op::Ret) {
            all |= captured;
        }
        if all.is_all() { Next::Stop } else { Next::Continue }
    });
    if is_complete { all } else { Captured::all() }
}

fn only(captured: Captured) -> Captures {
    Captures { by_return: Captured::empty(), otherwise: captured }
}

/// `slot` holds `base`, or a pointer based on it.
pub fn of_use(m: &Module, slot: Use, base: Value) -> Captures {
    let Some(user) = m.user(slot).as_inst() else { return only(Captured::all()) };
    let index = m.operand_index(slot);
    match m[user].op {
        Op::Store(_) if index == 0 => only(stored(m, user)),
        Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => {
            let is_address = index == usize::from(matches!(m[user].op, Op::Store(_)));
            if is_address && !m.is_volatile(user) { Captures::NONE } else { only(Captured::all()) }
        }
        Op::VaArg => Captures::NONE,
        Op::Gep(_) if m.is_vector(m.ty(user)) => only(Captured::all()),
        Op::Gep(_) | Op::Phi | Op::Select | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => {
            PASSED_ON
        }
        Op::ICmp(predicate) if predicate.is_equality() && m.is_null(m.operand(user, 1 - index)) => {
            let pointer = m.used_value(slot);
            if m.ty(pointer) == Type::PTR && is_fresh(m, m.strip_pointer_casts(pointer)) {
                return Captures::NONE;
            }
            only(if pointer == base { Captured::ADDRESS_IS_NULL } else { Captured::ADDRESS })
        }
        Op::ICmp(_) | Op::Cast(CastOp::PtrToAddr) => only(Captured::ADDRESS),
        Op::Call(_) | Op::Invoke(_) if renames_pointer(m, user.into()) => PASSED_ON,
        Op::Call(_) | Op::Invoke(_) if m.is_volatile(user) => only(Captured::all()),
        Op::Call(_) | Op::Invoke(_) if m.is_callee_use(slot) => Captures::NONE,
        Op::Call(_) | Op::Invoke(_) => {
            let declared = of_operand(m, user, index);
            // With nothing written or returned, only a choice of whether to go on can tell.
            let has_no_outlet = !m.call_memory(user).may_write() && m.ty(user) == Type::VOID;
            if has_no_outlet { only(declared.otherwise & Captured::ADDRESS) } else { declared }
        }
        _ => only(Captured::all()),
    }
}

/// What `!captures` lets a store give away.
fn stored(m: &Module, store: Inst) -> Captured {
    let Some(list) = m.attachment(store, MdKind::CAPTURES) else { return Captured::all() };
    let parts = m.md_operands(list).iter().map(|&word| match word.and_then(|it| m.md_text(it)) {
        Some(b"address_is_null") => Captured::ADDRESS_IS_NULL,
        Some(b"address") => Captured::ADDRESS,
        Some(b"read_provenance") => Captured::READ_PROVENANCE,
        _ => Captured::PROVENANCE,
    });
    parts.collect()
}

/// What the attributes let `call` capture of an argument, or of an input of a bundle.
pub fn of_operand(m: &Module, call: Inst, index: usize) -> Captures {
    let place = AttrPlace::Param(index);
    if index >= m.call_args(call).len() {
        let is_inert =
            m.called_intrinsic(call) == Some(Intrinsic::ASSUME) || is_deopt_input(m, call, index);
        return if is_inert { Captures::NONE } else { Captures::ALL };
    } else if m.call_has_attr_at(call, place, AttrKind::ByVal) {
        return Captures::NONE;
    }
    let [own, callee] = m.call_attrs(call, place).map(|attrs| attrs.captures());
    own & callee
}

pub(super) fn is_deopt_input(m: &Module, call: Inst, index: usize) -> bool {
    let mut end = m.call_args(call).len();
    let holder = m.bundles(call).find(|(_, inputs)| {
        end += inputs.len();
        index < end
    });
    holder.is_some_and(|(tag, _)| &m[tag] == b"deopt")
}
