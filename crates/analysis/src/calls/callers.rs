//! What can be known of a function's callers, and what they can know of it.

use wavepass_ir::{
    AttrKind, CastOp, Constant, Function, Inst, Intrinsic, Linkage, Module, Op, Use, Value,
};

/// The call of which `slot` is the callee, if it has the function's own type.
pub fn direct_call_at(m: &Module, slot: Use) -> Option<Inst> {
    m.user(slot)
        .as_inst()
        .filter(|&call| m.is_callee_use(slot) && m.called_function(call).is_some())
}

/// In the order of the function's uses.
pub fn direct_calls(m: &Module, function: Function) -> Vec<Inst> {
    m.uses(function).filter_map(|slot| direct_call_at(m, slot)).collect()
}

/// Whether something in the module may come to call `function` by other means than its name.
pub fn is_address_taken(m: &Module, function: Function) -> bool {
    m.uses(function).any(|slot| direct_call_at(m, slot).is_none() && !is_idle_mention(m, slot))
}

/// A mention of a function that cannot lead to a call.
pub fn is_idle_mention(m: &Module, slot: Use) -> bool {
    let user = m.user(slot);
    let annotates = |it: Value| m.called_intrinsic(it).is_some_and(is_annotation);
    annotates(user)
        || m.op(user) == Some(Op::Cast(CastOp::AddrSpaceCast)) && m.users(user).all(annotates)
        || matches!(m.constant(user), Some(Constant::BlockAddress))
}

/// Whether the intrinsic only tells the optimiser something.
#[rustfmt::skip]
pub fn is_annotation(intrinsic: Intrinsic) -> bool {
    use Intrinsic as I;
    matches!(
        intrinsic,
        I::ASSUME | I::EXPERIMENTAL_NOALIAS_SCOPE_DECL | I::INVARIANT_END | I::INVARIANT_START
            | I::LIFETIME_END | I::LIFETIME_START | I::OBJECTSIZE | I::PSEUDOPROBE
            | I::PTR_ANNOTATION | I::SIDEEFFECT | I::VAR_ANNOTATION
    )
}

/// Whether the body that the module has is the one that will run.
pub fn has_exact_body(m: &Module, function: Function) -> bool {
    m.has_body(function)
        && !m.is_interposable(function)
        && !m.function_has_attr(function, AttrKind::NoBuiltin)
        && !matches!(
            m.global(function).linkage,
            Linkage::WeakOdr | Linkage::LinkOnceOdr | Linkage::AvailableExternally
        )
}
