//! Everything that a run produces.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    Check, Command, Diagnostic, Diff, Dump, Reduction, RunLine, Severity, Span, Split, Verdict,
};

/// The result of a [`Request`](crate::Request).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// The tool's main output: the module after the passes, or the text of `--help`. It is empty
    /// after an error and under `-disable-output`.
    pub output: String,
    /// Further files that the arguments ask for, such as the parts of a split module.
    pub files: Vec<OutputFile>,
    /// Errors, warnings and notes, in the order in which they arose.
    pub diagnostics: Vec<Diagnostic>,
    /// What the passes had to say about the code.
    pub remarks: Vec<Remark>,
    /// What LLVM would write to standard error: printed analyses and IR dumps.
    pub printouts: Vec<Printout>,
    /// The arguments as they were understood; absent if they could not be read.
    pub settings: Option<Settings>,
    /// The target that the input itself names; absent if it could not be read.
    pub input_target: Option<InputTarget>,
    /// The input as it prints with no pass run, if [`Extras::baseline`](crate::Extras::baseline)
    /// asks for it.
    pub baseline: Option<String>,
    /// The text that was parsed, with spaces in place of what surrounded the IR, if
    /// [`Extras::bare_input`](crate::Extras::bare_input) asks for it. LLVM can read this. If
    /// the input is bitcode, or `-wavepass-retarget` dropped attributes, it is the module, printed.
    pub bare_input: Option<String>,
    /// What the passes changed, if [`Extras::diff`](crate::Extras::diff) asks for it.
    pub diff: Option<Diff>,
    /// The dumps to choose from, if the input is a log that holds several.
    pub dumps: Vec<Dump>,
    /// The passes of a default pipeline that wavepass lacks, and that could have applied.
    pub left_out: Vec<String>,
    /// The RUN lines and pasted commands in the input, if
    /// [`Extras::commands`](crate::Extras::commands) asks for them.
    pub commands: Vec<Command>,
    /// What became of each directive, for [`Tool::FileCheck`](crate::Tool::FileCheck).
    pub checks: Vec<Check>,
    /// What became of each RUN line, for [`Tool::Lit`](crate::Tool::Lit).
    pub runs: Vec<RunLine>,
    /// How far [`Tool::Reduce`](crate::Tool::Reduce) has come.
    pub reduction: Option<Reduction>,
    /// How [`Tool::Split`](crate::Tool::Split) divided the module, and why.
    pub split: Option<Split>,
    /// What [`Tool::Check`](crate::Tool::Check) found for each function.
    pub verdicts: Vec<Verdict>,
    /// The path and the bytes of each file of bitcode. Only the command line gets any.
    #[doc(hidden)]
    #[serde(skip)]
    pub bitcode: Vec<(String, Vec<u8>)>,
    /// The answer to a question from one of the page's views.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finding: Option<crate::views::Finding>,
}

impl Report {
    /// Whether the run ended without an error, so that a command would exit with status 0.
    pub fn succeeded(&self) -> bool {
        self.diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error)
    }
}

/// A file for the caller to write or offer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct OutputFile {
    /// The path, as the arguments give it.
    pub name: String,
    /// The contents.
    pub text: String,
}

impl OutputFile {
    /// A file with this path and these contents.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

/// Text that a pass printed, or a dump of the IR between passes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Printout {
    /// The pass that printed it, or that the dump is about.
    pub pass: String,
    /// The text, in LLVM's format, with its last line ended.
    pub text: String,
}

impl Printout {
    /// Text printed by or about `pass`.
    pub fn new(pass: impl Into<String>, text: impl Into<String>) -> Self {
        Self { pass: pass.into(), text: text.into() }
    }
}

/// An optimisation remark. It displays as the line that LLVM prints.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Remark {
    /// Which of the `-pass-remarks` flags selects it.
    pub kind: RemarkKind,
    /// The pass that made it.
    pub pass: String,
    /// A fixed identifier, such as `FlatAddrspaceAccesses`.
    pub name: String,
    /// The function that it is about, without the `@`.
    pub function: String,
    /// The place that the debug info gives, as `file:line:column`.
    pub debug_location: Option<String>,
    /// The text.
    pub message: String,
    /// The value of the property that `name` names, for a remark that reports one. Those of
    /// `kernel-info` make a table of figures by function. It is absent beyond 53 bits.
    pub figure: Option<i64>,
    /// The part of the input that it is about.
    pub span: Option<Span>,
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.debug_location.as_deref().unwrap_or("<unknown>:0:0");
        write!(f, "remark: {place}: {}", self.message)
    }
}

/// LLVM's three kinds of remark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RemarkKind {
    /// Selected by `-pass-remarks`.
    #[default]
    Passed,
    /// Selected by `-pass-remarks-missed`.
    Missed,
    /// Selected by `-pass-remarks-analysis`.
    Analysis,
}

/// What the arguments of a request mean, whichever way they were spelt.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Settings {
    /// The input file that the arguments name; absent for standard input.
    pub input_file: Option<String>,
    /// The files that the run needs in [`Request::files`](crate::Request::files).
    pub other_files: Vec<String>,
    /// The value of `-o`; absent for standard output.
    pub output_file: Option<String>,
    /// Whether the run reads a module. `--help` and its like do not.
    pub reads_input: bool,
    /// The pipeline, in the syntax of `-passes=`, even if the passes were given as flags.
    pub passes: String,
    /// The value of `-mtriple`.
    pub triple: Option<String>,
    /// The value of `-mcpu`.
    pub processor: Option<String>,
    /// The entries of `-mattr`, such as `+wavefrontsize32`.
    pub features: Vec<String>,
    /// Every other option, as `-name` or `-name=value`, in the order given.
    pub switches: Vec<String>,
    /// Those of them that make the result depart from LLVM's, and that `command` leaves out.
    pub departures: Vec<String>,
    /// For the page alone: the words that were set aside so that the others could be read.
    #[doc(hidden)]
    pub refused: Vec<String>,
    /// The shell command that runs the same thing with LLVM. It leaves out the `-wavepass-*`
    /// switches, which LLVM does not have.
    pub command: String,
}

/// The target that a module names before any argument applies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct InputTarget {
    /// The module's triple, or that of `-mtriple`; empty if there is none.
    pub triple: String,
    /// The distinct values of `"target-cpu"` on its functions. Each one beats `-mcpu`.
    pub processors: Vec<String>,
    /// The distinct values of `"target-features"` on its functions. `-mattr` is appended to each.
    pub features: Vec<String>,
}
