//! Scores a module function by function.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::Sum;
use std::sync::LazyLock;

use regex::{Captures, Regex};

#[derive(Clone, Copy, Default, Debug, PartialEq)]
pub struct Score {
    pub equal: usize,
    pub total: usize,
}

impl Score {
    /// Only the functions that either side changed count, so that doing nothing scores nothing. If
    /// they are all equal and the modules are not, that is one more miss.
    pub fn of(untouched: &str, theirs: &str, ours: &str) -> Score {
        let [before, want, got] = [untouched, theirs, ours].map(bodies);
        let names: BTreeSet<_> = before.keys().chain(want.keys()).chain(got.keys()).collect();
        // A run that is refused has changed nothing.
        let is_changed = |name| {
            want.get(name) != before.get(name)
                || !ours.is_empty() && got.get(name) != before.get(name)
        };
        let changed: Vec<_> = names.into_iter().filter(|&name| is_changed(name)).collect();
        let equal = changed
            .iter()
            .filter(|&&name| !ours.is_empty() && want.get(name) == got.get(name))
            .count();
        let differs_elsewhere = equal == changed.len() && theirs != ours;
        Score { equal, total: changed.len() + usize::from(differs_elsewhere) }
    }
}

impl Sum for Score {
    fn sum<I: Iterator<Item = Score>>(scores: I) -> Score {
        scores.fold(Score::default(), |a, b| Score {
            equal: a.equal + b.equal,
            total: a.total + b.total,
        })
    }
}

/// Each definition, with `#N` and `!N` spelt out one level deep, so that their numbers do not count.
fn bodies(text: &str) -> BTreeMap<&str, String> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let definition = r#"(?ms)^define [^@\n]*(@"[^"]*"|@[^(]*).*?^\}$"#;
        [r"([#!])\d+", r"(?m)^(?:attributes )?([#!]\d+) = (.*)", definition]
            .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [number, numbered, definition] = &*PATTERNS;
    let meanings: BTreeMap<_, _> = (numbered.captures_iter(text).map(|found| found.extract()))
        .map(|(_, [name, meaning])| (name, number.replace_all(meaning, "$1")))
        .collect();
    let spell = |used: &Captures| meanings.get(&used[0]).map_or(&used[1], |it| it).to_owned();
    let definitions = definition.captures_iter(text).map(|found| found.extract());
    definitions.map(|(body, [name])| (name, number.replace_all(body, spell).into())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_changed_functions_count() {
        let module = |bodies: [&str; 3]| {
            let define = |(name, body)| format!("define void @{name}() {{\n{body}\n}}\n");
            ["f", "g", "h"].into_iter().zip(bodies).map(define).collect::<String>()
        };
        let (untouched, theirs) = (module(["a", "b", "c"]), module(["a", "B", "C"]));
        assert_eq!(
            Score::of(&untouched, &theirs, &module(["a", "B", "c"])),
            Score { equal: 1, total: 2 }
        );
        assert_eq!(Score::of(&untouched, &theirs, &untouched), Score { equal: 0, total: 2 });
        assert_eq!(Score::of(&untouched, &theirs, ""), Score { equal: 0, total: 2 });
    }
}
