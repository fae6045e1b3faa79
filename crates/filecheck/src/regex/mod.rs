//! POSIX extended regular expressions, as FileCheck has them.
//!
//! No small library will do: the longest match must win, and a pattern may use a variable that it
//! has just defined, which is a back-reference. Neither compiling nor searching recurses.

mod compile;
mod search;

use std::ops::Range;
use std::rc::Rc;

pub(crate) use self::compile::compile;
pub(crate) use self::search::{Budget, Match, search};

/// One step of a compiled expression. Jumps are relative, so programs can be joined.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    Byte(u8),
    Set(Rc<[bool; 256]>),
    /// Tries the first offset, then the second.
    Fork(isize, isize),
    Jump(isize),
    LineStart,
    LineEnd,
    WordStart,
    WordEnd,
    /// Notes the position: capture `n` runs from mark `2n` to mark `2n + 1`.
    Mark(usize),
    /// The text of this capture, again.
    Again(usize),
}

/// A regular expression on its own, as `grep -E` takes it.
#[derive(Debug)]
pub struct Regex(Vec<Step>);

impl Regex {
    pub fn new(source: &str) -> Result<Self, String> {
        compile(source.as_bytes(), false).map(Self)
    }

    /// As [`new`](Self::new), but refuses Perl's classes, which LLVM takes for plain letters.
    pub fn strict(source: &str) -> Result<Self, String> {
        let mut letters = source.chars();
        while letters.any(|letter| letter == '\\') {
            let letter = letters.next().unwrap_or_default();
            let posix = match letter {
                'd' => "[0-9]",
                'D' => "[^0-9]",
                'w' => "[[:alnum:]_]",
                'W' => "[^[:alnum:]_]",
                's' => "[[:space:]]",
                'S' => "[^[:space:]]",
                'b' => "[[:<:]] or [[:>:]]",
                _ => continue,
            };
            return Err(format!("patterns are POSIX's, which have no \\{letter}: write {posix}"));
        }
        Self::new(source)
    }

    /// Whether it matches anywhere in `text`. A search that would take too long is an error.
    pub fn is_match(&self, text: &[u8]) -> Result<bool, String> {
        Ok(self.find(text)?.is_some())
    }

    /// The longest of the matches that start first.
    pub(crate) fn find(&self, text: &[u8]) -> Result<Option<Range<usize>>, String> {
        Ok(search(&self.0, text, false, &mut Budget::for_input(text))?.map(|found| found.range))
    }
}
