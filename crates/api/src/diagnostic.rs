//! Errors, warnings and notes, and where in the input they point.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A message about the input or the arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// What it is about.
    pub topic: Topic,
    /// What is wrong, in one line.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
    /// The part of the input that it is about.
    pub span: Option<Span>,
}

impl Diagnostic {
    /// Something that ends the run.
    pub fn error(topic: Topic, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, topic, message.into())
    }

    /// Something suspect that does not end the run.
    pub fn warning(topic: Topic, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, topic, message.into())
    }

    /// Something that the user should know about the result.
    pub fn note(topic: Topic, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, topic, message.into())
    }

    fn new(severity: Severity, topic: Topic, message: String) -> Self {
        Self { severity, topic, message, hint: None, span: None }
    }

    /// Adds advice on what to do.
    #[must_use]
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Points at a part of the input.
    #[must_use]
    pub fn with_span(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }
}

/// How serious a diagnostic is. It displays as the word in `file:1:2: error:`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Severity {
    /// The run failed.
    #[default]
    Error,
    /// The run went on, perhaps not as the user meant.
    Warning,
    /// A fact about the result.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

/// What a diagnostic is about, so that an interface can show it beside the right control.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Topic {
    /// A flag or its value.
    Arguments,
    /// The pipeline: its syntax, or a pass that is unknown or missing.
    Pipeline,
    /// The triple, the processor or the features.
    Target,
    /// A `"target-cpu"` attribute in the input beats `-mcpu`; `-wavepass-retarget` drops it.
    TargetOverridden,
    /// The input as a whole: its size, its kind, or text around the IR that was set aside.
    Input,
    /// Functions are marked `optnone`, so most passes skip them.
    Optnone,
    /// The text is not IR.
    Syntax,
    /// The IR breaks a rule of the verifier.
    Verifier,
    /// A pass met something that it warns of or cannot handle.
    Pass,
    /// `opt` would have crashed on this input, so the result is wavepass's alone.
    LlvmAborts,
    /// A pass that ran is a subset of LLVM's, which may do more.
    Subset,
    /// A `-wavepass-*` switch makes the result depart from LLVM's.
    Departure,
    /// The form of the output, such as text where `opt` writes bitcode.
    Output,
    /// A default pipeline ran without some of LLVM's passes.
    Partial,
    /// A check, a RUN line or the condition of a reduction does not hold, or a result has changed.
    Check,
    /// The defaults that a run of a kernel was given.
    Launch,
    /// A kernel met undefined behaviour, or a trap.
    Undefined,
    /// A kernel met a limit or something that is not modelled, or a check cannot tell.
    Undecided,
    /// Anything else, and any topic from a later release.
    #[default]
    #[serde(other)]
    Other,
}

/// A range of the input as it was pasted, after any decoding from UTF-16.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Span {
    /// The first character.
    pub start: Position,
    /// Just past the last character.
    pub end: Position,
    /// The line that [`start`](Self::start) is on, if it is short enough to quote in a message.
    pub line_text: Option<String>,
}

/// A place between two characters of the input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Position {
    /// The line, from 1.
    pub line: u32,
    /// The column as LLVM counts it: in bytes, from 1.
    pub column: u32,
    /// The column as JavaScript counts it: in UTF-16 code units, from 0.
    pub utf16_column: u32,
}
