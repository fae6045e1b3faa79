//! Turns copies and fills of buffers into loops, as no instruction does them.

use wavepass_ir::{Function, Intrinsic, Module, Type};
use wavepass_pipeline::{Message, Options, Switch};

use super::types::is_fat;
use super::{Lowered, MAX_MEMBERS};
use crate::transfer_loops::Transfer;

pub const UNROLL: Switch = Switch::count(
    "amdgpu-memcpy-loop-unroll",
    "How many times 16 bytes one trip of a copy of known length moves (16)",
);

pub fn expand(m: &mut Module, function: Function, options: &Options) -> Lowered {
    use Intrinsic as I;
    let unroll = options.count(&UNROLL).unwrap_or(16).clamp(1, MAX_MEMBERS as u32 / 4);
    let calls = m.function_insts(function).filter_map(|it| Some((it, m.called_intrinsic(it)?)));
    for (call, intrinsic) in calls.collect::<Vec<_>>() {
        let pointers = match intrinsic {
            I::MEMCPY | I::MEMCPY_INLINE | I::MEMMOVE => 2,
            I::MEMSET | I::MEMSET_INLINE | I::EXPERIMENTAL_MEMSET_PATTERN => 1,
            _ => 0,
        };
        if !m.operands(call)[..pointers].iter().any(|&it| is_fat(m, m.ty(it))) {
            continue;
        }
        if intrinsic == I::MEMMOVE {
            let reason = "llvm.memmove cannot take a pointer to a buffer";
            return Err(Message::llvm_aborts(reason).at(m.origin(call)));
        }
        let transfer = Transfer::of_call(m, call);
        let words = if m.as_int(transfer.length).is_some() { 4 * unroll } else { 4 };
        if pointers == 1 {
            transfer.fill(m)
        } else {
            transfer.copy(m, m.vector_type(Type::I32, words))
        }
        m.erase_inst(call);
    }
    Ok(())
}
