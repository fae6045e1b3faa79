//! Compares two printings of a module, by line and then by word.

mod renumber;

use std::fmt::Write;
use std::hash::Hash;
use std::ops::Range;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, group_diff_ops};
use wavepass_api::Diff;

const CONTEXT_LINES: usize = 4;
/// Words are compared for this many changes at most, and only in changes of this many bytes.
const MAX_EMPHASISED: usize = 5000;
const MAX_EMPHASISED_BYTES: usize = 2000;

/// A line that was only renumbered counts as unchanged.
pub(crate) fn steady(old: &str, new: &str) -> Diff {
    let (written, new) = (lines(old), lines(new));
    let mut old = written.clone();
    renumber::follow(&mut old, &new);
    of_lines(&written, &old, &new)
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().collect()
}

/// `old` is `written`, with the new numbers in each line that has not changed otherwise.
fn of_lines(written: &[&str], old: &[&str], new: &[&str]) -> Diff {
    let mut writer = Writer::default();
    // The function that each hunk starts in, found in one sweep.
    let (mut function, mut swept) = (None, 0);
    for hunk in group_diff_ops(compare_lines(old, new), CONTEXT_LINES) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let old_lines = first.old_range().start..last.old_range().end;
        let new_lines = first.new_range().start..last.new_range().end;
        function = old[swept..old_lines.start].iter().fold(function, function_after);
        swept = old_lines.start;
        let place = format!("@ -{} +{} @@", numbers(old_lines), numbers(new_lines));
        writer.line('@', &function.map_or_else(|| place.clone(), |name| format!("{place} {name}")));
        for operation in hunk {
            let (tag, old_range, new_range) = operation.as_tag_tuple();
            match tag {
                DiffTag::Equal => old_range.for_each(|at| writer.context(written[at], old[at])),
                _ => writer.change(&written[old_range], &new[new_range]),
            }
        }
    }
    writer.diff
}

/// A line of a function pairs only with one of the same function, or else an inlined body would
/// count as its callee's, with the lines between them deleted.
pub(crate) fn compare_lines(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    compare(
        Algorithm::Patience,
        [old, new].map(|lines| {
            lines.iter().scan(None, |function, line| {
                let owner = defined_name(line).or(*function);
                *function = function_after(*function, line);
                Some((owner, *line))
            })
        }),
    )
}

/// Items become numbers first, so that the engine holds one copy of the algorithms.
pub(crate) fn compare<T: Eq + Hash>(
    algorithm: Algorithm,
    sides: [impl Iterator<Item = T>; 2],
) -> Vec<DiffOp> {
    let mut ids = FxHashMap::default();
    let mut id_of = |item| {
        let next = ids.len();
        *ids.entry(item).or_insert(next)
    };
    let [old, new]: [Vec<usize>; 2] = sides.map(|side| side.map(&mut id_of).collect());
    capture_diff_slices(algorithm, &old, &new)
}

fn function_after<'a>(current: Option<&'a str>, line: &&'a str) -> Option<&'a str> {
    match *line {
        "}" => None,
        line => defined_name(line).or(current),
    }
}

/// The function whose definition `line` starts.
pub(crate) fn defined_name(line: &str) -> Option<&str> {
    let header = line.strip_prefix("define ")?;
    let name = &header[header.find('@')?..];
    let end = name.strip_prefix("@\"").map_or(name.find('('), |rest| Some(rest.find('"')? + 3));
    name.get(..end?)
}

fn numbers(lines: Range<usize>) -> String {
    format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
}

#[derive(Default)]
struct Writer {
    diff: Diff,
    lines: u32,
    emphasised: usize,
}

impl Writer {
    fn line(&mut self, sign: char, text: &str) {
        _ = writeln!(self.diff.text, "{sign}{text}");
        self.lines += 1;
    }

    fn context(&mut self, old: &str, new: &str) {
        if old != new {
            self.diff.renumbered.push((self.lines, old.to_owned()));
        }
        self.line(' ', new);
    }

    fn change(&mut self, old: &[&str], new: &[&str]) {
        let bytes: usize = old.iter().chain(new).map(|line| line.len()).sum();
        // With unequal numbers of lines, no one can say which became which.
        if old.len() == new.len()
            && bytes <= MAX_EMPHASISED_BYTES
            && self.emphasised < MAX_EMPHASISED
        {
            self.emphasised += 1;
            for (line, (before, after)) in (self.lines..).zip(old.iter().zip(new)) {
                self.emphasise([(line, before), (line + old.len() as u32, after)]);
            }
        }
        old.iter().for_each(|line| self.line('-', line));
        new.iter().for_each(|line| self.line('+', line));
        self.diff.removed += old.len() as u32;
        self.diff.added += new.len() as u32;
    }

    /// Takes a line before and after, each with its index in the diff.
    fn emphasise(&mut self, sides: [(u32, &str); 2]) {
        let words =
            sides.map(|(_, text)| text.split_inclusive([' ', ',', '(', ')']).collect::<Vec<_>>());
        let operations = compare(Algorithm::Patience, words.each_ref().map(|words| words.iter()));
        for operation in operations.iter().filter(|operation| operation.tag() != DiffTag::Equal) {
            for (side, range) in
                [operation.old_range(), operation.new_range()].into_iter().enumerate()
            {
                // The sign takes the first column.
                let column = |end| 1 + words[side][..end].concat().encode_utf16().count() as u32;
                if !range.is_empty() {
                    self.diff.emphasis.push([
                        sides[side].0,
                        column(range.start),
                        column(range.end),
                    ]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::steady;

    #[test]
    fn names_the_function_and_the_changed_words() {
        let old = "define void @f() {\n1\n2\n3\n4\n  store i32 %w, ptr %p\n}\n";
        let diff = steady(old, &old.replace("%w", "32"));
        assert_eq!(
            diff.text,
            "@@ -2,6 +2,6 @@ @f\n 1\n 2\n 3\n 4\n-  store i32 %w, ptr %p\n+  store i32 32, ptr %p\n }\n"
        );
        assert_eq!((diff.added, diff.removed), (1, 1));
        assert_eq!(diff.emphasis, [[5, 13, 16], [6, 13, 16]]);
    }

    #[test]
    fn a_renumbered_line_has_its_old_text_too() {
        let diff = steady("  %1 = dead\n  %2 = load\n  ret %2\n", "  %1 = load\n  ret %1\n");
        assert_eq!(diff.text, "@@ -1,3 +1,2 @@\n-  %1 = dead\n   %1 = load\n   ret %1\n");
        assert_eq!(diff.renumbered, [(2, "  %2 = load".to_owned()), (3, "  ret %2".to_owned())]);
    }

    #[test]
    fn an_inlined_body_is_added_to_its_caller() {
        let old = "define @g() {\n  a\n  b\n  c\n}\ndefine @f() {\n  call @g\n}\n";
        let hunk = "-define @g() {\n-  a\n-  b\n-  c\n-}\n define @f() {\n-  call @g\n+  a\n+  b\n+  c\n }\n";
        let diff = steady(old, "define @f() {\n  a\n  b\n  c\n}\n");
        assert_eq!(diff.text, format!("@@ -1,8 +1,5 @@\n{hunk}"));
    }

    #[test]
    fn equal_texts_have_no_hunks() {
        assert_eq!(steady("a\n", "a\n").text, "");
    }
}
