//! Optimisation remarks, as passes build them.

use std::fmt::Display;

use wavepass_ir::{Function, Origin};

/// Which `-pass-remarks` flag selects a remark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    Passed,
    Missed,
    Analysis,
}

/// A place in the program's source, from its debug info.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLocation {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug)]
pub struct Remark {
    pub kind: RemarkKind,
    pub pass: &'static str,
    /// A fixed identifier, such as `Allocas`.
    pub name: String,
    pub function: Function,
    pub location: Option<SourceLocation>,
    pub origin: Origin,
    /// The message in pieces, each with its key. YAML output shows where LLVM's pieces end.
    pub parts: Vec<(&'static str, String)>,
}

impl Remark {
    pub fn new(
        kind: RemarkKind,
        pass: &'static str,
        name: impl Into<String>,
        function: Function,
    ) -> Self {
        let (name, parts) = (name.into(), Vec::new());
        Self { kind, pass, name, function, location: None, origin: Origin::UNKNOWN, parts }
    }

    /// Places the remark in the input, and in the program's source.
    pub fn at(self, origin: Origin, location: Option<SourceLocation>) -> Self {
        Self { origin, location, ..self }
    }

    /// Appends a piece of plain text.
    pub fn text(self, text: impl Display) -> Self {
        self.value("String", text)
    }

    /// Appends a piece that has a key of its own in YAML.
    pub fn value(mut self, key: &'static str, value: impl Display) -> Self {
        self.parts.push((key, value.to_string()));
        self
    }

    pub fn message(&self) -> String {
        self.parts.iter().map(|(_, text)| text.as_str()).collect()
    }
}
