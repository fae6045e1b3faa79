//! The passes of LLVM's default pipelines that wavepass lacks.
//!
//! Each keeps its place, its banner and its number in a bisection. When its turn comes, it looks
//! for what LLVM's pass acts on, so that a run names only the passes that may have mattered.

mod loops;
mod signs;
mod vectors;

use wavepass_ir::AttrKind;
use wavepass_pipeline::{Context, PassEntry, PassResult, Preserved};

use self::signs::*;

/// Ends the turn of an absent pass.
fn pass_over(cx: &mut Context, could_apply: bool) -> PassResult {
    if could_apply {
        cx.host.miss_pass();
    }
    Ok(Preserved::all())
}

/// The entry for a pass that could apply to its unit if the closure says so.
macro_rules! absent {
    (module $name:literal $class:literal, $sign:expr) => {
        PassEntry::module($name, $class, |cx| pass_over(cx, $sign(&*cx.module))).absent()
    };
    (function $name:literal $class:literal, $sign:expr) => {
        PassEntry::function($name, $class, |cx, it| pass_over(cx, $sign(&*cx.module, it))).absent()
    };
    (cgscc $name:literal $class:literal, $sign:expr) => {
        PassEntry::on_components_with($name, $class, &[], |_| {
            Ok(Box::new(|cx, visit| {
                pass_over(cx, visit.functions().iter().any(|&it| $sign(&*cx.module, it)))
            }))
        })
        .absent()
    };
}

#[rustfmt::skip]
pub static ABSENT: &[&PassEntry] = &[
    &loops::DISTRIBUTE,
    &loops::FORWARD_STORES,
    &loops::VECTORIZE,
    &loops::WARN,
    &vectors::PASS,

    &absent!(module "openmp-opt" "OpenMPOptPass", |m| has_flag(m, "openmp")),
    &absent!(cgscc "openmp-opt-cgscc" "OpenMPOptCGSCCPass", |m, _| has_flag(m, "openmp")),

    &absent!(module "coro-cond" "CoroConditionalWrapper", has_coroutines).required(),
    &absent!(module "coro-early" "CoroEarlyPass", has_coroutines).required(),
    &absent!(module "coro-cleanup" "CoroCleanupPass", has_coroutines).required(),
    &absent!(function "coro-elide" "CoroElidePass", starts_coroutine).required(),
    &absent!(cgscc "coro-split" "CoroSplitPass", starts_coroutine).required(),
    &absent!(cgscc "coro-annotation-elide" "CoroAnnotationElidePass", starts_coroutine),

    &absent!(module "alloc-token" "AllocTokenPass", |m| {
        declares(m, "llvm.alloc.token") || marks_a_function(m, AttrKind::SanitizeAllocToken)
    }).required(),
    &absent!(module "amdgpu-sw-lower-lds" "AMDGPUSwLowerLDSPass", |m| has_flag(m, "nosanitize_address")),
    &absent!(function "ee-instrument" "EntryExitInstrumenterPass", asks_for_hooks).defaults("").required(),
    &absent!(function "move-auto-init" "MoveAutoInitPass", has_annotations),

    &absent!(module "cg-profile" "CGProfilePass", has_entry_counts),
    &absent!(function "chr" "ControlHeightReductionPass", |m, _| has_flag(m, "ProfileSummary")),
    &absent!(module "memprof-remove-attributes" "MemProfRemoveInfo", has_heap_profile),
    &absent!(module "pgo-icall-prom" "PGOIndirectCallPromotion", has_profiled_indirect_call),

    &absent!(module "cross-dso-cfi" "CrossDSOCFIPass", |m| has_flag(m, "Cross-DSO CFI")),
    &absent!(module "globalsplit" "GlobalSplitPass", tests_types),
    &absent!(module "lowertypetests" "LowerTypeTestsPass", tests_types),
    &absent!(module "simplify-type-tests" "SimplifyTypeTestsPass", has_type_ids),
    &absent!(module "wholeprogramdevirt" "WholeProgramDevirtPass", tests_types),

    &absent!(function "libcalls-shrinkwrap" "LibCallsShrinkWrapPass", calls_math_for_errno),
    &absent!(module "rel-lookup-table-converter" "RelLookupTableConverterPass", has_table_of_addresses),
    // It needs `-vector-library`, which is refused.
    &absent!(function "inject-tli-mappings" "InjectTLIMappings", |_, _| false),

    &PassEntry::module("annotation2metadata", "Annotation2MetadataPass", |cx| {
        pass_over(cx, wants_annotations(cx) && declares(cx.module, "llvm.global.annotations"))
    }).absent(),
    &PassEntry::function("annotation-remarks", "AnnotationRemarksPass", |cx, function| {
        pass_over(cx, wants_annotations(cx) && has_annotations(cx.module, function))
    }).absent().required(),
];
