//! What the engine's Web Worker tells the page. Not a stable interface: the two ship together.

use serde::{Deserialize, Serialize};

use crate::{Catalogue, Report, Settings};

/// A message from the worker. Each request gets `Settings`, then `Report` or `Panic`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reply {
    /// Sent once, when the worker starts.
    Catalogue(Catalogue),
    /// Sent ahead of the report, so that the controls follow the arguments during a long run.
    Settings(Option<Box<Settings>>),
    /// The result.
    Report(Box<Report>),
    /// The engine met a bug of its own. The worker is of no more use.
    Panic(String),
}
