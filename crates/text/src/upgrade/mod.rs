//! Brings old IR up to LLVM 22, as the last step of parsing.

use wavepass_ir::{Inst, Module};

/// Runs once every name is resolved.
pub(crate) fn module(module: &mut Module) {
    for function in module.functions().collect::<Vec<_>>() {
        let ty = module[function].ty;
        if let Some(intrinsic) = module[function].intrinsic()
            && module.match_intrinsic_signature(intrinsic, ty).is_ok()
        {
            module[function].attrs = module.intrinsic_attributes(intrinsic, ty);
        }
    }
}

/// Upgrades a call of `name`, an `llvm.` function that is neither declared nor a current intrinsic
/// of the call's type. On success the call no longer uses its old callee.
pub(crate) fn undeclared_call(_module: &mut Module, _call: Inst, _name: &[u8]) -> bool {
    false
}
