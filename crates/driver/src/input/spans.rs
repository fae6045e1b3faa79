//! Turns byte offsets in the input into lines and columns.

use std::cell::OnceCell;
use std::ops::Range;

use wavepass_api::{Diagnostic, Position, Span, Topic};
use wavepass_ir::Origin;
use wavepass_passes::Message;

/// A longer line is not quoted in messages.
const LONGEST_QUOTED_LINE: usize = 400;

/// A text that is put together from lines of the input.
#[derive(Default)]
pub(crate) struct Assembly {
    pub text: Vec<u8>,
    /// Where each line starts, in this text and in the input.
    starts: Vec<(usize, usize)>,
}

impl Assembly {
    pub fn add_line(&mut self, line: &[u8], start_in_input: usize) {
        self.starts.push((self.text.len(), start_in_input));
        self.text.extend(line.iter().chain(b"\n"));
    }
}

/// The text that offsets refer to.
pub(crate) struct Spans<'a> {
    text: &'a [u8],
    /// Made on first use, since most runs point at nothing.
    line_starts: OnceCell<Vec<usize>>,
    /// What was parsed in place of the text, if anything was.
    assembly: OnceCell<Assembly>,
}

impl<'a> Spans<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, line_starts: OnceCell::new(), assembly: OnceCell::new() }
    }

    /// From now on offsets are into `assembly`, whose text this returns.
    pub fn follow(&self, assembly: Assembly) -> &[u8] {
        &self.assembly.get_or_init(|| assembly).text
    }

    fn in_input(&self, offset: usize) -> usize {
        let starts = self.assembly.get().map_or(&[][..], |assembly| &assembly.starts);
        let line = starts[..starts.partition_point(|&(start, _)| start <= offset)].last();
        line.map_or(offset, |&(start, in_input)| in_input + offset - start).min(self.text.len())
    }

    pub fn of_range(&self, range: Range<usize>) -> Span {
        let start = self.in_input(range.start);
        self.of_input(start..start + range.len())
    }

    fn of_input(&self, range: Range<usize>) -> Span {
        let line = &self.text[self.line_at(range.start).1];
        let mut span = Span::default();
        span.start = self.position(range.start);
        span.end = self.position(range.end);
        span.line_text = (line.len() <= LONGEST_QUOTED_LINE)
            .then(|| String::from_utf8_lossy(line.trim_ascii_end()).into_owned());
        span
    }

    /// From where an entity starts to the end of that line.
    pub fn of_origin(&self, origin: Origin) -> Option<Span> {
        let start = self.in_input(origin.offset()?);
        let rest = &self.text[start..self.line_at(start).1.end];
        Some(self.of_input(start..start + rest.trim_ascii_end().len()))
    }

    /// What a pass said, with its place in the input.
    pub fn diagnostic(
        &self,
        make: fn(Topic, String) -> Diagnostic,
        message: Message,
    ) -> Diagnostic {
        let topic = if message.llvm_aborts { Topic::LlvmAborts } else { Topic::Pass };
        let mut diagnostic = make(topic, message.text);
        diagnostic.hint = message.hint;
        diagnostic.span = self.of_origin(message.origin);
        diagnostic
    }

    fn position(&self, offset: usize) -> Position {
        let offset = offset.min(self.text.len());
        let (index, line) = self.line_at(offset);
        let before = &self.text[line.start..offset];
        let mut position = Position::default();
        position.line = index as u32 + 1;
        position.column = before.len() as u32 + 1;
        position.utf16_column = String::from_utf8_lossy(before).encode_utf16().count() as u32;
        position
    }

    /// The index and the bytes of the line that holds `offset`, without its line feed.
    fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0)
                .chain(memchr::memchr_iter(b'\n', self.text).map(|at| at + 1))
                .collect()
        });
        let index = starts.partition_point(|&start| start <= offset) - 1;
        (index, starts[index]..starts.get(index + 1).map_or(self.text.len(), |next| next - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_columns_in_bytes_and_in_utf16() {
        let text = "one\r\n\u{1F30A} two\r\n";
        let span = Spans::new(text.as_bytes()).of_origin(Origin::at(10)).unwrap();
        assert_eq!((span.start.line, span.start.column, span.start.utf16_column), (2, 6, 3));
        assert_eq!((span.end.line, span.end.column), (2, 9));
        assert_eq!(span.line_text.as_deref(), Some("\u{1F30A} two"));
    }

    #[test]
    fn the_end_of_the_text_has_a_place() {
        let span = Spans::new(b"a\n").of_range(2..3);
        assert_eq!((span.start.line, span.start.column), (2, 1));
        assert_eq!(span.end, span.start);
    }
}
