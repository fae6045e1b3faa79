//! Reads a patch, a review's diff or a log of diffs as its new side.

use super::lines::{is_entity, signed_lines};

/// Blanks the lines that go and the signs of those that come. Says whether `text` is a diff at all.
pub(crate) fn keep_new_side(text: &mut [u8]) -> bool {
    let lines = signed_lines(text);
    if !lines.iter().any(|line| shows_a_diff(&text[line.clone()])) {
        return false;
    }
    for line in lines {
        match text[line.clone()] {
            [b'+', b'+', b'+', b' ', ..] | [b'-' | b'\\', ..] | [b'@', b'@', b' ', ..] => {
                text[line].fill(b' ')
            }
            [b'+', ..] => text[line.start] = b' ',
            _ => {}
        }
    }
    true
}

/// The head of a hunk, or a sign before what can only be IR.
fn shows_a_diff(line: &[u8]) -> bool {
    match line {
        [b'+' | b'-', b' ', b' ', rest @ ..] if rest.starts_with(b"%") => rest.contains(&b'='),
        [b'+' | b'-', b' ', b' ', rest @ ..] => ["br ", "call ", "ret ", "store ", "tail call "]
            .iter()
            .any(|it| rest.starts_with(it.as_bytes())),
        [b'+' | b'-', rest @ ..] => !rest.starts_with(b" ") && is_entity(rest),
        _ => line.starts_with(b"@@ -"),
    }
}
