//! The IR dumps in a pasted log.

use serde::{Deserialize, Serialize};

use crate::Span;

/// One of the dumps in a log such as `-print-after-all` writes. `-wavepass-dump=N` reads the Nth.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Dump {
    /// What its banner says, such as `After SROAPass on lanes`.
    pub title: String,
    /// Where its banner is.
    pub span: Span,
    /// Whether it is the one that was read.
    pub chosen: bool,
}
