//! A buffer that is made from an aligned pointer is as aligned.

use rustc_hash::FxHashSet;
use wavepass_analysis::tracking::{pointer_alignment, strip_constant_offsets};
use wavepass_ir::{
    Align, AttrPlace, Attribute, Flags, Function, Inst, Intrinsic, Module, Op, Value,
};
use wavepass_pipeline::{Context, Message};

use super::callers::{binding_calls, is_examined, is_left_alone};
use crate::amdgpu::abi::{accesses_at, address_use, align_accesses};

/// The buffers that are accessed and the pointers that they are made from, with their alignments.
pub(super) fn of_buffers(m: &Module, functions: &[Function]) -> Vec<(Value, Align)> {
    let functions = functions.iter().filter(|&&it| !is_left_alone(m, it));
    let is_accessed_buffer = |&it: &Inst| {
        m.called_intrinsic(it) == Some(Intrinsic::AMDGCN_MAKE_BUFFER_RSRC)
            && accesses_at(m, it.into()).next().is_some()
    };
    let with_base = |buffer: Inst| {
        let base = m.operand(buffer, 0);
        let align = known_alignment(m, base);
        [(base, align), (buffer.into(), align.max(known_alignment(m, buffer.into())))]
    };
    functions
        .flat_map(|&it| m.function_insts(it))
        .filter(is_accessed_buffer)
        .flat_map(with_base)
        .collect()
}

fn known_alignment(m: &Module, pointer: Value) -> Align {
    let (base, offset) = strip_constant_offsets(m, pointer, Flags::empty());
    let declared = pointer_alignment(m, m.strip_pointer_casts(base)).at_offset(offset.low_u64());
    let sure = sure_to_run(m, pointer).filter_map(|inst| {
        let address = m.used_value(address_use(m, inst)?);
        let (start, distance) = strip_constant_offsets(m, address, Flags::empty());
        let distance = distance.low_u64().wrapping_sub(offset.low_u64());
        Some(m[inst].op.access().filter(|_| start == base)?.align.at_offset(distance))
    });
    sure.fold(declared, Align::max)
}

/// The instructions that follow the making of `value` with no choice on the way.
fn sure_to_run(m: &Module, value: Value) -> impl Iterator<Item = Inst> {
    let first = value.as_inst().or_else(|| m.function_insts(m.function_of(value)?).next());
    let mut seen = FxHashSet::default();
    std::iter::successors(first, move |&inst| {
        (m.will_return(inst) && !m.may_throw(inst)).then_some(())?;
        m.next_inst(inst).or_else(|| m.first_inst(m.as_jump(inst).filter(|&it| seen.insert(it))?))
    })
}

pub(super) fn raise(cx: &mut Context, alignments: &[(Value, Align)]) {
    let m = &mut *cx.module;
    for &(pointer, align) in alignments {
        align_accesses(m, pointer, align);
        let (is_news, function) = (pointer_alignment(m, pointer) < align, m.function_of(pointer));
        match (pointer.as_inst(), pointer.as_arg().zip(function)) {
            (Some(call), _) if is_news && m[call].op.call_site().is_some() => {
                m.add_call_attr(call, AttrPlace::Return, Attribute::align(align));
            }
            (_, Some((arg, function))) if is_news && is_examined(m, function) => {
                m.add_attr(function, AttrPlace::Param(m.arg_index(arg)), Attribute::align(align));
            }
            _ => {}
        }
        if has_other_sources(m, pointer) {
            let text = "amdgpu-attributor does not follow where this base of a buffer comes from, \
                        so LLVM may find it more aligned";
            cx.host.warn(Message::new(text).at(m.origin(pointer)));
        }
    }
}

fn has_other_sources(m: &Module, pointer: Value) -> bool {
    let source = m.strip_pointer_casts(pointer);
    match source.as_inst() {
        Some(inst) => {
            matches!(m[inst].op, Op::Phi | Op::Select)
                || m.called_function(inst).is_some_and(|it| is_examined(m, it))
        }
        None => m.function_of(source).is_some_and(|it| binding_calls(m, it).is_some()),
    }
}
