//! What the parser says when it stops. The place is the one that LLVM names.

use std::ops::Range;

use wavepass_ir::{MAX_NESTING, Type};

use super::{At, Parser, Result};
use crate::lexer::{Token, token_at};

#[derive(Clone, Debug)]
pub struct ParseError {
    pub kind: ParseErrorKind,
    /// The bytes of the token that the error is about.
    pub span: Range<usize>,
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ParseErrorKind {
    Invalid,
    /// A global or a metadata node is used but not defined, which `allow_incomplete` forgives.
    Incomplete,
    /// The text may be valid, but it is past one of the stated limits.
    Limit,
}

impl ParseError {
    pub(super) fn hint(mut self: Box<Self>, hint: impl Into<String>) -> Box<Self> {
        self.hint = Some(hint.into());
        self
    }

    pub(super) fn of_kind(mut self: Box<Self>, kind: ParseErrorKind) -> Box<Self> {
        self.kind = kind;
        self
    }
}

/// How much of a token an error message repeats.
const MAX_QUOTED: usize = 40;

impl Parser<'_> {
    #[cold]
    pub(super) fn error_at(&self, at: At, message: impl Into<String>) -> Box<ParseError> {
        let (token, start, end) = token_at(self.source, at);
        let word = if let Token::Word(word) = token { word } else { "" };
        let message = super::newer::refusal(word).unwrap_or_else(|| message.into());
        let hint = super::removed::advice(word).map(str::to_owned);
        Box::new(ParseError { kind: ParseErrorKind::Invalid, span: start..end, message, hint })
    }

    #[cold]
    pub(super) fn error(&self, message: impl Into<String>) -> Box<ParseError> {
        self.error_at(self.at, message)
    }

    #[cold]
    pub(super) fn expected(&self, what: &str) -> Box<ParseError> {
        match self.token {
            Token::Invalid(why) => self.error(format!("expected {what}, but {why}")),
            Token::End => self.error(format!("expected {what}, found the end of the text")),
            _ => self.error(format!("expected {what}, found `{}`", self.spelling(self.at))),
        }
    }

    /// The token at `at`, as written.
    pub(super) fn spelling(&self, at: At) -> String {
        let (_, start, end) = token_at(self.source, at);
        let text = String::from_utf8_lossy(&self.source[start..end.min(start + MAX_QUOTED)]);
        let line = text.lines().next().unwrap_or_default();
        if line.len() < end - start { format!("{line}...") } else { line.to_owned() }
    }

    #[inline]
    pub(super) fn require(&self, holds: bool, at: At, message: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error_at(at, message)) }
    }

    /// Fails with "expected `what`, found" the type, unless `holds`.
    #[inline]
    pub(super) fn require_type(&self, holds: bool, at: At, what: &str, found: Type) -> Result<()> {
        if holds { Ok(()) } else { Err(self.wrong_type(at, what, found)) }
    }

    #[cold]
    pub(super) fn wrong_type(&self, at: At, what: &str, found: Type) -> Box<ParseError> {
        self.error_at(at, format!("expected {what}, found the type `{}`", self.type_text(found)))
    }

    /// `what` names the place that asks for the type `wanted`.
    #[inline]
    pub(super) fn require_same(&self, wanted: Type, found: Type, at: At, what: &str) -> Result<()> {
        if wanted == found { Ok(()) } else { Err(self.mismatch(wanted, found, at, what)) }
    }

    #[cold]
    fn mismatch(&self, wanted: Type, found: Type, at: At, what: &str) -> Box<ParseError> {
        let (wanted, found) = (self.type_text(wanted), self.type_text(found));
        self.error_at(at, format!("{what} must have the type `{wanted}`, but has `{found}`"))
    }

    #[cold]
    pub(super) fn too_deep(&self, at: At) -> Box<ParseError> {
        let message =
            format!("types, constants and inline metadata may nest at most {MAX_NESTING} deep");
        self.error_at(at, message).of_kind(ParseErrorKind::Limit)
    }
}
