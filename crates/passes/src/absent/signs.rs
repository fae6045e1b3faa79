//! What a module must hold for an absent pass to have any work. Each sign errs towards yes.

use wavepass_ir::{AttrKind, AttrPlace, Function, Inst, Intrinsic, MdKind, Module, TypeData};
use wavepass_pipeline::{Context, RemarkKind};
use wavepass_target::Subtarget;

pub fn has_flag(m: &Module, key: &str) -> bool {
    m.module_flag(key).is_some()
}

pub fn declares(m: &Module, prefix: &str) -> bool {
    m.globals().any(|it| m.name(it).starts_with(prefix.as_bytes()))
}

pub fn marks_a_function(m: &Module, kind: AttrKind) -> bool {
    m.definitions().any(|it| m.function_has_attr(it, kind))
}

fn has_call(m: &Module, fits: &dyn Fn(Inst) -> bool) -> bool {
    m.definitions()
        .flat_map(|it| m.function_insts(it))
        .any(|it| m[it].op.call_site().is_some() && fits(it))
}

pub fn has_coroutines(m: &Module) -> bool {
    declares(m, "llvm.coro.")
}

pub fn starts_coroutine(m: &Module, function: Function) -> bool {
    m.function_has_attr(function, AttrKind::PresplitCoroutine)
        || m.function_insts(function).any(|it| m.called_intrinsic(it) == Some(Intrinsic::CORO_ID))
}

pub fn asks_for_hooks(m: &Module, function: Function) -> bool {
    ["instrument-function-entry", "instrument-function-exit"]
        .into_iter()
        .any(|key| m.function_string_attr(function, key).is_some())
}

pub fn has_annotations(m: &Module, function: Function) -> bool {
    m.function_insts(function).any(|it| m.attachment(it, MdKind::ANNOTATION).is_some())
}

pub fn wants_annotations(cx: &Context) -> bool {
    [RemarkKind::Passed, RemarkKind::Missed, RemarkKind::Analysis]
        .into_iter()
        .any(|kind| cx.host.wants_remarks(kind, "annotation-remarks"))
}

pub fn has_entry_counts(m: &Module) -> bool {
    m.definitions().any(|it| m.attachment(it, MdKind::PROF).is_some())
}

pub fn has_heap_profile(m: &Module) -> bool {
    has_call(m, &|call| {
        [MdKind::MEMPROF, MdKind::CALLSITE].into_iter().any(|it| m.attachment(call, it).is_some())
            || m.string_attr(m[m.call_site(call).attrs].at(AttrPlace::Function), "memprof")
                .is_some()
    })
}

pub fn has_profiled_indirect_call(m: &Module) -> bool {
    has_call(m, &|it| m.called_function(it).is_none() && m.attachment(it, MdKind::PROF).is_some())
}

pub fn tests_types(m: &Module) -> bool {
    ["llvm.type.", "llvm.public.type.", "llvm.icall."].into_iter().any(|it| declares(m, it))
}

pub fn has_type_ids(m: &Module) -> bool {
    declares(m, "__typeid_")
}

/// Whether a function of floats is called only for its effects.
pub fn calls_math_for_errno(m: &Module, function: Function) -> bool {
    let is_such = |call| {
        m.called_function(call).is_some_and(|it| !m.has_body(it) && !m.has_intrinsic_name(it))
            && m.is_unused(call)
            && m.is_float(m.ty(call))
            && m.ty(m.operand(call, 0)) == m.ty(call)
    };
    m.function_insts(function).any(is_such) && Subtarget::of(m, function).has_c_library()
}

pub fn has_table_of_addresses(m: &Module) -> bool {
    let is_address = |ty| matches!(m[ty], TypeData::Ptr { .. }) && m.size_in_bits(ty) == 64;
    let is_table =
        |it| matches!(m[m.ty(it)], TypeData::Array { element, .. } if is_address(element));
    let is_private = |&it: &_| m.global(it).linkage.is_local() && m.has_one_use(it);
    !m.triple.is_empty()
        && m.variables().filter(is_private).filter_map(|it| m.initializer(it)).any(is_table)
}
