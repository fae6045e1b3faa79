//! The conditions of `REQUIRES:`, `UNSUPPORTED:`, `XFAIL:` and `%if`.
//!
//! They are answered for the LLVM that wavepass is checked against: a release build for x86-64
//! Linux. A feature that depends on more than that is unknown, and so is what hangs on it.

use crate::Regex;

/// Whether a condition holds, or why that is not known.
pub type Truth = Result<bool, String>;

const PRESENT: &[&str] = &[
    "true",
    "amdgpu-registered-target",
    "nvptx-registered-target",
    "spirv-registered-target",
    "x86-registered-target",
    "default_triple",
    "host-byteorder-little-endian",
    "llvm-64-bits",
    "native",
    "system-linux",
    "target-byteorder-little-endian",
    "target-x86_64",
    "target=x86_64-pc-linux-gnu",
];

const ABSENT: &[&str] =
    &["false", "asserts", "debug", "expensive_checks", "asan", "hwasan", "msan", "tsan", "ubsan"];

/// Of these families, `PRESENT` lists every member that is there.
const FAMILIES: &[&str] = &["system-", "target=", "target-", "host-byteorder-"];

const NESTING_LIMIT: usize = 64;

/// The outer error is one of syntax.
pub(super) fn evaluate(condition: &str) -> Result<Truth, String> {
    let mut parser = Parser { rest: condition };
    let truth = parser.any(0).filter(|_| parser.rest.trim().is_empty());
    truth.ok_or_else(|| format!("'{}' is not a condition", condition.trim()))
}

pub(super) fn either(left: Truth, right: Truth) -> Truth {
    match (left, right) {
        (Ok(true), _) | (_, Ok(true)) => Ok(true),
        (left, right) => left.and(right),
    }
}

fn not(truth: Truth) -> Truth {
    truth.map(|holds| !holds)
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn any(&mut self, depth: usize) -> Option<Truth> {
        let mut truth = self.all(depth)?;
        while self.eat("||") {
            truth = either(truth, self.all(depth)?);
        }
        Some(truth)
    }

    fn all(&mut self, depth: usize) -> Option<Truth> {
        let mut truth = self.operand(depth)?;
        while self.eat("&&") {
            truth = not(either(not(truth), not(self.operand(depth)?)));
        }
        Some(truth)
    }

    fn operand(&mut self, depth: usize) -> Option<Truth> {
        if depth > NESTING_LIMIT {
            None
        } else if self.eat("!") {
            self.operand(depth + 1).map(not)
        } else if self.eat("(") {
            self.any(depth + 1).filter(|_| self.eat(")"))
        } else {
            self.feature()
        }
    }

    /// A name, parts of which may be `{{regular expressions}}`.
    fn feature(&mut self) -> Option<Truth> {
        let start = self.rest.trim_start();
        let (mut rest, mut pattern) = (start, String::new());
        loop {
            if let Some((inner, after)) = rest.strip_prefix("{{").and_then(|it| it.split_once("}}"))
            {
                pattern += &format!("({inner})");
                rest = after;
            } else if rest.starts_with(|c: char| c.is_ascii_alphanumeric() || "-+=._".contains(c)) {
                pattern += &format!("[{}]", &rest[..1]);
                rest = &rest[1..];
            } else {
                break;
            }
        }
        self.rest = rest;
        let name = &start[..start.len() - rest.len()];
        (!name.is_empty()).then(|| look_up(name, &pattern))
    }
}

fn look_up(name: &str, pattern: &str) -> Truth {
    let unknown = || format!("wavepass cannot tell whether LLVM has the feature '{name}'");
    let regex = Regex::new(&format!("^{pattern}$")).map_err(|_| unknown())?;
    if PRESENT.iter().any(|feature| regex.is_match(feature.as_bytes()) == Ok(true)) {
        return Ok(true);
    }
    let is_absent = ABSENT.contains(&name) || FAMILIES.iter().any(|it| name.starts_with(it));
    if is_absent { Ok(false) } else { Err(unknown()) }
}
