//! Makes calls of `llvm.memset`, `llvm.memcpy` and `llvm.memmove`.

use wavepass_ir::{Align, AttrPlace, Attribute, Inst, Intrinsic, Module, Value};

/// Makes a fill, a copy or a move before `place`. `ends` are its target and its source, which for
/// a fill is the byte.
pub fn add_transfer(
    m: &mut Module,
    place: Inst,
    which: Intrinsic,
    ends: [(Value, Option<Align>); 2],
    length: Value,
) -> Inst {
    let arguments = [ends[0].0, ends[1].0, length, Value::FALSE];
    let types = arguments[..3].iter().map(|&it| m.ty(it)).enumerate();
    let overloads: Vec<_> =
        types.filter(|&(at, _)| at != 1 || which != Intrinsic::MEMSET).map(|it| it.1).collect();
    let call = m.build_at(place).call_intrinsic(which, &overloads, &arguments, "");
    for (index, (_, align)) in ends.into_iter().enumerate() {
        align.inspect(|&it| m.add_call_attr(call, AttrPlace::Param(index), Attribute::align(it)));
    }
    call
}
