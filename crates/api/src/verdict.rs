//! Whether a function still does what it did.

use serde::{Deserialize, Serialize};

use crate::Span;

/// What [`Tool::Check`](crate::Tool::Check) found for one function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Verdict {
    /// As the IR prints it, with its `@`.
    pub function: String,
    /// The answer.
    pub agreement: Agreement,
    /// The answer and its grounds, in one line.
    pub message: String,
    /// On how many inputs both sides ran to their end.
    pub inputs: u32,
    /// The arguments of [`Tool::Run`](crate::Tool::Run) for an input on which the two differ.
    pub launch: Vec<String>,
    /// The first pass after which they differ on it.
    pub pass: Option<String>,
    /// The place of that pass among all the steps of the pipeline, from 0.
    pub step: Option<u32>,
    /// The lane at fault.
    pub site: Option<Site>,
    /// Options of a check that finds this difference again, and gives up early if it is gone.
    #[doc(hidden)]
    pub quick_check: Vec<String>,
}

/// How the second side of a check stands to the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Agreement {
    /// It did nothing that the first may not do, on any input that was tried.
    Same,
    /// It is wrong.
    Differs,
    /// The check cannot tell.
    #[default]
    Unsure,
}

/// One lane at one moment of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Site {
    /// Whether the run is of the second side.
    pub is_after: bool,
    /// The part of that side's file that the instruction came from.
    pub span: Option<Span>,
    /// The group, counted through the grid along x first.
    pub group: u32,
    /// The wave within the group.
    pub wave: u32,
    /// The lane within the wave.
    pub lane: u32,
    /// How many instructions the wave had run before.
    pub row: u32,
}
