//! Compares two printings of a module, by line and then by word.

mod renumber;

use std::fmt::Write;
use std::ops::Range;

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices, group_diff_ops};
use wavepass_api::Diff;

const CONTEXT_LINES: usize = 4;
/// Words are compared for this many changes at most, and only in changes of this many bytes.
const MAX_EMPHASISED: usize = 5000;
const MAX_EMPHASISED_BYTES: usize = 2000;

/// A line that was only renumbered counts as unchanged.
pub(crate) fn steady(old: &str, new: &str) -> Diff {
    let (mut old, new) = (lines(old), lines(new));
    renumber::follow(&mut old, &new);
    of_lines(&old, &new)
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().collect()
}

fn of_lines(old: &[&str], new: &[&str]) -> Diff {
    let mut writer = Writer::default();
    // The function that each hunk starts in, found in one sweep.
    let (mut function, mut swept) = (None, 0);
    for hunk in group_diff_ops(compare(old, new), CONTEXT_LINES) {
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
                DiffTag::Equal => old[old_range].iter().for_each(|line| writer.line(' ', line)),
                _ => writer.change(&old[old_range], &new[new_range]),
            }
        }
    }
    writer.diff
}

/// Patience anchors on unique lines, such as `define`s, so it seldom pairs two functions.
pub(crate) fn compare(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    capture_diff_slices(Algorithm::Patience, old, new)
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
        let operations = compare(&words[0], &words[1]);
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
    fn equal_texts_have_no_hunks() {
        assert_eq!(steady("a\n", "a\n").text, "");
    }
}
