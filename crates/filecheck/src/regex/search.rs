//! Finds the leftmost, longest match.
//!
//! The search backtracks, but never takes a fork twice in the same state. That makes it linear in
//! the text unless the pattern has back-references, and a budget bounds the rest.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Step;

/// The most forks that a search remembers at once.
const MEMORY_LIMIT: usize = 1 << 22;

/// The work that all the searches in one input may still do.
pub(crate) struct Budget(u64);

impl Budget {
    pub fn for_input(input: &[u8]) -> Self {
        Self(10_000_000 + 500 * input.len() as u64)
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), String> {
        self.0 = self.0.saturating_sub(steps as u64);
        if self.0 > 0 {
            return Ok(());
        }
        Err("the search passed the limit of 10 million steps, plus 500 a byte of input".to_owned())
    }
}

pub(crate) struct Match {
    pub range: Range<usize>,
    marks: Vec<usize>,
}

impl Match {
    pub fn capture(&self, index: usize) -> Range<usize> {
        self.marks[2 * index]..self.marks[2 * index + 1]
    }
}

pub(crate) fn search(
    steps: &[Step],
    text: &[u8],
    ignore_case: bool,
    budget: &mut Budget,
) -> Result<Option<Match>, String> {
    budget.spend(steps.len())?;
    let marks = steps.iter().filter(|step| matches!(step, Step::Mark(_))).count();
    let mut search = Search {
        steps,
        text,
        ignore_case,
        last_again: steps.iter().rposition(|step| matches!(step, Step::Again(_))).unwrap_or(0),
        marks: vec![0; marks],
        pending: Vec::new(),
        seen: FxHashSet::default(),
        furthest: 0,
        histories: 0,
    };
    for start in 0..=text.len() {
        if let Some(found) = search.longest_from(start, budget)? {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    step: usize,
    at: usize,
    /// Tells paths apart whose captures differ, while a back-reference lies ahead.
    history: usize,
}

struct Search<'a> {
    steps: &'a [Step],
    text: &'a [u8],
    ignore_case: bool,
    last_again: usize,
    /// Marks stand outside all loops and alternatives, so backtracking need not restore them:
    /// a path sets each of the later ones again.
    marks: Vec<usize>,
    pending: Vec<State>,
    seen: FxHashSet<State>,
    furthest: usize,
    histories: usize,
}

impl Search<'_> {
    fn longest_from(&mut self, start: usize, budget: &mut Budget) -> Result<Option<Match>, String> {
        if self.furthest < start && !self.seen.is_empty() {
            self.seen.clear();
            self.seen.shrink_to(256);
        }
        let mut best: Option<Match> = None;
        self.pending.push(State { step: 0, at: start, history: 0 });
        while let Some(mut state) = self.pending.pop() {
            while state.step < self.steps.len() && self.advance(&mut state, budget)? {}
            let is_longer = best.as_ref().is_none_or(|best| state.at > best.range.end);
            if state.step == self.steps.len() && is_longer {
                best = Some(Match { range: start..state.at, marks: self.marks.clone() });
            }
        }
        Ok(best)
    }

    /// Takes one step, or returns false if the path ends here.
    fn advance(&mut self, state: &mut State, budget: &mut Budget) -> Result<bool, String> {
        budget.spend(1)?;
        let (before, rest) = self.text.split_at(state.at);
        let is_word = |it: Option<&u8>| it.is_some_and(|&b| b.is_ascii_alphanumeric() || b == b'_');
        let (mut offset, mut length) = (1, 0);
        let holds = match &self.steps[state.step] {
            Step::Byte(byte) => {
                length = 1;
                self.starts_with(rest, &[*byte])
            }
            Step::Set(set) => {
                length = 1;
                rest.first().is_some_and(|&byte| set[usize::from(byte)])
            }
            Step::Again(capture) => {
                let earlier = &self.text[self.marks[2 * capture]..self.marks[2 * capture + 1]];
                length = earlier.len();
                budget.spend(length / 16)?;
                self.starts_with(rest, earlier)
            }
            &Step::Fork(first, second) => {
                offset = first;
                self.fork(*state, second)?
            }
            &Step::Jump(by) => {
                offset = by;
                true
            }
            &Step::Mark(mark) => {
                self.marks[mark] = state.at;
                self.histories += 1;
                state.history = self.histories;
                true
            }
            Step::LineStart => before.last().is_none_or(|&byte| byte == b'\n'),
            Step::LineEnd => rest.first().is_none_or(|&byte| byte == b'\n'),
            Step::WordStart => !is_word(before.last()) && is_word(rest.first()),
            Step::WordEnd => is_word(before.last()) && !is_word(rest.first()),
        };
        if holds {
            state.step = state.step.wrapping_add_signed(offset);
            state.at += length;
        }
        Ok(holds)
    }

    /// Keeps the second way for later, or returns false if an earlier path has been here.
    fn fork(&mut self, mut state: State, second: isize) -> Result<bool, String> {
        if state.step >= self.last_again {
            state.history = 0;
        }
        if !self.seen.insert(state) {
            return Ok(false);
        }
        if self.seen.len() > MEMORY_LIMIT {
            return Err("the search passed the limit of 4 million open choices".to_owned());
        }
        self.furthest = self.furthest.max(state.at);
        self.pending.push(State { step: state.step.wrapping_add_signed(second), ..state });
        Ok(true)
    }

    fn starts_with(&self, text: &[u8], prefix: &[u8]) -> bool {
        text.get(..prefix.len()).is_some_and(|start| {
            if self.ignore_case { start.eq_ignore_ascii_case(prefix) } else { start == prefix }
        })
    }
}
