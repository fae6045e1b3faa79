//! The condition that a check fails as it does on the input.
//!
//! An empty module fails most checks, so a candidate must also keep what the failure is about.

use wavepass_filecheck::{Options, Outcome, Verdict};

pub(super) struct FailingCheck<'a> {
    file: &'a [u8],
    options: Options,
    /// That of the first module tried, which is the input.
    wanted: Option<Failure>,
}

/// It depends on the candidate alone, so a reduction that is resumed wants the same one.
#[derive(PartialEq)]
struct Failure {
    /// The first directive to fail.
    directive: usize,
    /// Whether it failed by matching: on the wrong line, or though it is a `CHECK-NOT`.
    has_matched: bool,
    /// The words of the line that stands where it wanted another.
    near_miss: Option<Vec<String>>,
    /// Whether the line that it wanted was there before the passes.
    was_in_input: bool,
}

impl<'a> FailingCheck<'a> {
    pub fn new(file: &'a [u8], options: Options) -> Self {
        Self { file, options, wanted: None }
    }

    /// `printed` is what `opt` made of `ir`.
    pub fn holds(&mut self, ir: &str, printed: &str) -> Result<bool, String> {
        let outcomes = match wavepass_filecheck::check(self.file, printed.as_bytes(), &self.options)
        {
            Ok(outcomes) => outcomes,
            Err(error) if self.wanted.is_none() => return Err(error.message),
            Err(_) => return Ok(false),
        };
        let Some(failure) = self.failure(&outcomes, ir, printed) else { return Ok(false) };
        match &self.wanted {
            Some(wanted) => Ok(failure == *wanted),
            None => {
                self.wanted = Some(failure);
                Ok(true)
            }
        }
    }

    fn failure(&self, outcomes: &[Outcome], ir: &str, printed: &str) -> Option<Failure> {
        let directive = outcomes.iter().position(|it| matches!(it.verdict, Verdict::Failed(_)))?;
        let Outcome { place, matched, searched, .. } = &outcomes[directive];
        let has_matched = matched.is_some();
        let mut failure = Failure { directive, has_matched, near_miss: None, was_in_input: false };
        if let (Some(place), Some(searched), false) = (place, searched, has_matched) {
            let text = String::from_utf8_lossy(&self.file[place.clone()]);
            let pattern = pattern_words(text.split_once(':').map_or("", |(_, pattern)| pattern));
            let searched = String::from_utf8_lossy(&printed.as_bytes()[searched.clone()]);
            failure.near_miss = near_miss(&pattern, &searched);
            failure.was_in_input = ir.lines().any(|line| shared(&pattern, line) == pattern.len());
        }
        Some(failure)
    }
}

/// The first of the lines that have most of the pattern's words, if that is at least half of them.
fn near_miss(pattern: &[&str], text: &str) -> Option<Vec<String>> {
    let lines = text.lines().rev().filter(|line| !line.starts_with(';'));
    let (count, line) = lines.map(|line| (shared(pattern, line), line)).max_by_key(|it| it.0)?;
    // Attachments have no part in it, and should be free to go.
    let instruction = line.split(", !").next().unwrap_or(line);
    (count > 0 && count * 2 >= pattern.len()).then(|| words(instruction).map(Into::into).collect())
}

fn shared(pattern: &[&str], line: &str) -> usize {
    let words: Vec<&str> = words(line).collect();
    pattern.iter().filter(|word| words.contains(word)).count()
}

/// The words that a pattern spells out, without its variables and its expressions.
fn pattern_words(mut rest: &str) -> Vec<&str> {
    let mut found = Vec::new();
    while !rest.is_empty() {
        let start = rest.as_bytes().windows(2).position(|pair| pair == b"[[" || pair == b"{{");
        let (literal, variable) = rest.split_at(start.unwrap_or(rest.len()));
        found.extend(words(literal));
        let end = if variable.starts_with('[') { "]]" } else { "}}" };
        rest = variable.split_once(end).map_or("", |it| it.1);
    }
    found
}

/// A local's name is cut to its `%`, since a reduction renames values, and numbered things are left out.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || ",()[]<>{}=".contains(c));
    let kept = words.filter(|word| !word.is_empty() && !word.starts_with(['#', '!']));
    kept.map(|word| if word.starts_with('%') { "%" } else { word })
}
