//! How far a reduction has come.

use serde::{Deserialize, Serialize};

/// The state of a reduction. The smallest module so far is the report's output.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reduction {
    /// What it is trying to remove, such as `instructions`.
    pub stage: String,
    /// The number of candidates that this run has made.
    pub candidates: u32,
    /// The argument with which a run on the output carries on; absent once nothing more can go.
    pub resume: Option<String>,
}
