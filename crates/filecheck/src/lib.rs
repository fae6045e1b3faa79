//! LLVM's FileCheck, and the RUN lines that call it.
//!
//! Internal to wavepass: nothing here is a stable interface. Texts are bytes, and every range
//! refers to a text as it was given.

mod checker;
mod directive;
mod numeric;
mod options;
mod pattern;
mod regex;
pub mod script;
mod sed;
pub mod shell;
mod spacing;
mod variables;

use std::ops::Range;

pub use self::options::{HELP, Options};
pub use self::regex::Regex;
pub use self::sed::Sed;

/// What became of one directive.
#[derive(Debug)]
pub struct Outcome {
    /// The directive without its colon, such as `CHECK-NEXT`.
    pub name: String,
    /// Its place in the check file; `None` for an `--implicit-check-not`.
    pub place: Option<Range<usize>>,
    pub verdict: Verdict,
    /// The part of the input that it matched, rightly or not.
    pub matched: Option<Range<usize>>,
    /// The part of the input in which it was looked for.
    pub searched: Option<Range<usize>>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    /// With the reason.
    Failed(String),
    /// An earlier failure ended the block.
    NotReached,
}

/// Why nothing could be checked.
#[derive(Debug)]
pub struct Error {
    pub message: String,
    /// The place in the check file.
    pub place: Option<Range<usize>>,
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self { message, place: None }
    }
}

/// Checks `input` against the directives in `check_file`, and gives their outcomes in order.
pub fn check(check_file: &[u8], input: &[u8], options: &Options) -> Result<Vec<Outcome>, Error> {
    let mut variables = variables::Variables::default();
    for definition in &options.definitions {
        variables.define(definition).map_err(|why| format!("in -D{definition}: {why}"))?;
    }
    let directives = directive::read(check_file, options, &mut variables)?;
    if input.is_empty() && !options.allow_empty {
        return Err("the text to check is empty, and --allow-empty is not given".to_owned().into());
    }
    Ok(checker::run(&directives, input, options, variables))
}

/// Whether no directive failed.
pub fn passed(outcomes: &[Outcome]) -> bool {
    outcomes.iter().all(|outcome| !matches!(outcome.verdict, Verdict::Failed(_)))
}

/// Whether the reason for a failure or an error is a limit that LLVM's FileCheck does not have.
pub fn is_own_limit(reason: &str) -> bool {
    reason.contains("the limit of ")
}

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Takes `prefix` off the front of `rest`, if it is there.
fn eat(rest: &mut &[u8], prefix: &str) -> bool {
    rest.strip_prefix(prefix.as_bytes()).map(|after| *rest = after).is_some()
}

/// Takes the bytes that satisfy `test` off the front of `rest`.
fn take_while<'a>(rest: &mut &'a [u8], test: fn(&u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *rest) = rest.split_at(rest.iter().take_while(|byte| test(byte)).count());
    taken
}

/// Takes a decimal number off the front of `rest`.
fn take_count(rest: &mut &[u8]) -> Option<u32> {
    str::from_utf8(take_while(rest, u8::is_ascii_digit)).ok()?.parse().ok()
}
