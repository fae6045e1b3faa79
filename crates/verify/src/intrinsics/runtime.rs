//! Intrinsics that depend on their place in the function, or on a language's runtime.

use wavepass_ir::{
    AttrKind, AttrPlace, CallingConv, Constant, Function, Inst, Intrinsic as I, Module, Op, Type,
    Value,
};

use super::Call;
use crate::attachments::check_scope_list;
use crate::{Check, nodes, require};

pub(super) fn check(call: &Call) -> Check {
    let &Call { m, args, caller, .. } = call;
    match call.id {
        I::VA_START => require!(m.signature(m[caller].ty).variadic, "the caller must be variadic"),
        I::GCROOT => check_root(call)?,
        I::GCREAD | I::GCWRITE => check_has_collector(call)?,
        I::CORO_ID => check_coroutine_info(m, m.strip_pointer_casts(args[3]))?,
        I::INIT_TRAMPOLINE => require!(
            m.strip_pointer_casts(args[1]).as_function().is_some(),
            "the second argument must be a function"
        ),
        I::LOCALESCAPE => check_escape(call)?,
        I::LOCALRECOVER => check_recover(call)?,
        I::EXPERIMENTAL_PATCHPOINT => require!(
            m.call_site(call.inst).conv != CallingConv::ANYREG || m.is_single_value(call.result()),
            "'anyregcc' needs a result that fits a register"
        ),
        I::EH_EXCEPTIONCODE | I::EH_EXCEPTIONPOINTER => {
            require!(m.op(args[0]) == Some(Op::CatchPad), "the argument must be a 'catchpad'");
        }
        I::EXPERIMENTAL_GUARD | I::EXPERIMENTAL_DEOPTIMIZE => check_deoptimization(call)?,
        I::CALL_PREALLOCATED_SETUP => check_preallocation(call)?,
        I::CALL_PREALLOCATED_ARG | I::CALL_PREALLOCATED_TEARDOWN => check_preallocated(call)?,
        I::CALLBR_LANDINGPAD => check_asm_landing(call)?,
        I::RELOC_NONE => require!(call.text(0).is_some(), "the argument must be a string"),
        I::EXPERIMENTAL_NOALIAS_SCOPE_DECL => {
            let scopes = nodes::operands(m, call.metadata(0));
            require!(scopes.len() == 1, "the argument must be a list of one scope");
            check_scope_list(m, scopes)?;
        }
        _ => {}
    }
    Ok(())
}

pub(super) fn check_has_collector(call: &Call) -> Check {
    require!(call.m[call.caller].gc.is_some(), "the caller must name a 'gc'");
    Ok(())
}

fn check_root(call: &Call) -> Check {
    let &Call { m, args, .. } = call;
    let Some(Op::Alloca { ty, .. }) = m.op(m.strip_pointer_casts(args[0])) else {
        return Err("the root must be an 'alloca'".to_owned());
    };
    require!(
        args[1].is_constant() && (m.is_ptr(ty) || !m.is_null(args[1])),
        "the second argument must be a constant, and may be null only if the root holds a pointer"
    );
    check_has_collector(call)
}

fn check_coroutine_info(m: &Module, info: Value) -> Check {
    let table = info.as_variable().filter(|&it| m[it].constant);
    let table =
        table.and_then(|it| m.definitive_initializer(it)).filter(|&it| m.is_aggregate(m.ty(it)));
    require!(
        m.is_null(info) || matches!(table.and_then(|it| m.constant(it)), Some(Constant::Aggregate)),
        "the last argument must be null, or a constant global that holds a struct or an array"
    );
    Ok(())
}

/// The first call of `llvm.localescape` in the entry block.
fn escape_in(m: &Module, function: Function) -> Option<Inst> {
    let mut calls = m.inst_users(m.find_function("llvm.localescape")?);
    calls.find(|&call| m.is_placed(call) && m.block_of(call) == m.entry_block(function))
}

fn check_escape(call: &Call) -> Check {
    let m = call.m;
    require!(
        escape_in(m, call.caller) == Some(call.inst),
        "this must be the only one, in the entry block"
    );
    let is_static =
        |arg| m.strip_pointer_casts(arg).as_inst().is_some_and(|it| m.is_static_alloca(it));
    require!(
        call.args.iter().all(|&arg| is_static(arg) || m.is_ptr(m.ty(arg)) && m.is_null(arg)),
        "each argument must be a static 'alloca' or null"
    );
    Ok(())
}

fn check_recover(call: &Call) -> Check {
    let m = call.m;
    let Some(parent) =
        m.strip_pointer_casts(call.args[0]).as_function().filter(|&it| m.has_body(it))
    else {
        return Err("the first argument must be a function that is defined here".to_owned());
    };
    let escaped = escape_in(m, parent).map_or(0, |escape| m.call_args(escape).len());
    require!(call.number(2) < escaped as u64, "the function lets only {escaped} allocas escape");
    Ok(())
}

fn check_deoptimization(call: &Call) -> Check {
    let m = call.m;
    require!(m.find_bundle(call.inst, "deopt").is_some(), "a \"deopt\" bundle is needed");
    if call.id == I::EXPERIMENTAL_DEOPTIMIZE {
        let returns_it = |ret: Inst| {
            m[ret].op == Op::Ret && (call.result() == Type::VOID || m.operands(ret) == [call.inst])
        };
        require!(
            call.result() == m.return_type(call.caller)
                && m.next_inst(call.inst).is_some_and(returns_it),
            "a 'ret' of the result must follow"
        );
    }
    Ok(())
}

fn check_preallocation(setup: &Call) -> Check {
    let (m, count) = (setup.m, setup.number(0));
    require!(setup.int(0).is_some(), "the count must be a constant");
    let mut consumers = 0;
    for user in m.inst_users(setup.inst) {
        require!(m[user].op.call_site().is_some(), "only calls may use the token");
        let args = m.call_args(user);
        match m.called_intrinsic(user) {
            Some(I::CALL_PREALLOCATED_TEARDOWN) => {}
            Some(I::CALL_PREALLOCATED_ARG) => require!(
                args.get(1)
                    .and_then(|&index| m.as_int(index)?.to_u64())
                    .is_some_and(|it| it < count),
                "each index that is used with the token must be a constant below {count}"
            ),
            _ => {
                let is_preallocated = |&index: &usize| {
                    m.call_has_attr_at(user, AttrPlace::Param(index), AttrKind::Preallocated)
                };
                let passed = (0..args.len()).filter(is_preallocated).count() as u64;
                let bundle = m.find_bundle(user, "preallocated").and_then(<[Value]>::first);
                consumers += 1;
                require!(
                    consumers == 1
                        && passed > 0
                        && passed == count
                        && bundle == Some(&setup.inst.into()),
                    "one call may take the token, in its bundle, with {count} 'preallocated' arguments"
                );
            }
        }
    }
    Ok(())
}

fn check_preallocated(call: &Call) -> Check {
    let m = call.m;
    require!(
        m.called_intrinsic(call.args[0]) == Some(I::CALL_PREALLOCATED_SETUP),
        "the token must come from llvm.call.preallocated.setup"
    );
    require!(
        call.id != I::CALL_PREALLOCATED_ARG || m.call_has_attr(call.inst, AttrKind::Preallocated),
        "the attribute 'preallocated' is needed"
    );
    Ok(())
}

fn check_asm_landing(call: &Call) -> Check {
    let (m, block) = (call.m, call.m.block_of(call.inst));
    let callbr = call.args[0].as_inst().filter(|&it| matches!(m[it].op, Op::CallBr(_)));
    require!(
        callbr.is_some_and(|it| m.targets(it).skip(1).any(|target| target == block))
            && m.unique_predecessor(block).is_some()
            && m.first_inst(block) == Some(call.inst),
        "this must start a block that is reached only as an indirect target of its 'callbr'"
    );
    Ok(())
}
