//! The registry: every pass and analysis that a pipeline can name.
//!
//! A pass is one module with a `PASS` constant, and one line in [`PASSES`].
//!
//! Internal to wavepass: the interface may change in any release.

use wavepass_analysis::calls::CallGraph;
use wavepass_analysis::evolution::Evolutions;
use wavepass_analysis::memory::MemorySsa;
use wavepass_analysis::{Cycles, Loops, Uniformity};
use wavepass_ir::{DomTree, PostDomTree};

pub use wavepass_gpu::split;
pub use wavepass_pipeline::*;

/// Every pass. Lists that users see are sorted by name, so the order here means nothing.
#[rustfmt::skip]
pub static PASSES: &[&PassEntry] = &[
    &wavepass_combine::aggressive_instcombine::PASS,
    &wavepass_combine::instcombine::PASS,
    &wavepass_combine::instsimplify::PASS,
    &wavepass_combine::vector_combine::PASS,
    &wavepass_gpu::fix_irreducible::PASS,
    &wavepass_gpu::infer_address_spaces::PASS,
    &wavepass_gpu::kernel_info::PASS,
    &wavepass_gpu::libcalls::NATIVE_PASS,
    &wavepass_gpu::libcalls::SIMPLIFY_PASS,
    &wavepass_gpu::structurize::PASS,
    &wavepass_gpu::unify_loop_exits::PASS,
    &wavepass_inspect::alias_eval::PASS,
    &wavepass_inspect::globals_aa::PASS,
    &wavepass_inspect::names::NAMER_PASS,
    &wavepass_inspect::names::STRIP_PASS,
    &wavepass_inspect::print_costs::PASS,
    &wavepass_inspect::print_evolutions::PASS,
    &wavepass_inspect::print_demanded_bits::PASS,
    &wavepass_inspect::print_flow::CYCLES,
    &wavepass_inspect::print_flow::DOMINATORS,
    &wavepass_inspect::print_flow::LOOPS,
    &wavepass_inspect::print_flow::POST_DOMINATORS,
    &wavepass_inspect::print_likelihood::BLOCKS,
    &wavepass_inspect::print_likelihood::BRANCHES,
    &wavepass_inspect::print_memory::PASS,
    &wavepass_inspect::print_memory::WALKER_PASS,
    &wavepass_inspect::print_uniformity::PASS,
    &wavepass_inspect::verify::FUNCTION_PASS,
    &wavepass_inspect::verify::PASS,
    &wavepass_inspect::verify_analyses::CYCLES,
    &wavepass_inspect::verify_analyses::DOMINATORS,
    &wavepass_inspect::verify_analyses::EVOLUTIONS,
    &wavepass_inspect::verify_analyses::LOOPS,
    &wavepass_inspect::verify_analyses::MEMORY_SSA,
    &wavepass_inspect::verify_analyses::REGIONS,
    &wavepass_ipo::arg_promotion::PASS,
    &wavepass_ipo::called_values::PASS,
    &wavepass_ipo::const_merge::PASS,
    &wavepass_ipo::dead_args::PASS,
    &wavepass_ipo::declarations::DROP_COPIES,
    &wavepass_ipo::declarations::STRIP,
    &wavepass_ipo::force_attrs::PASS,
    &wavepass_ipo::function_attrs::PASS,
    &wavepass_ipo::function_attrs::whole_module::DECLARATIONS,
    &wavepass_ipo::function_attrs::whole_module::FROM_CALLERS,
    &wavepass_ipo::function_attrs::whole_module::WHEN_LINKED,
    &wavepass_ipo::global_dce::PASS,
    &wavepass_ipo::global_opt::PASS,
    &wavepass_ipo::inlining::always::PASS,
    &wavepass_ipo::inlining::by_cost::PASS,
    &wavepass_ipo::inlining::image_reads::PASS,
    &wavepass_ipo::internalize::PASS,
    &wavepass_ipo::ipsccp::PASS,
    &wavepass_ipo::symbols::FLATTEN_ALIASES,
    &wavepass_ipo::symbols::NAME_ANONYMOUS,
    &wavepass_loops::lcssa::PASS,
    &wavepass_loops::licm::NEST_PASS,
    &wavepass_loops::licm::PASS,
    &wavepass_loops::loop_instsimplify::PASS,
    &wavepass_loops::loop_rotate::PASS,
    &wavepass_loops::loop_simplify::PASS,
    &wavepass_loops::loop_sink::PASS,
    &wavepass_memory::dse::PASS,
    &wavepass_memory::gvn::PASS,
    &wavepass_memory::memcpyopt::PASS,
    &wavepass_memory::mldst_motion::PASS,
    &wavepass_memory::sink::PASS,
    &wavepass_scalar::adce::PASS,
    &wavepass_scalar::assumed_alignment::PASS,
    &wavepass_scalar::bdce::PASS,
    &wavepass_scalar::callsite_splitting::PASS,
    &wavepass_scalar::constraints::PASS,
    &wavepass_scalar::correlated::PASS,
    &wavepass_scalar::dce::PASS,
    &wavepass_scalar::div_rem_pairs::PASS,
    &wavepass_scalar::drop_assumes::PASS,
    &wavepass_scalar::early_cse::PASS,
    &wavepass_scalar::float2int::PASS,
    &wavepass_scalar::infer_alignment::PASS,
    &wavepass_scalar::jump_threading::PASS,
    &wavepass_scalar::lower_constant_intrinsics::PASS,
    &wavepass_scalar::lower_expect::PASS,
    &wavepass_scalar::lower_switch::PASS,
    &wavepass_scalar::mem2reg::PASS,
    &wavepass_scalar::reassociate::PASS,
    &wavepass_scalar::reg2mem::PASS,
    &wavepass_scalar::scalarizer::PASS,
    &wavepass_scalar::sccp::PASS,
    &wavepass_scalar::simplifycfg::PASS,
    &wavepass_scalar::speculative_execution::PASS,
    &wavepass_scalar::sroa::PASS,
    &wavepass_scalar::tail_calls::PASS,
];

/// The analyses that `require<...>` and `invalidate<...>` can name.
#[rustfmt::skip]
static ANALYSES: &[AnalysisEntry] = &[
    AnalysisEntry::ALIASES,
    AnalysisEntry::GLOBALS,
    AnalysisEntry::uncached("memdep", "MemoryDependenceAnalysis", Level::Function),
    AnalysisEntry::uncached("opt-remark-emit", "OptimizationRemarkEmitterAnalysis", Level::Function),
    AnalysisEntry::uncached("phi-values", "PhiValuesAnalysis", Level::Function),
    AnalysisEntry::uncached("target-ir", "TargetIRAnalysis", Level::Function),
    AnalysisEntry::of::<CallGraph>("LazyCallGraphAnalysis"),
    AnalysisEntry::of::<Cycles>("CycleAnalysis"),
    AnalysisEntry::of::<DomTree>("DominatorTreeAnalysis"),
    AnalysisEntry::of::<Evolutions>("ScalarEvolutionAnalysis"),
    AnalysisEntry::of::<Loops>("LoopAnalysis"),
    AnalysisEntry::of::<MemorySsa>("MemorySSAAnalysis"),
    AnalysisEntry::of::<PostDomTree>("PostDominatorTreeAnalysis"),
    AnalysisEntry::of::<Settled>("ShouldNotRunFunctionPassesAnalysis"),
    AnalysisEntry::of::<Uniformity>("UniformityInfoAnalysis"),
    AnalysisEntry::of::<wavepass_analysis::BlockFrequencies>("BlockFrequencyAnalysis"),
    AnalysisEntry::of::<wavepass_analysis::BranchProbabilities>("BranchProbabilityAnalysis"),
    AnalysisEntry::of::<wavepass_analysis::DemandedBits>("DemandedBitsAnalysis"),
    AnalysisEntry::of::<wavepass_analysis::LazyRanges>("LazyValueAnalysis"),
];

pub static REGISTRY: Registry =
    Registry { passes: PASSES, analyses: ANALYSES, loop_form: &["loop-simplify", "lcssa"] };
