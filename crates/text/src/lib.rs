//! Textual IR: the lexer, the parser and the printer.
//! Internal to wavepass: nothing here is a stable interface.

mod lexer;
mod parse;
mod print;

pub use parse::{ParseError, ParseErrorKind, ParseOptions, Translation, parse, parse_translating};
pub use print::{PrintOptions, Printer, print, print_annotated, print_function, print_member};
