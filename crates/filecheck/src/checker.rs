//! Matches the directives against the input.

use std::ops::Range;

use crate::directive::{Directive, Kind};
use crate::regex::Budget;
use crate::spacing::Uniform;
use crate::variables::Variables;
use crate::{Options, Outcome, Verdict};

pub(crate) fn run(
    directives: &[Directive],
    input: &[u8],
    options: &Options,
    variables: Variables,
) -> Vec<Outcome> {
    let outcome = |directive: &Directive| Outcome {
        name: directive.name.clone(),
        place: directive.place.clone(),
        verdict: Verdict::NotReached,
        matched: None,
        searched: None,
    };
    let mut checker = Checker {
        directives,
        options,
        input: Uniform::new(input, options.strict_whitespace),
        variables,
        budget: Budget::for_input(input),
        outcomes: directives.iter().map(outcome).collect(),
    };
    checker.all_blocks();
    checker.outcomes
}

/// Directives are known by their index. A step that fails records why, and returns `None`.
struct Checker<'a> {
    directives: &'a [Directive],
    options: &'a Options,
    input: Uniform,
    variables: Variables,
    budget: Budget,
    outcomes: Vec<Outcome>,
}

impl Checker<'_> {
    /// Labels cut the directives and the input into blocks, each of which ends with its label and
    /// passes or fails on its own.
    fn all_blocks(&mut self) -> Option<()> {
        let (count, end) = (self.directives.len(), self.input.text.len());
        let (mut first, mut start) = (self.options.implicit_nots.len(), 0);
        for label in (first..count).filter(|&index| self.directives[index].kind == Kind::Label) {
            let found = self.require(label, start..end)?;
            self.block(first..label + 1, start..found.end);
            (first, start) = (label + 1, found.end);
            if self.options.scoped_variables {
                self.variables.forget_locals();
            }
        }
        let (nots, rest) = self.block(first..count, start..end)?;
        self.forbid(&nots, rest)
    }

    /// Returns the negative directives that wait for a next match, and the input that is left.
    fn block(
        &mut self,
        indices: Range<usize>,
        mut rest: Range<usize>,
    ) -> Option<(Vec<usize>, Range<usize>)> {
        let implicit = 0..self.options.implicit_nots.len();
        let mut nots: Vec<usize> = implicit.clone().collect();
        let mut group = Vec::new();
        for index in indices {
            match self.directives[index].kind {
                Kind::Not => nots.push(index),
                Kind::Dag => {
                    self.unordered(index, rest.clone(), &mut group)?;
                    if self.directives.get(index + 1).is_none_or(|next| next.kind != Kind::Dag) {
                        self.forbid(&std::mem::take(&mut nots), rest.start..group.first()?.start)?;
                        rest.start = group.iter().map(|found| found.end).max()?;
                        group.clear();
                    }
                }
                _ => {
                    let found = self.ordered(index, rest.clone())?;
                    self.forbid(&nots, rest.start..found.start)?;
                    nots = implicit.clone().collect();
                    rest.start = found.end;
                }
            }
        }
        Some((nots, rest))
    }

    fn ordered(&mut self, index: usize, rest: Range<usize>) -> Option<Range<usize>> {
        let kind = self.directives[index].kind;
        let mut found = self.require(index, rest.clone())?;
        if let Kind::Times(count) = kind {
            for done in 1..count {
                let Some(next) = self.find(index, found.end..rest.end)? else {
                    return self.fail(index, format!("found {done} of the {count} matches"));
                };
                found.end = next.end;
            }
            self.outcomes[index].matched = Some(self.input.original(found.clone()));
        }
        let problem = match (kind, line_breaks(&self.input.text[rest.start..found.start])) {
            (Kind::Next | Kind::Empty, 0) => "the match is on the same line as the previous one",
            (Kind::Next | Kind::Empty, 2..) => {
                "the match is not on the line after the previous one"
            }
            (Kind::Same, 1..) => "the match is not on the same line as the previous one",
            _ => return Some(found),
        };
        self.fail(index, problem.to_owned())
    }

    /// Adds a match to `group`, which is sorted, that overlaps none of those in it.
    fn unordered(
        &mut self,
        index: usize,
        mut rest: Range<usize>,
        group: &mut Vec<Range<usize>>,
    ) -> Option<()> {
        let mut next = 0;
        let found = loop {
            let found = self.require(index, rest.clone())?;
            if self.options.allow_dag_overlap {
                next = group.partition_point(|other| other.start <= found.start);
                break found;
            }
            next += group[next..].partition_point(|other| other.end <= found.start);
            match group.get(next) {
                Some(other) if other.start < found.end => rest.start = other.end,
                _ => break found,
            }
            next += 1;
        };
        group.insert(next, found);
        Some(())
    }

    fn forbid(&mut self, nots: &[usize], range: Range<usize>) -> Option<()> {
        let mut holds = Some(());
        for &index in nots {
            // An implicit directive runs many times, and keeps its first failure.
            if matches!(self.outcomes[index].verdict, Verdict::Failed(_)) {
                continue;
            }
            match self.find(index, range.clone()) {
                Some(None) => {}
                Some(Some(_)) => holds = self.fail(index, "the excluded text is there".to_owned()),
                None => holds = None,
            }
        }
        holds
    }

    fn require(&mut self, index: usize, range: Range<usize>) -> Option<Range<usize>> {
        self.find(index, range)?.or_else(|| self.fail(index, "found no match".to_owned()))
    }

    /// Searches, and records the search as passed until someone says otherwise.
    fn find(&mut self, index: usize, range: Range<usize>) -> Option<Option<Range<usize>>> {
        let (directive, outcome) = (&self.directives[index], &mut self.outcomes[index]);
        outcome.searched = Some(self.input.original(range.clone()));
        outcome.matched = None;
        let text = &self.input.text[range.clone()];
        let found = match directive.pattern.find(text, &mut self.variables, &mut self.budget) {
            Ok(found) => found,
            Err(why) => return self.fail(index, why),
        };
        let line_feed = usize::from(directive.kind == Kind::Empty);
        let found = found.map(|it| range.start + it.start + line_feed..range.start + it.end);
        outcome.verdict = Verdict::Passed;
        outcome.matched = found.clone().map(|found| self.input.original(found));
        Some(found)
    }

    fn fail<T>(&mut self, index: usize, why: String) -> Option<T> {
        self.outcomes[index].verdict = Verdict::Failed(why);
        None
    }
}

/// Counts up to two.
fn line_breaks(text: &[u8]) -> usize {
    memchr::memchr2_iter(b'\n', b'\r', text).take(2).count()
}
