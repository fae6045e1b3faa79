//! What the page's views ask, and what the engine finds. Not a stable interface: the two ship
//! together. Names are as the IR prints them, with their sigil.

mod timeline;

use serde::{Deserialize, Serialize};

pub use self::timeline::{Group, Outcome, Sighting, Step, Timeline};
use crate::{Diagnostic, Diff, Position, Remark, Site};

/// Asked in place of the tool's output. A step is one pass on one unit, counted from 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Question {
    Timeline,
    Step(u32),
    /// Where this text comes into a function, or leaves one.
    Sightings(String),
    /// With the remarks on this function.
    Kernels(Option<String>),
    /// The arguments of the second run, and the one function to compare.
    Compare(Vec<String>, Option<String>),
    /// How the output differs from the file [`OTHER_MODULE`], or one function of each.
    CompareModules(Option<String>),
    /// A function, or else the first kernel, around a step, or else around the whole pipeline.
    Flow(Option<String>, Option<u32>),
    Calls,
    Lanes(LanesQuestion),
}

pub const OTHER_MODULE: &str = "other.ll";

/// The answer to each [`Question`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Finding {
    Timeline(Timeline),
    Sightings(Vec<Sighting>),
    /// What the step changed, the IR after it, and its remarks, which name instcombine's rules.
    Step(Diff, String, Vec<Remark>),
    Kernels(Vec<Kernel>),
    /// Where two runs first part, and how their outputs differ.
    Compare(Option<Parting>, Diff),
    Flow(Flows),
    Calls(Vec<Caller>),
    Lanes(Box<Lanes>),
}

/// What `kernel-info` says of a function. Each pair is for the input and then for the output.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kernel {
    pub name: String,
    pub is_kernel: bool,
    pub position: Option<Position>,
    /// With what settled it: `flag`, `attribute` or `processor default`.
    pub wave_size: Option<(u32, String)>,
    /// In the order of [`FIGURES`]. Empty where the function is not defined.
    pub figures: [Vec<Option<i64>>; 2],
    pub remarks: [Vec<Remark>; 2],
    pub lds: [Footprint; 2],
    pub private: [Footprint; 2],
}

/// What takes up a kernel's LDS, or its private memory. The total is one of its figures.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Footprint {
    /// Why it may take more.
    pub open_end: Option<String>,
    /// From address zero on, without gaps. Only for the function that was asked about.
    pub pieces: Vec<Piece>,
}

/// A variable in LDS, a function's stack frame, or padding, which has no name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    pub name: String,
    pub position: Option<Position>,
    pub bytes: u64,
    pub note: String,
    /// Whether the kernel has no use for these bytes.
    pub is_wasted: bool,
}

pub const LDS_BYTES: &str = "LdsBytes";
pub const PRIVATE_BYTES: &str = "PrivateBytes";

/// The figures that a [`Kernel`] holds. All but the first two are those of `kernel-info`.
pub const FIGURES: [&str; 21] = [
    LDS_BYTES,
    PRIVATE_BYTES,
    "Allocas",
    "AllocasStaticSizeSum",
    "AllocasDyn",
    "DirectCalls",
    "IndirectCalls",
    "FlatAddrspaceAccesses",
    "amdgpu-flat-work-group-size[0]",
    "amdgpu-flat-work-group-size[1]",
    "amdgpu-waves-per-eu[0]",
    "amdgpu-waves-per-eu[1]",
    "amdgpu-max-num-workgroups[0]",
    "amdgpu-max-num-workgroups[1]",
    "amdgpu-max-num-workgroups[2]",
    "maxntidx",
    "maxntidy",
    "maxntidz",
    "maxclusterrank",
    "omp_target_num_teams",
    "omp_target_thread_limit",
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parting {
    pub function: String,
    /// The pass at that point of each run; absent if the run has none there.
    pub passes: [Option<String>; 2],
    pub diff: Diff,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flows {
    /// Every function that the input defines.
    pub functions: Vec<String>,
    pub function: String,
    /// The steps that changed it, and the one asked for, each with its pass.
    pub steps: Vec<(u32, String)>,
    /// The rules that instcombine applied to it, each with the line of the input that it met.
    pub rules: Vec<(u32, String)>,
    /// Before and after. A deleted function has no blocks.
    pub sides: [Flow; 2],
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flow {
    /// The arguments, then the label and the instructions of each block.
    pub lines: Vec<Line>,
    pub blocks: Vec<FlowBlock>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FlowBlock {
    /// The line of its label, and the one past its terminator.
    pub lines: (u32, u32),
    /// Positions in [`Flow::blocks`].
    pub successors: Vec<u32>,
    /// What leads to each, if there is a choice: `T` and `F`, or the cases of a switch.
    pub conditions: Vec<String>,
    pub loop_depth: u32,
    pub is_loop_header: bool,
    /// How often the loop that it heads runs, in a few words.
    pub trips: Option<String>,
    pub is_on_both_sides: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub text: String,
    /// The part of the input that it came from.
    pub position: Option<Position>,
    pub divergent: Option<Reason>,
    pub flat: Option<Reason>,
    /// For an access through a flat pointer, whose own reason is the next link.
    pub flat_access: Option<Reason>,
    /// The line that shows the same value on the other side of the step.
    pub twin: Option<u32>,
    pub made_by: Option<String>,
    pub removed_by: Option<String>,
    /// What passes say of their decisions on it.
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub pass: String,
    pub question: String,
    /// Each goes on from the line that is its `next`, if it has one.
    pub points: Vec<Reason>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason {
    pub text: String,
    /// The line whose reason of the same kind is the next link in the chain.
    pub next: Option<u32>,
}

/// A node of the call graphs of the input and the output, laid over each other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caller {
    pub name: String,
    pub is_kernel: bool,
    pub is_defined: bool,
    pub position: Option<Position>,
    /// Whether it is in the input, and in the output.
    pub is_in: [bool; 2],
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// Absent for an indirect call that lists no callees.
    pub callee: Option<u32>,
    /// Whether it comes from `!callees`.
    pub is_listed: bool,
    pub is_in: [bool; 2],
}

/// How many rows of a wave are sent at a time.
pub const PAGE_OF_ROWS: u32 = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LanesQuestion {
    /// The options of `run`.
    pub launch: Vec<String>,
    pub stage: Stage,
    /// By default, where the run stops, or else where it starts.
    pub focus: Option<Focus>,
}

/// How much of the pipeline has run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    Input,
    AfterStep(u32),
    Output,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Focus {
    pub group: u32,
    pub wave: u32,
    /// Counts pages of [`PAGE_OF_ROWS`].
    pub page: u32,
}

/// A run of one function, and a part of what one wave did in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lanes {
    pub functions: Vec<String>,
    pub function: String,
    /// The pass of [`Stage::AfterStep`], if there is such a step.
    pub pass: Option<String>,
    pub grid: String,
    pub block: String,
    /// The name of each parameter, and the argument that it got.
    pub arguments: Vec<(String, String)>,
    pub wave_size: u32,
    pub is_wave_size_open: bool,
    pub groups: u32,
    pub waves: u32,
    pub focus: Focus,
    /// How many lanes and rows the wave has.
    pub width: u32,
    pub length: u32,
    pub rows: Vec<LaneRow>,
    /// The name and the first values of each buffer, when the run ended or stopped.
    pub buffers: Vec<(String, String)>,
    pub printed: String,
    /// Why it did not start or end.
    pub problems: Vec<Diagnostic>,
    pub stop: Option<Site>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaneRow {
    pub text: String,
    /// The label of its block, if it is the first there.
    pub label: Option<String>,
    pub position: Option<Position>,
    /// How many calls deep it is.
    pub depth: u32,
    /// The bits of the active lanes, the low half first. JavaScript has no number that holds both.
    pub mask: [u32; 2],
    /// A line for each active lane, or none.
    pub values: String,
}
