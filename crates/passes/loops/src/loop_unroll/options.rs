//! What the pipeline and the command line ask of unrolling.

use wavepass_pipeline::{Parameters, Switch};

use crate::shared::EXPANSION_BUDGET;

/// The parameters of the pass. `None` leaves the choice to the target.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub is_aggressive: bool,
    pub needs_pragma: bool,
    pub is_only_full: bool,
    pub partial: Option<bool>,
    pub peeling: Option<bool>,
    pub runtime: Option<bool>,
    pub upper_bound: Option<bool>,
    pub profile_peeling: Option<bool>,
    pub most_full: Option<u32>,
}

impl Request {
    pub fn of(parameters: &Parameters) -> Result<Self, String> {
        let given = |name| {
            Some(parameters.flag(name, true)).filter(|&it| it == parameters.flag(name, false))
        };
        let has_most = parameters.values("full-unroll-max").next().is_some();
        Ok(Self {
            is_aggressive: parameters.has("O3"),
            needs_pragma: parameters.has("only-forced"),
            is_only_full: false,
            partial: given("partial"),
            peeling: given("peeling"),
            runtime: given("runtime"),
            upper_bound: given("upperbound"),
            profile_peeling: given("profile-peeling"),
            most_full: Some(parameters.number("full-unroll-max", 0)?).filter(|_| has_most),
        })
    }

    pub fn only_in_full(self) -> Self {
        let [partial, runtime, upper_bound, profile_peeling] = [Some(false); 4];
        Self {
            is_only_full: true,
            peeling: Some(true),
            partial,
            runtime,
            upper_bound,
            profile_peeling,
            ..self
        }
    }
}

macro_rules! switches {
    ($($constant:ident = $kind:ident($name:literal, $description:literal);)*) => {
        $(pub(super) const $constant: Switch = Switch::$kind($name, $description);)*
        pub(super) const SWITCHES: &[&Switch] = &[$(&$constant,)* &EXPANSION_BUDGET];
    };
}

switches! {
    THRESHOLD = count("unroll-threshold", "The size below which a loop is unrolled fully");
    DEFAULT_THRESHOLD = count("unroll-threshold-default", "That size below -O3, unless the target has its own (150)");
    AGGRESSIVE_THRESHOLD = count("unroll-threshold-aggressive", "That size at -O3, unless the target has its own (300)");
    SIZE_THRESHOLD = count("unroll-optsize-threshold", "That size in an optsize function (0)");
    PRAGMA_THRESHOLD = count("pragma-unroll-threshold", "That size for a loop with a pragma (16384)");
    PARTIAL_THRESHOLD = count("unroll-partial-threshold", "The size up to which a loop is unrolled in part");
    MOST_BOOST = count("unroll-max-percent-threshold-boost", "How far what folds away may raise the threshold, in percent (400)");
    MOST_SIMULATED = count("unroll-max-iteration-count-to-analyze", "The most trips to follow to see what folds away (10)");
    COUNT = count("unroll-count", "Unroll every loop this many times");
    MOST_COUNT = count("unroll-max-count", "The most copies when unrolling in part");
    MOST_FULL = count("unroll-full-max-count", "The most copies when unrolling fully");
    MOST_BY_PRAGMA = count("pragma-unroll-full-max-iterations", "The most copies that a pragma for full unrolling gets (1000000)");
    MOST_BY_BOUND = count("unroll-max-upperbound", "The most copies when only a bound on the trips is known (8)");
    FEWEST_PROFILED = count("flat-loop-tripcount-threshold", "The fewest trips in a profile that are worth a remainder loop (5)");
    PARTIAL = flag("unroll-allow-partial", "Unroll in part where a whole loop is too large");
    REMAINDER = flag("unroll-allow-remainder", "Unroll by a count that does not divide the trips");
    RUNTIME = flag("unroll-runtime", "Unroll loops whose trips are known only at run time");
    EPILOGUE = flag("unroll-runtime-epilog", "Put the remainder loop after the unrolled one");
    SEVERAL_EXITS = flag("unroll-runtime-multi-exit", "Make a remainder loop also for a loop with several exits");
    RARE_EXIT = flag("unroll-runtime-other-exit-predictable", "Take a loop's second exit to be rare");
    UNROLL_REMAINDER = flag("unroll-remainder", "Unroll the remainder loop too");
    REVISIT_CHILDREN = flag("unroll-revisit-child-loops", "Run the passes again on the loops in one that was unrolled");
    PEEL_COUNT = count("unroll-peel-count", "Peel this many trips off every loop");
    FORCED_PEEL_COUNT = count("unroll-force-peel-count", "Peel this many trips off each loop that is not unrolled fully");
    MOST_PEELED = count("unroll-peel-max-count", "The most trips to peel off a loop (7)");
    PEELING = flag("unroll-allow-peeling", "Peel loops (true)");
    NEST_PEELING = flag("unroll-allow-loop-nests-peeling", "Peel loops that hold others");
    PLAIN_PEELING = flag("disable-advanced-peeling", "Peel only loops whose side exits end the program");
    PRIVATE_THRESHOLD = count("amdgpu-unroll-threshold-private", "The threshold for a loop that indexes a private array (2700)");
    LOCAL_THRESHOLD = count("amdgpu-unroll-threshold-local", "The threshold for a loop that indexes LDS (1000)");
    BRANCH_BONUS = count("amdgpu-unroll-threshold-if", "What each branch on a phi of the loop adds to the threshold (200)");
    RUNTIME_FOR_LOCAL = flag("amdgpu-unroll-runtime-local", "Make a remainder loop for a loop that indexes LDS (true)");
    SMALL_BLOCK = count("amdgpu-unroll-max-block-to-analyze", "The size of block below which 32 trips are followed (32)");
}
