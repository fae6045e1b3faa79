//! Textual IR: the lexer, the parser, the upgrade of old IR, and the printer.
//! Internal to wavepass: nothing here is a stable interface.

mod lexer;
mod parse;
mod print;
mod upgrade;

pub use parse::{ParseError, ParseErrorKind, ParseOptions, parse};
pub use print::{PrintOptions, Printer, print, print_annotated, print_function};
