//! What became of a FileCheck directive.

use serde::{Deserialize, Serialize};

use crate::Span;

/// One directive of a check file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Check {
    /// The directive without its colon, such as `CHECK-NEXT`.
    pub name: String,
    /// Its place in the check file; absent for an `--implicit-check-not`.
    pub span: Option<Span>,
    /// It is skipped if an earlier check in its block failed.
    pub status: Status,
    /// Why it failed.
    pub reason: Option<String>,
    /// The part of the checked text that it matched, rightly or not.
    pub matched: Option<Span>,
    /// The part of the checked text in which it was looked for.
    pub searched: Option<Span>,
}

/// The outcome of a check or of a RUN line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// It ran, and held.
    Passed,
    /// It ran, and did not hold.
    Failed,
    /// It did not run.
    #[default]
    Skipped,
}
