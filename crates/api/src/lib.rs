//! What wavepass is asked and what it answers, as plain data.
//!
//! The page, the command line and the npm package all send a [`Request`] and show a [`Report`].
//! Later releases may add fields and variants, so every type is `#[non_exhaustive]`, and a field
//! that is missing from serialised data takes its default.

mod catalogue;
mod check;
mod diagnostic;
mod diff;
mod dump;
mod reduction;
mod report;
mod request;
mod script;
mod shell;
mod split;
mod verdict;
#[doc(hidden)]
pub mod views;
#[doc(hidden)]
pub mod worker;

pub use catalogue::{Catalogue, PassInfo, PassLevel, ProcessorInfo, Share, SwitchInfo, TripleInfo};
pub use check::{Check, Status};
pub use diagnostic::{Diagnostic, Position, Severity, Span, Topic};
pub use diff::Diff;
pub use dump::Dump;
pub use reduction::Reduction;
pub use report::{InputTarget, OutputFile, Printout, Remark, RemarkKind, Report, Settings};
pub use request::{BROWSER_INPUT_LIMIT, Extras, InputFile, Request, Tool};
pub use script::{Command, RunLine};
pub use shell::shell_line;
pub use split::{Cluster, Member, Part, Placement, Split, SplitFunction};
pub use verdict::{Agreement, Site, Verdict};
