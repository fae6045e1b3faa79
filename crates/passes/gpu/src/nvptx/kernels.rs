//! What the NVPTX passes ask about kernels and their arguments.

use wavepass_ir::{Arg, AttrKind, AttrPlace, CallingConv, Captured, Function, Module};

pub fn is_kernel(m: &Module, function: Function) -> bool {
    m[function].conv == CallingConv::PTX_KERNEL
}

pub fn is_only_read(m: &Module, arg: Arg) -> bool {
    m.arg_attrs(arg).has(AttrKind::ReadOnly) || m.arg_attrs(arg).has(AttrKind::ReadNone)
}

/// Whether all threads may share one copy of a `byval` argument.
pub fn is_grid_constant(m: &Module, kernel: Function, arg: Arg) -> bool {
    let set = m[m[kernel].attrs].at(AttrPlace::Param(m.arg_index(arg)));
    let is_contained = Captured::READ_PROVENANCE.contains(m[set].captures().anyhow());
    m[set].has(AttrKind::ByVal)
        && (is_only_read(m, arg) && is_contained
            || m.string_attr(set, "nvvm.grid_constant").is_some())
}
