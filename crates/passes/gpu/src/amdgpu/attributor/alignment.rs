//! A buffer that is made from an aligned pointer is as aligned.

use wavepass_analysis::tracking::{pointer_alignment, strip_constant_offsets};
use wavepass_ir::{
    Align, AttrPlace, Attribute, Flags, Function, Inst, Intrinsic, Module, Op, Value,
};

use super::callers::is_left_alone;
use super::flow::Flow;

/// The buffers that are accessed and the pointers that they are made from, with their alignments.
pub(super) fn of_buffers(flow: &mut Flow, functions: &[Function]) -> Vec<(Value, Align)> {
    let m = &*flow.m;
    let functions = functions.iter().filter(|&&it| !is_left_alone(m, it));
    let is_accessed_buffer = |&it: &Inst| {
        m.called_intrinsic(it) == Some(Intrinsic::AMDGCN_MAKE_BUFFER_RSRC)
            && accesses(m, it.into()).next().is_some()
    };
    let buffers: Vec<Inst> =
        functions.flat_map(|&it| m.function_insts(it)).filter(is_accessed_buffer).collect();
    let mut found = Vec::new();
    for buffer in buffers {
        let base = flow.m.operand(buffer, 0);
        let (values, m) = (flow.possible_values(base), &*flow.m);
        let least = values.into_iter().map(|it| known_alignment(m, it)).min();
        let align = known_alignment(m, base).max(least.unwrap_or(Align::ONE));
        let own = certain_alignment(m, buffer).max(pointer_alignment(m, buffer.into()));
        found.extend([(base, align), (buffer.into(), align.max(own))]);
    }
    found
}

fn known_alignment(m: &Module, pointer: Value) -> Align {
    let (base, offset) = strip_constant_offsets(m, pointer, Flags::empty());
    pointer_alignment(m, m.strip_pointer_casts(base)).at_offset(offset.low_u64())
}

/// What the accesses that are sure to follow `buffer` in its block promise.
fn certain_alignment(m: &Module, buffer: Inst) -> Align {
    let is_passed = |it: Inst| m.will_return(it) && !m.may_throw(it);
    let run = std::iter::successors(Some(buffer), |&it| m.next_inst(it).filter(|_| is_passed(it)));
    let promises = run.filter(|&it| goes_through(m, it, buffer.into()));
    promises.filter_map(|it| m[it].op.access()).map(|it| it.align).max().unwrap_or(Align::ONE)
}

fn goes_through(m: &Module, inst: Inst, pointer: Value) -> bool {
    let index = usize::from(matches!(m[inst].op, Op::Store(_)));
    m[inst].op.access().is_some() && m.operand(inst, index) == pointer
}

fn accesses(m: &Module, pointer: Value) -> impl Iterator<Item = Inst> {
    m.inst_users(pointer).filter(move |&it| goes_through(m, it, pointer))
}

pub(super) fn raise(m: &mut Module, alignments: &[(Value, Align)]) {
    for &(pointer, align) in alignments {
        for inst in accesses(m, pointer).collect::<Vec<_>>() {
            m[inst].op.access_mut().into_iter().for_each(|it| it.align = it.align.max(align));
        }
        let is_news = pointer_alignment(m, pointer) < align;
        match (pointer.as_inst(), pointer.as_arg().zip(m.function_of(pointer))) {
            (Some(call), _) if is_news && m[call].op.call_site().is_some() => {
                m.add_call_attr(call, AttrPlace::Return, Attribute::align(align));
            }
            (_, Some((arg, function))) if is_news => {
                m.add_attr(function, AttrPlace::Param(m.arg_index(arg)), Attribute::align(align));
            }
            _ => {}
        }
    }
}
