//! The thresholds and prices of inlining, by optimisation level and by option.

use wavepass_pipeline::{FP_CONTRACT, Options, Switch};

macro_rules! numbers {
    ($($constant:ident $name:literal $description:literal)*) => {
        $(const $constant: Switch = Switch::real($name, $description);)*
        pub const SWITCHES: &[&Switch] = &[$(&$constant,)* &FULL, &ANY_TARGET, &ALL_VIABLE];
    };
}

numbers! {
    THRESHOLD "inline-threshold" "Inline a call that costs less than this, at any level"
    DEFAULT "inlinedefault-threshold" "The threshold of inlining, other than at -O3, -Os and -Oz (225)"
    HINTED "inlinehint-threshold" "The threshold for a callee that is marked inlinehint (325)"
    COLD_CALLEE "inlinecold-threshold" "The threshold for a callee that is marked cold (45)"
    COLD_CALL "inline-cold-callsite-threshold" "The threshold for a call that rarely runs (45)"
    HOT_CALL "locally-hot-callsite-threshold" "The threshold for a call in a deep loop (525 at -O3)"
    INSTRUCTION "inline-instr-cost" "What an instruction costs to inline (5)"
    ACCESS "inline-memaccess-cost" "What a load or a store costs on top of that (0)"
    CALL "inline-call-penalty" "What a call costs on top of that (25)"
    STACK "inline-max-stacksize" "Do not inline a function with more bytes of allocas than this"
    RECURSIVE_STACK "recursive-inline-max-stacksize" "The same, into a recursive function (1024)"
    ARRAY_BONUS "amdgpu-inline-arg-alloca-cost" "What passing a private array adds to the threshold (4000)"
    ARRAY_CUTOFF "amdgpu-inline-arg-alloca-cutoff" "The bytes of such arrays beyond which they must split to earn that (256)"
    MOST_BLOCKS "amdgpu-inline-max-bb" "Do not inline if the caller would have more blocks than this (1100)"
}
const FULL: Switch =
    Switch::flag("inline-cost-full", "Go on counting the cost of inlining past the threshold");
const ANY_TARGET: Switch =
    Switch::flag("ignore-tti-inline-compatible", "Inline whatever the target features are");
const ALL_VIABLE: Switch = Switch::flag("inline-all-viable-calls", "Inline whatever the cost is");

#[derive(Clone, Copy)]
pub struct Settings {
    pub threshold: i32,
    pub(super) hinted: i32,
    /// Whether `optsize` and `minsize` on the caller lower the threshold.
    pub(super) heeds_size: bool,
    /// LLVM heeds `cold` on a callee only in a pipeline that has looked for a profile.
    pub(super) knows_cold_callees: bool,
    pub(super) cold_callee: Option<i32>,
    pub(super) cold_call: i32,
    pub(super) hot_call: Option<i32>,
    pub(super) instruction: i32,
    pub(super) access: i32,
    pub(super) call: i32,
    pub(super) stack: Option<u64>,
    pub(super) recursive_stack: u64,
    pub(super) array_bonus: i32,
    pub(super) array_cutoff: u64,
    pub(super) most_blocks: usize,
    pub(super) ignores_target: bool,
    pub(super) ignores_cost: bool,
    pub(super) always_fuses: bool,
    pub(super) has_indexed_branch: bool,
    /// Whether counting goes on once the cost has passed the threshold.
    pub counts_all: bool,
}

pub(super) const FOR_SIZE: i32 = 50;
pub(super) const FOR_LEAST_SIZE: i32 = 5;

impl Settings {
    /// `level` is such as `O3`, or empty outside a default pipeline.
    pub fn new(options: &Options, level: &str) -> Self {
        let given = |switch| options.real(switch).map(|it| it as i32);
        let or = |switch, usual| given(switch).unwrap_or(usual);
        let by_level = match level {
            "O3" => 250,
            "Os" => FOR_SIZE,
            "Oz" => FOR_LEAST_SIZE,
            _ => or(&DEFAULT, 225),
        };
        let heeds_size = given(&THRESHOLD).is_none();
        Self {
            threshold: or(&THRESHOLD, by_level),
            hinted: or(&HINTED, 325),
            heeds_size,
            knows_cold_callees: !level.is_empty(),
            cold_callee: given(&COLD_CALLEE).or(heeds_size.then_some(45)),
            cold_call: or(&COLD_CALL, 45),
            hot_call: given(&HOT_CALL).or((level == "O3").then_some(525)),
            instruction: or(&INSTRUCTION, 5),
            access: or(&ACCESS, 0),
            call: or(&CALL, 25),
            stack: options.real(&STACK).map(|it| it as u64),
            recursive_stack: or(&RECURSIVE_STACK, 1024) as u64,
            array_bonus: or(&ARRAY_BONUS, 4000),
            array_cutoff: or(&ARRAY_CUTOFF, 256) as u64,
            most_blocks: or(&MOST_BLOCKS, 1100) as usize,
            ignores_target: options.flag(&ANY_TARGET),
            ignores_cost: options.flag(&ALL_VIABLE),
            always_fuses: options.text(&FP_CONTRACT) == Some("fast"),
            has_indexed_branch: options.ptx().has_indexed_branch(),
            counts_all: options.flag(&FULL),
        }
    }
}
