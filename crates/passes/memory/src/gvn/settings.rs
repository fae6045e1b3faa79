//! The parameters and options of `gvn`. A parameter wins over an option.

use wavepass_pipeline::{Options, Parameters, Switch};

pub(super) const PARAMETERS: &[&str] =
    &["[no-]pre", "[no-]load-pre", "[no-]split-backedge-load-pre", "[no-]memdep", "[no-]memoryssa"];

const PRE: Switch = Switch::flag("enable-pre", "Let gvn remove partial redundancies (true)");
const LOAD_PRE: Switch = Switch::flag("enable-load-pre", "Let gvn do so for loads (true)");
const IN_LOOPS: Switch =
    Switch::flag("enable-load-in-loop-pre", "Let gvn do so for loads in loops (true)");
const BACK_EDGES: Switch =
    Switch::flag("enable-split-backedge-in-load-pre", "Let gvn split a back edge for a load");
const DEPENDENCES: Switch =
    Switch::flag("enable-gvn-memdep", "Let gvn search for what a load depends on (true)");
const MEMORY_SSA: Switch =
    Switch::flag("enable-gvn-memoryssa", "Make gvn keep MemorySSA true, which it does not yet use");
const SUMS: Switch =
    Switch::flag("gvn-add-phi-translation", "Let gvn copy a sum to compute an address earlier");
const FINDINGS: Switch =
    Switch::count("gvn-max-num-deps", "How many dependences of a load gvn looks at (100)");
const GUESSES: Switch = Switch::count(
    "gvn-max-block-speculations",
    "How many blocks gvn searches to find a load available (600)",
);
const BEFORE_SELECT: Switch = Switch::count(
    "gvn-max-num-visited-insts",
    "How far above a select gvn looks for loads of its arms (100)",
);
const IN_SIBLING: Switch =
    Switch::count("gvn-max-num-insns", "How far into a sibling block gvn looks for a load (100)");
const SCAN_INSTS: Switch =
    Switch::count("memdep-block-scan-limit", "How far back in a block gvn searches (100)");
const SCAN_BLOCKS: Switch =
    Switch::count("memdep-block-number-limit", "How many blocks back gvn searches (200)");

pub(super) const SWITCHES: &[&Switch] = &[
    &PRE,
    &LOAD_PRE,
    &IN_LOOPS,
    &BACK_EDGES,
    &DEPENDENCES,
    &MEMORY_SSA,
    &SUMS,
    &FINDINGS,
    &GUESSES,
    &BEFORE_SELECT,
    &IN_SIBLING,
    &SCAN_INSTS,
    &SCAN_BLOCKS,
];

#[derive(Clone, Copy)]
pub(super) struct Choices {
    pre: Option<bool>,
    load_pre: Option<bool>,
    splits_back_edges: Option<bool>,
    /// Choosing one way to see memory rules out the other.
    uses_memory_ssa: Option<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub pre: bool,
    pub load_pre: bool,
    pub load_pre_in_loops: bool,
    pub splits_back_edges: bool,
    pub uses_dependences: bool,
    pub uses_memory_ssa: bool,
    pub copies_sums: bool,
    pub max_findings: u32,
    pub max_guesses: u32,
    pub max_before_select: u32,
    pub max_in_sibling: u32,
    pub scan_insts: u32,
    pub scan_blocks: u32,
}

impl Choices {
    pub fn new(parameters: &Parameters) -> Self {
        let given = |name| {
            Some(parameters.flag(name, false)).filter(|&it| it == parameters.flag(name, true))
        };
        Self {
            pre: given("pre"),
            load_pre: given("load-pre"),
            splits_back_edges: given("split-backedge-load-pre"),
            uses_memory_ssa: given("memoryssa").or(given("memdep").map(|it| !it)),
        }
    }

    pub fn settle(self, options: &Options) -> Settings {
        let count = |switch, default| options.count(switch).unwrap_or(default);
        Settings {
            pre: self.pre.unwrap_or(options.flag_or(&PRE, true)),
            load_pre: self.load_pre.unwrap_or(options.flag_or(&LOAD_PRE, true)),
            load_pre_in_loops: options.flag_or(&IN_LOOPS, true),
            splits_back_edges: self.splits_back_edges.unwrap_or(options.flag(&BACK_EDGES)),
            uses_dependences: (self.uses_memory_ssa)
                .map_or(options.flag_or(&DEPENDENCES, true), |it| !it),
            uses_memory_ssa: self.uses_memory_ssa.unwrap_or(options.flag(&MEMORY_SSA)),
            copies_sums: options.flag(&SUMS),
            max_findings: count(&FINDINGS, 100),
            max_guesses: count(&GUESSES, 600),
            max_before_select: count(&BEFORE_SELECT, 100),
            max_in_sibling: count(&IN_SIBLING, 100),
            scan_insts: count(&SCAN_INSTS, 100),
            scan_blocks: count(&SCAN_BLOCKS, 200),
        }
    }
}
