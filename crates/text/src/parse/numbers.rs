//! Integer and floating-point literals, alignments and address spaces.

use wavepass_ir::{Align, ApFloat, ApInt, FloatKind, Type, parse_double};

use super::{ParseErrorKind, Parser, Result};
use crate::lexer::{Token, decimal_value};

/// Enough for any value of an `i65536`. Reading and printing digits takes quadratic time.
pub(super) const MAX_DIGITS: usize = 20_000;

/// An integer as written, in the fewest bits that hold it.
pub(super) struct IntLiteral {
    pub value: ApInt,
    pub signed: bool,
}

impl IntLiteral {
    pub fn with_bits(&self, bits: u32) -> ApInt {
        if self.signed { self.value.sext_or_trunc(bits) } else { self.value.zext_or_trunc(bits) }
    }

    /// The number of bits that hold it together with a sign.
    pub fn signed_bits(&self) -> u32 {
        if self.signed { self.value.significant_bits() } else { self.value.active_bits() + 1 }
    }
}

impl Parser<'_> {
    fn check_length(&self, number: &[u8]) -> Result<()> {
        if number.len() <= MAX_DIGITS {
            return Ok(());
        }
        let message = format!("a number may have at most {MAX_DIGITS} digits");
        Err(self.error(message).of_kind(ParseErrorKind::Limit))
    }

    pub(super) fn int_literal(&mut self) -> Result<IntLiteral> {
        let Token::Int(text) = self.token else { return Err(self.expected("an integer")) };
        self.check_length(text)?;
        let value = match text {
            [b'u' | b's', _, _, digits @ ..] => ApInt::parse(digits, 16),
            [b'-', digits @ ..] => ApInt::parse(digits, 10).map(|magnitude| {
                let value = magnitude.zext(magnitude.bits() + 1).neg();
                value.sext_or_trunc(value.significant_bits())
            }),
            digits => ApInt::parse(digits, 10),
        };
        let value = value.ok_or_else(|| self.expected("an integer"))?;
        self.advance();
        Ok(IntLiteral { value, signed: matches!(text[0], b'-' | b's') })
    }

    /// An integer, cut or extended to `bits`.
    #[inline]
    pub(super) fn int_with_bits(&mut self, bits: u32) -> Result<ApInt> {
        if let Token::Int(digits) = self.token
            && let Some(value) = decimal_value(digits)
        {
            self.advance();
            return Ok(ApInt::new(bits, value));
        }
        Ok(self.int_literal()?.with_bits(bits))
    }

    #[inline]
    pub(super) fn unsigned(&mut self, max: u64) -> Result<u64> {
        let value = match self.token {
            Token::Int([b'u', _, _, digits @ ..]) => {
                ApInt::parse(digits, 16).and_then(|value| value.to_u64())
            }
            Token::Int(digits) => decimal_value(digits),
            _ => None,
        };
        match value.filter(|&value| value <= max) {
            Some(value) => {
                self.advance();
                Ok(value)
            }
            None => Err(self.expected(&format!("an integer from 0 to {max}"))),
        }
    }

    #[inline]
    pub(super) fn u32(&mut self) -> Result<u32> {
        Ok(self.unsigned(u32::MAX.into())? as u32)
    }

    pub(super) fn signed(&mut self, min: i64, max: i64) -> Result<i64> {
        let at = self.at;
        let literal = self.int_literal()?;
        let value = (literal.signed_bits() <= 64).then(|| literal.with_bits(64).low_u64() as i64);
        value.filter(|value| (min..=max).contains(value)).ok_or_else(|| {
            let found = self.spelling(at);
            self.error_at(at, format!("expected an integer from {min} to {max}, found `{found}`"))
        })
    }

    pub(super) fn float_literal(&mut self, text: &[u8], ty: Type) -> Result<ApFloat> {
        self.check_length(text)?;
        let Some(kind) = self.module.float_kind(ty) else {
            return Err(self.wrong_type(self.at, "a floating-point type before this number", ty));
        };
        let value = float_value(text, kind).or_else(|| self.rounded_decimal(text, kind));
        let value = value.ok_or_else(|| {
            let (number, ty) = (self.spelling(self.at), self.type_text(ty));
            self.error(format!("`{number}` is not exactly a value of the type `{ty}`"))
        })?;
        self.advance();
        Ok(value)
    }

    /// The number after `align`.
    #[inline]
    pub(super) fn alignment(&mut self) -> Result<Align> {
        let at = self.at;
        let align = Align::new(self.unsigned(u64::MAX)?).filter(|&align| align <= Align::MAX);
        align.ok_or_else(|| self.error_at(at, "an alignment is a power of two, up to 4294967296"))
    }

    #[inline]
    pub(super) fn optional_alignment(&mut self) -> Result<Option<Align>> {
        if self.eat_word("align") { self.alignment().map(Some) } else { Ok(None) }
    }

    #[inline]
    pub(super) fn optional_address_space(&mut self) -> Result<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.parenthesized(Self::address_space).map(Some)
    }

    fn address_space(&mut self) -> Result<u32> {
        if !matches!(self.token, Token::String(_)) {
            return Ok(self.unsigned(0xff_ffff)? as u32);
        }
        let at = self.at;
        let name = self.string()?;
        let layout = &self.module.data_layout;
        match &*name {
            b"A" => Ok(layout.alloca_address_space()),
            b"G" => Ok(layout.globals_address_space()),
            b"P" => Ok(layout.program_address_space()),
            name => layout.named_address_space(name).ok_or_else(|| {
                self.error_at(at, "the data layout has no address space of this name")
            }),
        }
    }

    /// Where functions live, unless `addrspace` says otherwise.
    pub(super) fn program_address_space(&mut self) -> Result<u32> {
        Ok(self
            .optional_address_space()?
            .unwrap_or(self.module.data_layout.program_address_space()))
    }
}

fn float_value(text: &[u8], kind: FloatKind) -> Option<ApFloat> {
    let text = str::from_utf8(text).ok()?;
    let Some(hex) = text.strip_prefix("0x") else {
        return ApFloat::from_double_literal(kind, parse_double(text)?.to_bits());
    };
    let number = |digits: &str| match digits {
        "" => Some(0),
        _ => u64::from_str_radix(digits, 16).ok().map(u128::from),
    };
    let digits = &hex[1..];
    // The two halves of a 128-bit number are written low half first.
    let swapped = || match digits.split_at_checked(16) {
        Some((low, high)) => Some(number(high)? << 64 | number(low)?),
        None => Some(number(digits)? << 64),
    };
    let (written, bits) = match hex.as_bytes()[0] {
        b'H' => (FloatKind::Half, number(digits)? & 0xffff),
        b'R' => (FloatKind::BFloat, number(digits)? & 0xffff),
        b'K' => {
            let (high, low) = digits.split_at(digits.len().min(4));
            (FloatKind::X86Fp80, number(high)? << 64 | number(low)?)
        }
        b'L' => (FloatKind::Fp128, swapped()?),
        b'M' => (FloatKind::PpcFp128, swapped()?),
        _ => return ApFloat::from_double_literal(kind, number(hex)? as u64),
    };
    (written == kind).then(|| ApFloat::from_bits(kind, bits))
}
