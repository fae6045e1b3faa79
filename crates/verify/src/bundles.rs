//! Rules for the operand bundles that LLVM knows by name.

use wavepass_ir::{AttrKind, Inst, Intrinsic, Module, Op, Type, Value};

use crate::{Check, lossy, require};

/// A call has one of each at most.
const SINGLE: [&str; 10] = [
    "cfguardtarget",
    "clang.arc.attachedcall",
    "convergencectrl",
    "deopt",
    "funclet",
    "gc-live",
    "gc-transition",
    "kcfi",
    "preallocated",
    "ptrauth",
];

pub(crate) fn check(m: &Module, call: Inst) -> Check {
    let mut seen = [false; SINGLE.len()];
    for (tag, inputs) in m.bundles(call) {
        let tag = lossy(&m[tag]);
        let Some(index) = SINGLE.iter().position(|&known| known == tag) else { continue };
        require!(
            !std::mem::replace(&mut seen[index], true),
            "a call can have one \"{tag}\" bundle"
        );
        if let Some(wanted) = mismatch(m, call, &tag, inputs) {
            return Err(format!("a \"{tag}\" bundle needs {wanted}"));
        }
    }
    Ok(())
}

/// What the bundle needs, if it does not have that.
fn mismatch(m: &Module, call: Inst, tag: &str, inputs: &[Value]) -> Option<&'static str> {
    let sole = inputs.first().copied().filter(|_| inputs.len() == 1);
    let is_key = |value: Value| m.ty(value) == Type::I32 && m.as_int(value).is_some();
    let (fits, wanted) = match tag {
        "cfguardtarget" => (sole.is_some(), "one operand"),
        "funclet" => (
            matches!(sole.and_then(|pad| m.op(pad)), Some(Op::CleanupPad | Op::CatchPad)),
            "one 'cleanuppad' or 'catchpad'",
        ),
        "kcfi" => (sole.is_some_and(is_key), "one constant i32"),
        "preallocated" => (
            sole.and_then(|it| m.called_intrinsic(it)) == Some(Intrinsic::CALL_PREALLOCATED_SETUP),
            "one token from llvm.call.preallocated.setup",
        ),
        "ptrauth" if m.called_function(call).is_some() => (false, "an indirect call"),
        "ptrauth" => (
            matches!(*inputs, [key, extra] if is_key(key) && m.ty(extra) == Type::I64),
            "a constant i32 and an i64",
        ),
        "clang.arc.attachedcall" if !returns_object(m, call) => {
            (false, "a call that returns a pointer, or a void one that never returns")
        }
        "clang.arc.attachedcall" => {
            (sole.is_some_and(|it| claims_object(m, it)), "one function that claims the result")
        }
        _ => return None,
    };
    (!fits).then_some(wanted)
}

fn returns_object(m: &Module, call: Inst) -> bool {
    m.is_ptr(m.ty(call)) || m.ty(call) == Type::VOID && m.call_has_attr(call, AttrKind::NoReturn)
}

fn claims_object(m: &Module, function: Value) -> bool {
    let name = m.name(function);
    let verb = name.strip_prefix(b"llvm.objc.").or(name.strip_prefix(b"objc_"));
    let verb = verb.and_then(|verb| verb.strip_suffix(b"AutoreleasedReturnValue"));
    function.as_function().is_some() && matches!(verb, Some(b"retain" | b"claim" | b"unsafeClaim"))
}
