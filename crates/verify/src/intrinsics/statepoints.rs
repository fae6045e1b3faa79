//! The `llvm.experimental.gc.*` intrinsics.

use wavepass_ir::{
    AttrKind, AttrPlace, FunctionType, Inst, Intrinsic as I, MemoryKind, Module, Op, Type, Value,
};

use super::Call;
use super::runtime::check_has_collector;
use crate::{Check, require};

/// Where the wrapped call's arguments start.
const FIRST_WRAPPED: usize = 5;

pub(super) fn check(call: &Call) -> Check {
    let m = call.m;
    match call.id {
        I::EXPERIMENTAL_GC_STATEPOINT => {
            check_has_collector(call)?;
            check_statepoint(call)?;
        }
        I::EXPERIMENTAL_GC_RESULT => {
            check_has_collector(call)?;
            let wrapped = as_statepoint(m, call.args[0]).and_then(|it| wrapped_type(m, it));
            require!(
                m.is_undef_or_poison(call.args[0])
                    || wrapped.is_some_and(|it| it.result == call.result()),
                "the token must come from a statepoint whose call returns this type"
            );
        }
        I::EXPERIMENTAL_GC_RELOCATE => check_relocate(call)?,
        _ => {}
    }
    Ok(())
}

fn as_statepoint(m: &Module, value: Value) -> Option<Inst> {
    let inst = value.as_inst()?;
    (m[m.called_function(inst)?].intrinsic() == Some(I::EXPERIMENTAL_GC_STATEPOINT)).then_some(inst)
}

fn wrapped_type(m: &Module, statepoint: Inst) -> Option<&FunctionType> {
    let [own, _] = m.call_attrs(statepoint, AttrPlace::Param(2));
    m.as_function_type(own.ty(AttrKind::ElementType)?)
}

fn check_statepoint(call: &Call) -> Check {
    let m = call.m;
    let memory = m.call_memory(call.inst);
    require!(
        memory.may_write() && !memory.is_confined_to(MemoryKind::Argument),
        "the call must be free to write any memory"
    );
    require!(call.int(1).is_some_and(|it| !it.is_negative()), "the patch size cannot be negative");
    call.check_limits(4, &[3])?;
    let Some(wrapped) = wrapped_type(m, call.inst) else {
        return Err("the callee needs an 'elementtype' that is a function type".to_owned());
    };
    let rest = &call.args[FIRST_WRAPPED..];
    let Some((args, &[transition, deopt])) = rest.split_at_checked(call.number(3) as usize) else {
        return Err("the callee's arguments must be followed by just two more".to_owned());
    };
    require!(
        [transition, deopt].iter().all(|&count| m.as_int(count).is_some_and(|it| it.is_zero())),
        "the last two arguments must be 0; use operand bundles instead"
    );
    let fixed = wrapped.params.len();
    require!(
        (args.len() == fixed || wrapped.variadic && args.len() > fixed)
            && args.iter().zip(&wrapped.params).all(|(&arg, &param)| m.ty(arg) == param),
        "the arguments do not fit the callee's type"
    );
    let has_sret =
        || (0..fixed).any(|index| call.has_attr(FIRST_WRAPPED + index, AttrKind::StructRet));
    require!(
        !wrapped.variadic || wrapped.result == Type::VOID && !has_sret(),
        "a variadic callee can return nothing, not even through 'sret'"
    );
    let projects = |user| {
        matches!(
            m.called_intrinsic(user),
            Some(I::EXPERIMENTAL_GC_RESULT | I::EXPERIMENTAL_GC_RELOCATE)
        )
    };
    require!(m.users(call.inst).all(projects), "only gc.result and gc.relocate may use the token");
    Ok(())
}

fn check_relocate(call: &Call) -> Check {
    let (m, result) = (call.m, call.result());
    require!(m.is_ptr_like(result), "the result must be a pointer or a vector of them");
    let mut token = call.args[0];
    if m.is_undef_or_poison(token) {
        return Ok(());
    }
    if let Some(pad) = token.as_inst().filter(|&it| matches!(m[it].op, Op::LandingPad { .. })) {
        token = m.unique_predecessor(m.block_of(pad)).map_or(token, |it| m.terminator(it).into());
    }
    let Some(statepoint) = as_statepoint(m, token) else {
        return Err("the token must come from a statepoint, or from its own landing pad".to_owned());
    };
    let live = m.find_bundle(statepoint, "gc-live").unwrap_or(m.call_args(statepoint));
    let live_type = |index| live.get(call.number(index) as usize).map(|&value| m.ty(value));
    let (Some(base), Some(derived)) = (live_type(1), live_type(2)) else {
        return Err("an index is past the statepoint's live values".to_owned());
    };
    require!(
        m.is_ptr_like(base)
            && m.address_space(derived) == m.address_space(result)
            && m.is_vector(derived) == m.is_vector(result),
        "the relocated values must be pointers like the result"
    );
    check_has_collector(call)?;
    let managed_space_only =
        m[call.caller].gc.is_some_and(|gc| matches!(&m[gc], b"statepoint-example" | b"coreclr"));
    require!(
        !managed_space_only || [base, result].iter().all(|&ty| m.address_space(ty) == Some(1)),
        "this collector manages only pointers in address space 1"
    );
    Ok(())
}
