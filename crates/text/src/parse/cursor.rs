//! Stepping over tokens.

use std::borrow::Cow;

use wavepass_ir::{MAX_NESTING, Symbol};

use super::{Parser, Result};
use crate::lexer::{Name, Token, common, token_at, unescape};

impl<'s> Parser<'s> {
    #[inline(never)]
    pub(super) fn advance(&mut self) {
        match common::token_at(self.source, self.text, self.token_end) {
            Some(found) => (self.token, self.at, self.token_end) = found,
            None => self.advance_slowly(),
        }
    }

    #[inline(never)]
    fn advance_slowly(&mut self) {
        (self.token, self.at, self.token_end) = token_at(self.source, self.token_end);
    }

    pub(super) fn peek(&self) -> Token<'s> {
        token_at(self.source, self.token_end).0
    }

    #[inline(always)]
    pub(super) fn is_at(&self, punct: u8) -> bool {
        matches!(self.token, Token::Punct(found) if found == punct)
    }

    #[inline]
    pub(super) fn eat(&mut self, punct: u8) -> bool {
        let found = self.is_at(punct);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub(super) fn expect(&mut self, punct: u8) -> Result<()> {
        if self.eat(punct) { Ok(()) } else { Err(self.expected_punct(punct)) }
    }

    #[cold]
    fn expected_punct(&self, punct: u8) -> Box<super::ParseError> {
        self.expected(&format!("`{}`", char::from(punct)))
    }

    #[inline]
    pub(super) fn word(&self) -> Option<&'s str> {
        match self.token {
            Token::Word(word) => Some(word),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let found = self.word() == Some(word);
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// Takes the current word if `meaning` knows it.
    #[inline]
    pub(super) fn eat_keyword<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let found = meaning(self.word()?)?;
        self.advance();
        Some(found)
    }

    #[inline]
    pub(super) fn keyword<T>(
        &mut self,
        what: &str,
        meaning: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T> {
        self.eat_keyword(meaning).ok_or_else(|| self.expected(what))
    }

    /// Takes `word:`, with or without space before the colon.
    pub(super) fn keyed_word(&mut self) -> Option<&'s str> {
        let word = match self.token {
            Token::Label(Name::Bare(word)) => str::from_utf8(word).ok()?,
            Token::Word(word) if self.peek() == Token::Punct(b':') => {
                self.advance();
                word
            }
            _ => return None,
        };
        self.advance();
        Some(word)
    }

    pub(super) fn string(&mut self) -> Result<Cow<'s, [u8]>> {
        let Token::String(text) = self.token else { return Err(self.expected("a string")) };
        self.advance();
        Ok(unescape(text))
    }

    pub(super) fn symbol(&mut self) -> Result<Symbol> {
        let text = self.string()?;
        Ok(self.module.symbol(text))
    }

    /// A string, of which an empty one means none.
    pub(super) fn optional_symbol(&mut self) -> Result<Option<Symbol>> {
        let text = self.string()?;
        Ok((!text.is_empty()).then(|| self.module.symbol(text)))
    }

    /// Items between commas, then `close`. The opening bracket has been read.
    #[inline]
    pub(super) fn list(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(b',') {
                return self.expect(close);
            }
        }
    }

    #[inline]
    pub(super) fn parenthesized<T>(
        &mut self,
        inner: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(b'(')?;
        let value = inner(self)?;
        self.expect(b')')?;
        Ok(value)
    }

    /// Takes a comma that goes on with the instruction, and leaves one that starts its attachments.
    #[inline]
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        if !self.is_at(b',') {
            return false;
        }
        let comma = self.at;
        self.advance();
        let goes_on = !matches!(self.token, Token::MetadataName(_));
        if !goes_on {
            (self.token, self.at, self.token_end) = (Token::Punct(b','), comma, comma + 1);
        }
        goes_on
    }

    /// Runs a rule that may lead back to itself.
    #[inline]
    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.too_deep(self.at));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }
}
