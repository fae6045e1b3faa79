//! The passes and analyses that LLVM 22 has, whether or not we do.

use std::sync::LazyLock;

use crate::Level;

const TABLE: &str = include_str!("llvm-names.txt");

pub(super) fn passes(level: Level) -> impl Iterator<Item = &'static str> {
    section(level, "passes")
}

pub(super) fn analyses(level: Level) -> impl Iterator<Item = &'static str> {
    section(level, "analyses")
}

fn section(level: Level, kind: &str) -> impl Iterator<Item = &'static str> + use<> {
    static SECTIONS: LazyLock<Vec<(&str, Vec<&str>)>> = LazyLock::new(|| {
        let sections = TABLE.split('[').filter_map(|section| section.split_once(']'));
        sections
            .map(|(heading, names)| (heading, names.split_ascii_whitespace().collect()))
            .collect()
    });
    let is_wanted = |heading: &str| heading.split_once(' ') == Some((level.name(), kind));
    let section = SECTIONS.iter().find(|(heading, _)| is_wanted(heading));
    section.into_iter().flat_map(|(_, names)| names).copied()
}
