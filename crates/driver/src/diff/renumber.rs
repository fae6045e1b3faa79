//! Tells the lines that a pass changed from those in which only `%N`, `!N` and `#N` moved.

use rustc_hash::FxHashMap;
use similar::DiffTag;

use crate::diff::{compare_lines, defined_name};

/// A sigil, the line that starts its scope, and the number.
type Number = (u8, usize, u32);

/// A line with its numbers taken out.
#[derive(Default)]
struct Shape {
    text: String,
    numbers: Vec<Number>,
    /// How many of the numbers, from the first, it defines.
    defined: usize,
}

/// Replaces each line of `old` that was only renumbered with its counterpart in `new`.
pub(crate) fn follow<'a>(old: &mut [&'a str], new: &[&'a str]) {
    let sides = [shapes(old), shapes(new)];
    let pairs = align(&sides, |text| text);
    let numbers = |from: usize, to: usize| sides[0][from].numbers.iter().zip(&sides[1][to].numbers);
    // A definition whose operands changed is still the same value, so its uses are no change.
    let mut renamed = FxHashMap::default();
    for (from, to) in [align(&sides, head), pairs.clone()].concat() {
        for (&before, after) in numbers(from, to).take(sides[0][from].defined) {
            renamed.insert(before, after.2);
        }
    }
    for &(from, to) in &pairs {
        // The text of a lone function does not define its `!N` and `#N`: their first use pairs them.
        let follows = |(before, after): (&Number, &Number)| {
            let unpaired = if before.0 == b'%' { before.2 } else { after.2 };
            *renamed.entry(*before).or_insert(unpaired) == after.2
        };
        if numbers(from, to).all(follows) {
            old[from] = new[to];
        }
    }
}

/// The pairs of lines that a diff of their keys finds equal.
fn align(sides: &[Vec<Shape>; 2], key: fn(&str) -> &str) -> Vec<(usize, usize)> {
    let keys = sides.each_ref().map(|it| it.iter().map(|it| key(&it.text)).collect::<Vec<_>>());
    let equal =
        compare_lines(&keys[0], &keys[1]).into_iter().filter(|it| it.tag() == DiffTag::Equal);
    equal.flat_map(|it| it.old_range().zip(it.new_range())).collect()
}

/// An unnamed instruction up to its opcode, and any other line whole.
fn head(text: &str) -> &str {
    let operands = text.strip_prefix("% = ").and_then(|rest| rest.split_once(' '));
    operands.map_or(text, |(_, operands)| &text[..text.len() - operands.len()])
}

fn shapes(lines: &[&str]) -> Vec<Shape> {
    let (mut shapes, mut scope) = (Vec::new(), 0);
    for (index, line) in lines.iter().enumerate() {
        let is_header = defined_name(line).is_some();
        if is_header {
            scope = index;
        }
        let is_label = line.starts_with(|c: char| c.is_ascii_digit());
        let mut shape = shape(line, scope, is_label);
        let text = shape.text.trim_start_matches("attributes ");
        let is_definition = is_label || text.get(1..).is_some_and(|rest| rest.starts_with(" = "));
        let locals = || shape.numbers.iter().take_while(|number| number.0 == b'%').count();
        shape.defined = if is_header { locals() } else { usize::from(is_definition) };
        shapes.push(shape);
    }
    shapes
}

fn shape(line: &str, scope: usize, is_label: bool) -> Shape {
    let mut shape = Shape::default();
    let (mut rest, mut previous, mut is_quoted) = (line, if is_label { '%' } else { ' ' }, false);
    while let Some(letter) = rest.chars().next() {
        if !is_quoted && letter.is_ascii_digit() && matches!(previous, '%' | '!' | '#') {
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            if let Ok(number) = rest[..digits].parse() {
                shape.numbers.push((
                    previous as u8,
                    if previous == '%' { scope } else { 0 },
                    number,
                ));
                (rest, previous) = (&rest[digits..], letter);
                continue;
            }
        }
        // The padding before `; preds` depends on the length of the label.
        if is_quoted || letter != ' ' || previous != ' ' {
            shape.text.push(letter);
        }
        is_quoted ^= letter == '"';
        (rest, previous) = (&rest[letter.len_utf8()..], letter);
    }
    shape
}

#[cfg(test)]
mod tests {
    use crate::diff::steady;

    fn changed_lines(old: &str, new: &str) -> Vec<String> {
        let text = steady(old, new).text;
        text.lines().filter(|line| line.starts_with(['+', '-'])).map(str::to_owned).collect()
    }

    #[test]
    fn renumbered_lines_are_not_changes() {
        let old = "  %1 = dead\n  %2 = load, !dbg !7\n  br label %3\n3:\n  ret %2, !dbg !8\n";
        let new = "  %1 = load, !dbg !6\n  br label %2\n2:\n  ret %1, !dbg !7\n";
        assert_eq!(changed_lines(old, new), ["-  %1 = dead"]);
    }

    #[test]
    fn the_users_of_a_changed_line_are_not_changes() {
        let old = "  %1 = load\n  %2 = add %1, 1\n  ret %2\n";
        let expected = ["-  %1 = load", "-  %2 = add %1, 1", "+  %1 = add %x, 1"];
        assert_eq!(changed_lines(old, "  %1 = add %x, 1\n  ret %1\n"), expected);
    }

    #[test]
    fn a_use_of_another_value_is_a_change() {
        let old = "  %1 = load\n  %2 = copy %1\n  ret %2\n";
        let expected = ["-  %2 = copy %1", "-  ret %2", "+  ret %1"];
        assert_eq!(changed_lines(old, "  %1 = load\n  ret %1\n"), expected);
        assert_eq!(changed_lines("@s = c\"%1\"\n", "@s = c\"%2\"\n").len(), 2);
    }
}
