//! The passes and analyses that LLVM 22 has, whether or not we do.

const TABLE: &str = include_str!("llvm-names.txt");

/// The unit of IR that a pass runs on, largest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Module,
    Cgscc,
    Function,
    Loop,
}

impl Level {
    pub const ALL: [Self; 4] = [Self::Module, Self::Cgscc, Self::Function, Self::Loop];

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

pub fn passes(level: Level) -> impl Iterator<Item = &'static str> {
    section(level, "passes")
}

pub fn analyses(level: Level) -> impl Iterator<Item = &'static str> {
    section(level, "analyses")
}

fn section(level: Level, kind: &str) -> impl Iterator<Item = &'static str> + use<> {
    let heading = format!("[{} {kind}]", level.name());
    let rest = TABLE.split_once(&heading).map_or("", |(_, rest)| rest);
    rest.split_ascii_whitespace().take_while(|word| !word.starts_with('['))
}
