//! The buffer that is printed into, and the spellings of strings, names and numbers.

use crate::lexer::{is_name_byte, is_printed_bare};

/// Bytes, since `std::fmt` would take most of the printer's time.
#[derive(Default)]
pub(super) struct Output(pub Vec<u8>);

/// Appends each piece to a printer's output.
macro_rules! put {
    ($printer:expr, $($piece:expr),+ $(,)?) => {{
        $($crate::print::output::Piece::write($piece, &mut $printer.out.0);)+
    }};
}
pub(super) use put;

pub(super) trait Piece {
    fn write(self, out: &mut Vec<u8>);
}

impl Piece for &[u8] {
    #[inline]
    fn write(self, out: &mut Vec<u8>) {
        out.extend_from_slice(self);
    }
}

impl Piece for &str {
    #[inline]
    fn write(self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.as_bytes());
    }
}

/// Only for ASCII.
impl Piece for char {
    #[inline]
    fn write(self, out: &mut Vec<u8>) {
        out.push(self as u8);
    }
}

impl Piece for bool {
    fn write(self, out: &mut Vec<u8>) {
        if self { "true" } else { "false" }.write(out);
    }
}

macro_rules! decimal_pieces {
    ($($int:ty),*) => {$(
        impl Piece for $int {
            fn write(self, out: &mut Vec<u8>) {
                itoa::Buffer::new().format(self).write(out);
            }
        }
    )*};
}

decimal_pieces!(u32, u64, i64, usize);

/// The word, if the condition holds.
pub(super) struct When(pub bool, pub &'static str);

impl Piece for When {
    #[inline]
    fn write(self, out: &mut Vec<u8>) {
        if self.0 {
            self.1.write(out);
        }
    }
}

fn hex_escape(byte: u8, out: &mut Vec<u8>) {
    let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
    out.extend_from_slice(&[b'\\', digit(byte >> 4), digit(byte & 15)]);
}

/// A string, between quotes and with escapes.
pub(super) struct Quoted<'a>(pub &'a [u8]);

impl Piece for Quoted<'_> {
    fn write(self, out: &mut Vec<u8>) {
        out.reserve(self.0.len() + 2);
        out.push(b'"');
        for &byte in self.0 {
            match byte {
                b'\\' => out.extend_from_slice(br"\\"),
                b' '..=b'~' if byte != b'"' => out.push(byte),
                _ => hex_escape(byte, out),
            }
        }
        out.push(b'"');
    }
}

/// The name of a value, a type or a comdat, quoted if it needs to be.
pub(super) struct Identifier<'a>(pub &'a [u8]);

impl Piece for Identifier<'_> {
    #[inline]
    fn write(self, out: &mut Vec<u8>) {
        let is_bare =
            self.0.first().is_some_and(|first| !first.is_ascii_digit()) && is_printed_bare(self.0);
        if is_bare { self.0.write(out) } else { Quoted(self.0).write(out) }
    }
}

/// `!name`, which has escapes but no quotes.
pub(super) struct MetadataName<'a>(pub &'a [u8]);

impl Piece for MetadataName<'_> {
    fn write(self, out: &mut Vec<u8>) {
        out.push(b'!');
        for (index, &byte) in self.0.iter().enumerate() {
            if is_name_byte(byte) && (index > 0 || !byte.is_ascii_digit()) {
                out.push(byte);
            } else {
                hex_escape(byte, out);
            }
        }
    }
}
