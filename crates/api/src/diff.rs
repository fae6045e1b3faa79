//! The difference between two printings of a module.

use serde::{Deserialize, Serialize};

/// What changed from one text to another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diff {
    /// The hunks of a unified diff; empty if nothing changed.
    pub text: String,
    /// How many lines were added.
    pub added: u32,
    /// How many lines were removed.
    pub removed: u32,
    /// The words that differ within changed lines: a line of [`text`](Self::text), counted from 0,
    /// then the first and the past-the-end column in UTF-16 code units.
    pub emphasis: Vec<[u32; 3]>,
    /// The lines of [`text`](Self::text) that count as unchanged though their `%N`, `!N` or `#N`
    /// moved. The text has the new numbers; here each is with the line as it was, without a sign.
    pub renumbered: Vec<(u32, String)>,
}
