//! The passes and analyses that LLVM 22 has, whether or not we do.

use crate::Level;

const TABLE: &str = include_str!("llvm-names.txt");

pub(super) fn passes(level: Level) -> impl Iterator<Item = &'static str> {
    section(level, "passes")
}

pub(super) fn analyses(level: Level) -> impl Iterator<Item = &'static str> {
    section(level, "analyses")
}

fn section(level: Level, kind: &str) -> impl Iterator<Item = &'static str> + use<> {
    let heading = format!("[{} {kind}]", level.name());
    let rest = TABLE.split_once(&heading).map_or("", |(_, rest)| rest);
    rest.split_ascii_whitespace().take_while(|word| !word.starts_with('['))
}
