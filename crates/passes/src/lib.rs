//! The passes, their registry, and the manager that runs a pipeline of them.
//!
//! A pass is one module with a `PASS` constant, and one line in [`PASSES`].
//!
//! Internal to wavepass: the interface may change in any release.

mod adce;
mod dce;
mod early_cse;
mod framework;
mod instcombine;
mod instsimplify;
mod kernel_info;
mod mem2reg;
mod sccp;
mod simplifycfg;
mod sroa;
mod print_costs;
pub mod split;
mod verify;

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
    &kernel_info::PASS,
    &instcombine::PASS,
    &instsimplify::PASS,
    &early_cse::PASS,
    &sccp::PASS,
    &print_costs::PASS,
];

/// The analyses that `require<...>` and `invalidate<...>` can name.
#[rustfmt::skip]
static ANALYSES: &[AnalysisEntry] = &[
    AnalysisEntry::of::<DomTree>("domtree"),
    AnalysisEntry::of::<PostDomTree>("postdomtree"),
];
