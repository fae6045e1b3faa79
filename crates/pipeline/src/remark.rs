//! Optimisation remarks, as passes build them.

use std::fmt::Display;

use wavepass_ir::{Field, Function, Inst, Md, Module, NodeKind, Origin, Value};

use crate::Host;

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

impl SourceLocation {
    /// The place of a `DILocation`, or the start of the body of a `DISubprogram`, if it names a file.
    pub fn of(module: &Module, md: Md) -> Option<Self> {
        let (scope, line) = match module.node_kind(md) {
            Some(NodeKind::Location) => (module.field(md, Field::Scope), Field::Line),
            _ => (Some(md), Field::ScopeLine),
        };
        let name = module.text_field(module.field(scope?, Field::File)?, Field::Filename);
        Some(Self {
            file: String::from_utf8_lossy(name).into_owned(),
            line: module.scalar_field(md, line) as u32,
            column: module.scalar_field(md, Field::Column) as u32,
        })
    }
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
    /// The number that the remark reports, if it is of the form "name = number".
    pub figure: Option<i64>,
    /// Whether it goes only to the YAML file, whatever the flags select.
    pub is_verbose: bool,
    /// How many of the parts make the message, if the others are only for YAML.
    pub shown: Option<usize>,
}

impl Remark {
    pub fn new(
        kind: RemarkKind,
        pass: &'static str,
        name: impl Into<String>,
        function: Function,
    ) -> Self {
        let (name, parts) = (name.into(), Vec::new());
        Self {
            kind,
            pass,
            name,
            function,
            location: None,
            origin: Origin::UNKNOWN,
            parts,
            figure: None,
            is_verbose: false,
            shown: None,
        }
    }

    /// A remark on `inst`, which is in a function.
    pub fn on(m: &Module, inst: Inst, kind: RemarkKind, pass: &'static str, name: &str) -> Self {
        let function = m.function_of(inst).expect("the instruction is in a function");
        let location = m[inst].loc.and_then(|it| SourceLocation::of(m, it));
        Self::new(kind, pass, name, function).at(m[inst].origin, location)
    }

    /// Appends what LLVM's remarks call `value`, which for an instruction is only its kind.
    pub fn operand(self, key: &'static str, m: &Module, value: Value, host: &dyn Host) -> Self {
        let name = |value| String::from_utf8_lossy(m.name(value)).into_owned();
        let text = match value.as_inst() {
            Some(call) if m.called_intrinsic(call).is_some() => {
                format!("call {}", name(m.callee(call)))
            }
            Some(inst) => m[inst].op.keyword().to_owned(),
            None if value.as_const().is_some() => host.printer(m, self.function).operand(value),
            None => name(value),
        };
        self.value(key, text)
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

    /// Ends the message. What follows is only for YAML.
    pub fn aside(self) -> Self {
        Self { shown: Some(self.parts.len()), ..self }
    }

    pub fn message(&self) -> String {
        self.parts
            .iter()
            .take(self.shown.unwrap_or(usize::MAX))
            .map(|(_, text)| text.as_str())
            .collect()
    }
}
