//! Reads a test as lit does, and finds the `opt` commands that were pasted with it.

mod directives;
mod features;
mod pasted;
mod substitute;

use std::ops::Range;

use self::directives::{Directive, Keyword};
pub use self::features::Truth;
pub use self::pasted::{pasted_commands, tool_name};
use self::substitute::Definitions;
use crate::shell::{self, Step};

/// What a test's directives ask for.
#[derive(Debug)]
pub struct Script {
    pub lines: Vec<Line>,
    /// Why lit would refuse the whole test.
    pub fault: Option<String>,
    /// Why lit would not run the test, or might not.
    pub unsupported: Option<String>,
    /// Whether an `XFAIL:` applies.
    pub expects_failure: Truth,
}

/// A command, with its continuation lines joined.
#[derive(Debug)]
pub struct Line {
    pub place: Range<usize>,
    pub text: String,
    /// The text with its `%if` and `%{name}` replaced, or why that cannot be done.
    pub expanded: Result<String, String>,
}

impl Line {
    /// The line's commands, for the test at `path`.
    pub fn parse(&self, path: &str) -> Result<Vec<Step>, String> {
        let text = self.expanded.as_ref().map_err(Clone::clone)?;
        shell::parse(text, &|word| substitute::paths(word, path))
    }
}

impl Script {
    pub fn read(test: &[u8]) -> Self {
        let mut script =
            Self { lines: Vec::new(), fault: None, unsupported: None, expects_failure: Ok(false) };
        let mut definitions = Definitions::default();
        for directive in directives::read(test) {
            let line = directive.line;
            if let Err(fault) = script.add(directive, &mut definitions) {
                script.fault.get_or_insert(format!("lit refuses the test at line {line}: {fault}"));
            }
        }
        script
    }

    fn add(&mut self, directive: Directive, definitions: &mut Definitions) -> Result<(), String> {
        let (is_open, Directive { keyword, place, text, .. }) = (directive.is_open(), directive);
        let open = || "it ends in a backslash, but nothing continues it".to_owned();
        match keyword {
            Keyword::Run => {
                let expanded = if is_open { Err(open()) } else { definitions.expand(&text) };
                let (fault, expanded) = match expanded {
                    Ok(expanded) => (Ok(()), expanded),
                    Err(fault) => (Err(fault.clone()), Err(fault)),
                };
                self.lines.push(Line { place, text, expanded });
                fault
            }
            _ if is_open => Err(open()),
            Keyword::Define => definitions.define(&text),
            Keyword::Redefine => definitions.redefine(&text),
            Keyword::Requires | Keyword::Unsupported | Keyword::ExpectFailure => {
                let mut conditions = text.split(',').map(str::trim).filter(|it| !it.is_empty());
                conditions.try_for_each(|condition| self.add_condition(keyword, condition))
            }
            Keyword::AllowRetries => {
                text.parse::<i64>().map(drop).map_err(|_| format!("'{text}' is not a number"))
            }
            Keyword::End => Ok(()),
        }
    }

    fn add_condition(&mut self, keyword: Keyword, condition: &str) -> Result<(), String> {
        let truth = match (keyword, condition) {
            (Keyword::ExpectFailure, "*") => Ok(true),
            _ => features::evaluate(condition)?,
        };
        let reason = match (keyword, truth) {
            (Keyword::ExpectFailure, truth) => {
                self.expects_failure = features::either(self.expects_failure.clone(), truth);
                return Ok(());
            }
            (_, Err(unknown)) => unknown,
            (Keyword::Requires, Ok(false)) => format!("the test requires '{condition}'"),
            (Keyword::Unsupported, Ok(true)) => format!("the test does not support '{condition}'"),
            _ => return Ok(()),
        };
        self.unsupported.get_or_insert(reason);
        Ok(())
    }
}
