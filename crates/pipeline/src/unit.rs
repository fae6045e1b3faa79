//! The pieces of IR that passes run on.

use wavepass_analysis::{Cycle, Loops};
use wavepass_ir::{Function, Module};

/// The kind of unit that a pass runs on, largest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Module,
    Cgscc,
    Function,
    Loop,
}

impl Level {
    pub(crate) const ALL: [Self; 4] = [Self::Module, Self::Cgscc, Self::Function, Self::Loop];

    /// The word that opens a nested pipeline of this level.
    pub fn name(self) -> &'static str {
        match self {
            Self::Module => "module",
            Self::Cgscc => "cgscc",
            Self::Function => "function",
            Self::Loop => "loop",
        }
    }
}

/// What one step of a pipeline runs on.
#[derive(Clone, Copy, Debug)]
pub enum Unit<'a> {
    Module,
    /// A component of the call graph.
    Component(&'a [Function]),
    Function(Function),
    Loop {
        function: Function,
        loops: &'a Loops,
        cycle: Cycle,
    },
}

/// The name of a larger component lists these first members, and its last.
const MEMBERS_NAMED: usize = 9;

impl Unit<'_> {
    /// The functions that the unit is, or is in; `None` for the module.
    pub fn functions(&self) -> Option<&[Function]> {
        match self {
            Self::Module => None,
            Self::Component(functions) => Some(functions),
            Self::Function(function) | Self::Loop { function, .. } => {
                Some(std::slice::from_ref(function))
            }
        }
    }

    /// The function that the unit is or is in, unless it is the module or a component.
    pub fn function(&self) -> Option<Function> {
        match *self {
            Self::Function(function) | Self::Loop { function, .. } => Some(function),
            Self::Module | Self::Component(_) => None,
        }
    }

    /// What LLVM calls it in a banner.
    pub fn name(&self, m: &Module) -> String {
        let name_of = |&function: &Function| String::from_utf8_lossy(m.name(function));
        match self {
            Self::Module => "[module]".to_owned(),
            Self::Function(function) => name_of(function).into(),
            Self::Component(functions) => {
                let mut names: Vec<_> = functions.iter().take(MEMBERS_NAMED).map(name_of).collect();
                if let [_, .., last] = &functions[functions.len().min(MEMBERS_NAMED - 1)..] {
                    names.extend(["...".into(), name_of(last)]);
                }
                format!("({})", names.join(", "))
            }
            Self::Loop { function, loops, cycle } => {
                let header = match m.name(loops.header(*cycle)) {
                    [] => "<unnamed loop>".into(),
                    name => String::from_utf8_lossy(name),
                };
                format!("loop %{header} in function {}", name_of(function))
            }
        }
    }
}
