//! What the engine offers, for an interface to build its menus from.

use serde::{Deserialize, Serialize};

/// The passes, switches and targets of this release.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Catalogue {
    /// The version of wavepass.
    pub version: String,
    /// The version of LLVM whose output it gives.
    pub llvm_version: String,
    /// Every pass, by name.
    pub passes: Vec<PassInfo>,
    /// Every option of `opt`, with those that belong to passes.
    pub switches: Vec<SwitchInfo>,
    /// The usual GPU triples. Any other triple is accepted too.
    pub triples: Vec<TripleInfo>,
    /// Every GPU processor, oldest generation first.
    pub processors: Vec<ProcessorInfo>,
}

/// A pass that `-passes=` can name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct PassInfo {
    /// The name in a pipeline.
    pub name: String,
    /// What it does, in one line.
    pub description: String,
    /// What it runs on.
    pub level: PassLevel,
    /// What it leaves out if it is a subset of LLVM's pass; absent if it is exact.
    pub left_out: Option<String>,
    /// The lowest of [`shares`](Self::shares), as its `equal` and its `total`.
    pub share: Option<(u32, u32)>,
    /// Each comparison with LLVM's pass, lowest first. Empty if it has not been measured alone.
    pub shares: Vec<Share>,
    /// What may stand in `name<...>`.
    pub parameters: Vec<String>,
}

/// How often a pass gave LLVM's result on one set of inputs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Share {
    /// How many came out the same.
    pub equal: u32,
    /// How many there were.
    pub total: u32,
    /// What was counted: `functions`, `files` or `runs`.
    pub unit: String,
    /// What it was measured on, such as `LLVM 21's tests`.
    pub inputs: String,
}

impl Share {
    /// In tenths of a per cent. Rounded down, so that 1000 means every one.
    pub fn per_mille(&self) -> u32 {
        (u64::from(self.equal) * 1000 / u64::from(self.total.max(1))) as u32
    }
}

/// The unit of IR that a pass runs on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PassLevel {
    /// The whole module. After a function pass it needs a place outside `function(...)`.
    Module,
    /// One function at a time.
    #[default]
    Function,
    /// One group of functions that call each other at a time, callees first.
    Cgscc,
    /// One loop at a time, inner loops first.
    Loop,
}

/// A command-line option.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct SwitchInfo {
    /// The name, without the dash.
    pub name: String,
    /// What it does, in one line.
    pub description: String,
    /// A word for its value, such as `regex`; absent for a plain on or off.
    pub value: Option<String>,
    /// The passes that read it; empty for an option of the tool itself.
    pub passes: Vec<String>,
    /// Whether it is wavepass's own, and makes the result depart from LLVM's.
    pub departs_from_llvm: bool,
}

/// A value for `-mtriple`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct TripleInfo {
    /// The triple, such as `amdgcn-amd-amdhsa`.
    pub name: String,
    /// Who uses it.
    pub description: String,
    /// The [`ProcessorInfo::family`] of its processors.
    pub family: String,
}

/// A value for `-mcpu`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ProcessorInfo {
    /// The name, such as `gfx1100`.
    pub name: String,
    /// The architecture: `amdgcn`, `r600`, `nvptx` or `spirv`.
    pub family: String,
    /// A heading to group it under, such as `GFX11`.
    pub generation: String,
    /// The wave sizes that it has, the default first.
    pub wave_sizes: Vec<u32>,
}
