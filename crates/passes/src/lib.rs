//! The passes, their registry, and the manager that runs a pipeline of them.
//!
//! A pass is one module with a `PASS` constant, and one line in [`PASSES`].
//!
//! Internal to wavepass: the interface may change in any release.

mod adce;
mod dce;
mod early_cse;
mod fix_irreducible;
mod framework;
mod global_dce;
mod infer_address_spaces;
mod inlining;
mod instcombine;
mod instsimplify;
mod internalize;
mod kernel_info;
mod lcssa;
mod libcalls;
mod loop_simplify;
mod lower_switch;
mod mem2reg;
mod names;
mod print_costs;
mod print_uniformity;
mod sccp;
mod simplifycfg;
pub mod split;
mod sroa;
mod structurize;
mod unify_loop_exits;
mod verify;
mod wildcard;

use wavepass_analysis::{Cycles, Loops, Uniformity};
use wavepass_ir::{DomTree, PostDomTree};

pub use self::framework::*;

/// Every pass. Lists that users see are sorted by name, so the order here means nothing.
#[rustfmt::skip]
pub static PASSES: &[&PassEntry] = &[
    &adce::PASS,
    &dce::PASS,
    &mem2reg::PASS,
    &simplifycfg::PASS,
    &sroa::PASS,
    &verify::FUNCTION_PASS,
    &verify::PASS,
    &fix_irreducible::PASS,
    &infer_address_spaces::PASS,
    &lcssa::PASS,
    &loop_simplify::PASS,
    &lower_switch::PASS,
    &print_uniformity::PASS,
    &structurize::PASS,
    &unify_loop_exits::PASS,
    &kernel_info::PASS,
    &instcombine::PASS,
    &instsimplify::PASS,
    &early_cse::PASS,
    &sccp::PASS,
    &print_costs::PASS,
    &libcalls::SIMPLIFY_PASS,
    &libcalls::NATIVE_PASS,
    &inlining::always::PASS,
    &inlining::image_reads::PASS,
    &global_dce::PASS,
    &internalize::PASS,
    &names::STRIP_PASS,
    &names::NAMER_PASS,
];

/// The analyses that `require<...>` and `invalidate<...>` can name.
#[rustfmt::skip]
static ANALYSES: &[AnalysisEntry] = &[
    AnalysisEntry::of::<Cycles>("cycles"),
    AnalysisEntry::of::<DomTree>("domtree"),
    AnalysisEntry::of::<Loops>("loops"),
    AnalysisEntry::of::<PostDomTree>("postdomtree"),
    AnalysisEntry::of::<Uniformity>("uniformity"),
];
