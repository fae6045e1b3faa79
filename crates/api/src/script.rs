//! The commands that an input holds: lit's RUN lines, and commands pasted with a report.

use serde::{Deserialize, Serialize};

use crate::{Check, Diagnostic, Span, Status, Tool};

/// A command in the input, as a choice of arguments for a [`Request`](crate::Request).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Command {
    /// Its lines in the input.
    pub span: Span,
    /// The command as written, with its continuation lines joined.
    pub text: String,
    /// The tool that stands for its program.
    pub tool: Tool,
    /// The arguments for that tool, without the input and the output file.
    pub args: Vec<String>,
    /// Why it is no choice, such as a program that wavepass lacks.
    pub skipped: Option<String>,
}

/// The result of one RUN line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RunLine {
    /// Its lines in the input.
    pub span: Span,
    /// The command as written, with its continuation lines joined.
    pub text: String,
    /// Whether it passed.
    pub status: Status,
    /// Why it failed or was skipped; for a line that passed, what to bear in mind.
    pub reason: Option<String>,
    /// Whether it was skipped because it failed here, although it may not under LLVM. The test
    /// does not succeed then.
    pub is_in_doubt: bool,
    /// What its programs said.
    pub diagnostics: Vec<Diagnostic>,
    /// The text that its last FileCheck read.
    pub checked: String,
    /// That FileCheck's directives.
    pub checks: Vec<Check>,
}
