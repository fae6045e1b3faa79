//! The operand bundles of `llvm.assume`.

use wavepass_ir::{AttrKind, Module, Value};

use super::Call;
use crate::{Check, lossy, require};

pub(super) fn check(call: &Call) -> Check {
    let m = call.m;
    for (tag, inputs) in m.bundles(call.inst) {
        require!(call.int(0).is_some_and(|it| it.is_one()), "bundles need the condition 'true'");
        let tag = lossy(&m[tag]);
        if tag == "ignore" {
            require!(inputs.len() <= 2, "a bundle has too many operands");
            // LLVM looks no further.
            break;
        }
        if let Some(wanted) = mismatch(m, &tag, inputs) {
            return Err(format!("the bundle \"{tag}\" needs {wanted}"));
        }
    }
    Ok(())
}

fn mismatch(m: &Module, tag: &str, inputs: &[Value]) -> Option<&'static str> {
    let is_pointer = |&value: &Value| m.is_ptr(m.ty(value));
    let pointer_then_integers = |counts: &[usize]| {
        counts.contains(&inputs.len())
            && is_pointer(&inputs[0])
            && inputs[1..].iter().all(|&value| m.is_int(m.ty(value)))
    };
    let (fits, wanted) = match AttrKind::from_keyword(tag) {
        None if tag == "separate_storage" => {
            (inputs.len() == 2 && inputs.iter().all(is_pointer), "two pointers")
        }
        None => (false, "the name of an attribute as its tag"),
        Some(AttrKind::Alignment) => {
            (pointer_then_integers(&[2, 3]), "a pointer and one or two integers")
        }
        Some(AttrKind::Dereferenceable) => {
            (pointer_then_integers(&[2]), "a pointer and an integer")
        }
        Some(kind) if (AttrKind::Alignment..=AttrKind::VScaleRange).contains(&kind) => {
            (inputs.len() == 2 && m.as_int(inputs[1]).is_some(), "a value and a constant integer")
        }
        Some(kind) if kind.applies_to_params() => (inputs.len() == 1, "one operand"),
        Some(_) => (inputs.is_empty(), "no operand"),
    };
    (!fits).then_some(wanted)
}
