//! Makes line ends and runs of blanks uniform, and remembers where each byte came from.

use std::ops::Range;

pub(crate) struct Uniform {
    pub text: Vec<u8>,
    /// Where in `text` a byte was dropped, once for each byte.
    dropped: Vec<usize>,
}

impl Uniform {
    pub fn new(original: &[u8], keep_blanks: bool) -> Self {
        let (mut text, mut dropped) = (Vec::with_capacity(original.len()), Vec::new());
        for (at, &byte) in original.iter().enumerate() {
            match byte {
                b'\r' if original.get(at + 1) == Some(&b'\n') => dropped.push(text.len()),
                b' ' | b'\t' if keep_blanks => text.push(byte),
                b' ' | b'\t' if text.last() == Some(&b' ') => dropped.push(text.len()),
                b'\t' => text.push(b' '),
                _ => text.push(byte),
            }
        }
        Self { text, dropped }
    }

    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let start = range.start + self.dropped.partition_point(|&at| at <= range.start);
        let end = range.end + self.dropped.partition_point(|&at| at < range.end);
        start..end.max(start)
    }
}
