//! What `simplifycfg` may do, from its parameters and from the command line, which wins.

use wavepass_pipeline::{self as pipeline, Parameters, Switch};
use wavepass_transform::{Flattener, MAX_NEW_PHI_ENTRIES};

pub(super) const DEFAULTS: &str = "bonus-inst-threshold=1;no-forward-switch-cond;no-switch-range-to-icmp;\
    no-switch-to-arithmetic;no-switch-to-lookup;keep-loops;no-hoist-common-insts;\
    no-hoist-loads-stores-with-cond-faulting;no-sink-common-insts;speculate-blocks;\
    simplify-cond-branch;no-speculate-unpredictables";

pub(super) const PARAMETERS: &[&str] = &[
    "bonus-inst-threshold=N",
    "[no-]forward-switch-cond",
    "[no-]hoist-common-insts",
    "[no-]keep-loops",
    "[no-]simplify-cond-branch",
    "[no-]sink-common-insts",
    "[no-]speculate-blocks",
    "[no-]speculate-unpredictables",
    "[no-]switch-range-to-icmp",
    "[no-]hoist-loads-stores-with-cond-faulting",
    "[no-]switch-to-arithmetic",
    "[no-]switch-to-lookup",
];

macro_rules! switches {
    ($($constant:ident = $kind:ident($name:literal, $description:expr);)*) => {
        $(const $constant: Switch = Switch::$kind($name, $description);)*
        pub(super) const SWITCHES: &[&Switch] = &[$(&$constant,)*];
    };
}

const OVERRIDES: &str = "Overrides simplifycfg's parameter of the same name";
const CPU_ONLY: &str = "Has no effect: no GPU has loads and stores that fault on a condition";

switches! {
    BONUS_INSTS = count("bonus-inst-threshold", OVERRIDES);
    FORWARD_SWITCH_VALUE = flag("forward-switch-cond", OVERRIDES);
    HOIST = flag("hoist-common-insts", OVERRIDES);
    KEEP_LOOPS = flag("keep-loops", OVERRIDES);
    SINK = flag("sink-common-insts", OVERRIDES);
    UNPREDICTABLES = flag("speculate-unpredictables", "Has no effect: no GPU predicts branches");
    RANGES_TO_COMPARES = flag("switch-range-to-icmp", OVERRIDES);
    TO_LOOKUP = flag("switch-to-lookup", OVERRIDES);
    SIDE_BUDGET = count("phi-node-folding-threshold", "What a speculated side block may cost (2)");
    IF_BUDGET = count(
        "two-entry-phi-node-folding-threshold",
        "What both sides of an if may cost, for its phis to become selects (4)"
    );
    ONE_EXPENSIVE = flag("speculate-one-expensive-inst", "Speculate a lone instruction at any cost (on)");
    SPECULATION_DEPTH = count("max-speculation-depth", "How deep a speculated expression may be (10)");
    MAY_HOIST = flag("simplifycfg-hoist-common", "Allow hoisting from both sides of a branch (on)");
    MAX_SKIPPED = count("simplifycfg-hoist-common-skip-limit", "How far hoisting looks past a difference (20)");
    MAY_SINK = flag("simplifycfg-sink-common", "Allow sinking into a common successor (on)");
    HOIST_STORES = flag("simplifycfg-hoist-cond-stores", "Speculate a store that overwrites another (on)");
    MERGE_STORES = flag("simplifycfg-merge-cond-stores", "Merge conditional stores to one address (on)");
    MERGE_ALL_STORES = flag(
        "simplifycfg-merge-cond-stores-aggressively",
        "Merge conditional stores even if their blocks must stay"
    );
    MAX_COPIED = count("simplifycfg-max-small-block-size", "The largest block that threading copies (10)");
    MAX_LIVE_BLOCKS = count("max-jump-threading-live-blocks", "How far a threaded block's values may live (24)");
    JOIN_BUDGET = count("simplifycfg-branch-fold-threshold", "What joining two conditions may cost (2)");
    VECTOR_BONUS = count(
        "simplifycfg-branch-fold-common-dest-vector-multiplier",
        "Multiplies bonus-inst-threshold where there are vectors (2)"
    );
    MAX_CASES_PER_RESULT = count("max-switch-cases-per-result", "The most cases for one arm of a select (16)");
    MAX_NEW_ENTRIES = count(
        "max-phi-entries-increase-after-removing-empty-block",
        "How many entries phis may gain when an empty block goes (1000)"
    );
    DEAD_END_DEPTH = count(
        "max-deopt-or-unreachable-succ-check-depth",
        "How many blocks ahead sinking looks for unreachable (8)"
    );
    PRESERVE_DOMINATORS = flag("simplifycfg-require-and-preserve-domtree", "Has no effect on the output");
    MERGE_INVOKES = flag("simplifycfg-merge-compatible-invokes", "Has no effect: invokes are never merged");
    PHI_HASH = flag("phicse-debug-hash", "Has no effect on the output");
    FAULTING = flag("hoist-loads-stores-with-cond-faulting", CPU_ONLY);
    FAULTING_LIMIT = count("hoist-loads-stores-with-cond-faulting-threshold", CPU_ONLY);
    FAULTING_LOADS = flag("simplifycfg-hoist-loads-with-cond-faulting", CPU_ONLY);
    FAULTING_STORES = flag("simplifycfg-hoist-stores-with-cond-faulting", CPU_ONLY);
}

/// The kinds of rewrite that a pipeline turns on and off.
#[derive(Clone, Copy)]
pub(super) struct Options {
    pub bonus_insts: usize,
    pub forward_switch_value: bool,
    pub hoist: bool,
    pub keep_loops: bool,
    pub simplify_branches: bool,
    pub sink: bool,
    pub speculate: bool,
    pub ranges_to_compares: bool,
    pub to_arithmetic: bool,
    pub to_lookup: bool,
}

impl Options {
    pub fn new(parameters: &Parameters) -> Result<Self, String> {
        Ok(Options {
            bonus_insts: parameters.number(BONUS_INSTS.name, 1)?,
            forward_switch_value: parameters.flag(FORWARD_SWITCH_VALUE.name, false),
            hoist: parameters.flag(HOIST.name, false),
            keep_loops: parameters.flag(KEEP_LOOPS.name, true),
            simplify_branches: parameters.flag("simplify-cond-branch", true),
            sink: parameters.flag(SINK.name, false),
            speculate: parameters.flag("speculate-blocks", true),
            ranges_to_compares: parameters.flag(RANGES_TO_COMPARES.name, false),
            to_arithmetic: parameters.flag("switch-to-arithmetic", false),
            to_lookup: parameters.flag(TO_LOOKUP.name, false),
        })
    }

    pub fn overridden_by(self, given: &pipeline::Options) -> Self {
        Options {
            bonus_insts: given.count(&BONUS_INSTS).map_or(self.bonus_insts, |count| count as usize),
            forward_switch_value: given.flag_or(&FORWARD_SWITCH_VALUE, self.forward_switch_value),
            hoist: given.flag_or(&HOIST, self.hoist),
            keep_loops: given.flag_or(&KEEP_LOOPS, self.keep_loops),
            sink: given.flag_or(&SINK, self.sink) && given.flag_or(&MAY_SINK, true),
            ranges_to_compares: given.flag_or(&RANGES_TO_COMPARES, self.ranges_to_compares),
            to_lookup: given.flag_or(&TO_LOOKUP, self.to_lookup),
            ..self
        }
    }
}

/// The limits that only the command line sets. Each is described by its switch.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub side_budget: u32,
    pub if_budget: u32,
    pub one_expensive: bool,
    pub speculation_depth: u32,
    pub may_hoist: bool,
    pub max_skipped: usize,
    pub hoist_stores: bool,
    pub merge_stores: bool,
    pub merge_all_stores: bool,
    pub max_copied: usize,
    pub max_live_blocks: usize,
    pub join_budget: u32,
    pub vector_bonus: usize,
    pub max_cases_per_result: usize,
    pub max_new_entries: usize,
    pub dead_end_depth: usize,
}

impl Limits {
    pub fn new(given: &pipeline::Options) -> Self {
        let count = |switch, default| given.count(switch).unwrap_or(default);
        Limits {
            side_budget: count(&SIDE_BUDGET, 2),
            if_budget: count(&IF_BUDGET, Flattener::BUDGET),
            one_expensive: given.flag_or(&ONE_EXPENSIVE, true),
            speculation_depth: count(&SPECULATION_DEPTH, Flattener::DEPTH),
            may_hoist: given.flag_or(&MAY_HOIST, true),
            max_skipped: count(&MAX_SKIPPED, 20) as usize,
            hoist_stores: given.flag_or(&HOIST_STORES, true),
            merge_stores: given.flag_or(&MERGE_STORES, true),
            merge_all_stores: given.flag(&MERGE_ALL_STORES),
            max_copied: count(&MAX_COPIED, 10) as usize,
            max_live_blocks: count(&MAX_LIVE_BLOCKS, 24) as usize,
            join_budget: count(&JOIN_BUDGET, 2),
            vector_bonus: count(&VECTOR_BONUS, 2) as usize,
            max_cases_per_result: count(&MAX_CASES_PER_RESULT, 16) as usize,
            max_new_entries: count(&MAX_NEW_ENTRIES, MAX_NEW_PHI_ENTRIES) as usize,
            dead_end_depth: count(&DEAD_END_DEPTH, 8) as usize,
        }
    }
}
