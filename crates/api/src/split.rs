//! How a module was divided into parts, and why.

use serde::{Deserialize, Serialize};

use crate::Span;

/// The result of [`Tool::Split`](crate::Tool::Split). Functions, clusters and parts refer to each
/// other by their positions in these lists.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Split {
    /// The code size of the whole module, in the target's units of about one instruction.
    pub cost: u64,
    /// The call graph, with one node for each definition.
    pub functions: Vec<SplitFunction>,
    /// What had to stay together, in the order in which it was placed.
    pub clusters: Vec<Cluster>,
    /// The parts that are not empty.
    pub parts: Vec<Part>,
}

/// A node of the call graph.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct SplitFunction {
    /// The name, without the `@`.
    pub name: String,
    /// Its own code size, without that of its callees.
    pub cost: u64,
    /// Whether it is a kernel or a shader.
    pub entry_point: bool,
    /// Whether several parts may each have a copy.
    pub copyable: bool,
    /// The functions that it calls by name.
    pub calls: Vec<u32>,
    /// The further functions that the `!callees` of its indirect calls list.
    pub listed_callees: Vec<u32>,
    /// Whether it may call every function that is [`indirectly_callable`](Self::indirectly_callable).
    pub calls_unknown: bool,
    /// Whether a call with an unknown target may reach it.
    pub indirectly_callable: bool,
    /// Where the input defines it.
    pub span: Option<Span>,
}

/// Roots of the call graph that go into one part, with all that they reach.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Cluster {
    /// Entry points, or functions that nothing calls. There are several if they reach the same
    /// function and it cannot be copied.
    pub roots: Vec<u32>,
    /// The cost of the roots and of all that they reach.
    pub cost: u64,
    /// The part that it went into.
    pub part: u32,
    /// Why it went there.
    pub placement: Placement,
    /// How much of its cost that part held already.
    pub shared_cost: u64,
}

/// Why a cluster went into its part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Placement {
    /// The part was the smallest at the time.
    #[default]
    Cheapest,
    /// The part had the most code in common with it.
    MostShared,
}

/// One of the modules that come out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Part {
    /// The name of its entry in [`Report::files`](crate::Report::files).
    pub file: String,
    /// The `N` of LLVM's `PN`, which counts empty parts too.
    pub partition: u32,
    /// The cost of the functions that it defines.
    pub cost: u64,
    /// The functions that it defines. Each comes after its [`caller`](Member::caller).
    pub members: Vec<Member>,
}

/// A function that a part defines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Member {
    /// The function.
    pub function: u32,
    /// The function before it on a shortest call path from a root of the part; absent for a root.
    pub caller: Option<u32>,
}
