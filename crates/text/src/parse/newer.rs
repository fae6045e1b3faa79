//! The syntax of LLVM 23 and later. Each form is tried only where LLVM 22 would refuse the text.

use wavepass_ir::{ApFloat, Attribute, Flags, FloatKind, Type, Value};

use super::{At, Parser, Result};
use crate::lexer::{Token, is_name_byte};

/// A form that was read as its equal in LLVM 22.
#[derive(Clone, Debug)]
pub struct Translation {
    /// What was read as what.
    pub description: &'static str,
    /// The offset of its first use.
    pub at: usize,
}

const NO_EQUAL: &str = "is newer than LLVM 22, and has no equal there";

/// What to say of a word that only later releases have.
pub(super) fn refusal(word: &str) -> Option<String> {
    let what = match word {
        _ if word.strip_prefix('b').is_some_and(|bits| bits.parse::<u32>().is_ok()) => "byte type",
        "noipa" | "flatten" | "prefalign" => "attribute",
        "bitinsert" | "bitextract" => "instruction",
        "fminimumnum" | "fmaximumnum" => "atomic operation",
        "elementwise" => "form of atomic access",
        _ => return None,
    };
    Some(format!("the {what} `{word}` {NO_EQUAL}"))
}

/// `d.dddddde+dd`. No other decimal is taken for a newer one, as it is more likely a mistake.
fn is_as_printed(decimal: &[u8]) -> bool {
    let unsigned = decimal.strip_prefix(b"-").unwrap_or(decimal);
    matches!(unsigned, [_, b'.', _, _, _, _, _, _, b'e', b'+' | b'-', _, _, ..])
}

fn newer_float(literal: &str, kind: FloatKind) -> Option<ApFloat> {
    if let Some(digits) = literal.strip_prefix("f0x") {
        let bits = u128::from_str_radix(digits, 16).ok()?;
        return (bits.checked_shr(kind.bits()).unwrap_or(0) == 0)
            .then(|| ApFloat::from_bits(kind, bits));
    }
    let (is_negative, unsigned) = (literal.starts_with('-'), literal.strip_prefix(['+', '-']));
    let payload = |prefix: &str| {
        u128::from_str_radix(unsigned?.strip_prefix(prefix)?.strip_suffix(')')?, 16).ok()
    };
    let magnitude = match unsigned {
        Some("inf") => ApFloat::infinity(kind),
        Some("qnan") => ApFloat::nan(kind),
        _ if let Some(payload) = payload("nan(0x") => ApFloat::nan_with(kind, payload, true),
        _ if let Some(payload) = payload("snan(0x") => ApFloat::nan_with(kind, payload, false),
        _ if literal.contains("0x") => return ApFloat::from_text(kind, literal),
        _ => return None,
    };
    Some(magnitude.negated_if(is_negative))
}

impl Parser<'_> {
    #[cold]
    pub(super) fn translated(&mut self, at: At, description: &'static str) {
        if self.translations.iter().all(|known| known.description != description) {
            self.translations.push(Translation { description, at });
        }
    }

    /// `f0x3F800000`, `+inf`, `-nan(0x1)` or `0x1.8p3`, which LLVM 22's tokens cut in pieces.
    pub(super) fn newer_float(&mut self, ty: Type) -> Option<Value> {
        let kind = self.module.float_kind(ty)?;
        let rest = &self.source[self.at..];
        let length =
            |text: &[u8]| text.iter().take_while(|&&it| is_name_byte(it) || it == b'+').count();
        let mut end = length(rest);
        if rest[..end].ends_with(b"nan") && rest.get(end) == Some(&b'(') {
            end += 2 + length(&rest[end + 1..]);
        }
        let literal = rest.get(..end).filter(|_| end <= super::numbers::MAX_DIGITS)?;
        let value = newer_float(str::from_utf8(literal).ok()?, kind)?;
        self.translated(self.at, "floats such as `f0x3F800000` and `+inf` as their values");
        self.token_end = self.at + end;
        self.advance();
        Some(self.module.const_float(ty, value))
    }

    /// A decimal that is no exact value of its type. Later releases round it, and print such ones.
    pub(super) fn rounded_decimal(&mut self, decimal: &[u8], kind: FloatKind) -> Option<ApFloat> {
        let text = str::from_utf8(decimal).ok().filter(|_| is_as_printed(decimal))?;
        let value = ApFloat::from_text(kind, text).filter(|value| value.is_finite())?;
        self.translated(self.at, "inexact decimals as the nearest value of their type");
        Some(value)
    }

    /// Adds the equals of the function attribute that stands here, if one does.
    pub(super) fn newer_attribute(&mut self, attributes: &mut Vec<Attribute>) -> Result<bool> {
        let at = self.at;
        if self.eat_word("nooutline") {
            self.translated(at, "`nooutline` as `\"nooutline\"`");
            attributes.push(self.module.string_attribute("nooutline", ""));
        } else if self.eat_word("denormal_fpenv") {
            self.translated(at, "`denormal_fpenv` as `\"denormal-fp-math\"` and its `-f32` twin");
            let [usual, float] = self.parenthesized(Self::denormal_modes)?;
            let (module, default) = (&self.module, "ieee,ieee");
            attributes.extend(
                (usual != default).then(|| module.string_attribute("denormal-fp-math", &usual)),
            );
            attributes.extend(
                (float != usual).then(|| module.string_attribute("denormal-fp-math-f32", &float)),
            );
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// The mode of most types, and that of `float`.
    fn denormal_modes(&mut self) -> Result<[String; 2]> {
        let is_at_float =
            |parser: &Self| matches!(parser.token, Token::Word("float") | Token::Label(_));
        let usual = if is_at_float(self) { "ieee,ieee".to_owned() } else { self.denormal_mode()? };
        self.eat(b',');
        if !is_at_float(self) {
            return Ok([usual.clone(), usual]);
        }
        let at = self.at;
        let is_float = self.keyed_word() == Some("float");
        self.require(is_float, at, "only `float:` can have a denormal mode of its own")?;
        Ok([usual, self.denormal_mode()?])
    }

    /// `output|input`, or one word for both.
    fn denormal_mode(&mut self) -> Result<String> {
        let kind = |parser: &mut Self| {
            parser.keyword("a denormal mode, such as `preservesign`", |word| match word {
                "ieee" => Some("ieee"),
                "dynamic" => Some("dynamic"),
                "preservesign" => Some("preserve-sign"),
                "positivezero" => Some("positive-zero"),
                _ => None,
            })
        };
        let output = kind(self)?;
        let input = if self.eat(b'|') { kind(self)? } else { output };
        Ok(format!("{output},{input}"))
    }

    /// Such flags only allow more, so the conversion is right without them.
    pub(super) fn skip_fast_math_on_conversion(&mut self) {
        let at = self.at;
        if !self.flags(Flags::FAST).is_empty() {
            self.translated(at, "`sitofp` and `uitofp` without their fast-math flags");
        }
    }

    /// A pointer's entry can say that its null is all zeros, as it always is in LLVM 22.
    pub(super) fn older_layout(&mut self, layout: Vec<u8>, at: At) -> Result<Vec<u8>> {
        let entries = || layout.split(|&byte| byte == b'-');
        let has_flag = |entry: &[u8], flag: u8| {
            let mut letters = entry.iter().take_while(|byte| byte.is_ascii_alphabetic());
            letters.next() == Some(&b'p') && letters.any(|&letter| letter == flag)
        };
        if let Some(entry) = entries().find(|&entry| entry == b"ve" || has_flag(entry, b'o')) {
            let entry = String::from_utf8_lossy(entry);
            return Err(self.error_at(at, format!("the layout's `{entry}` {NO_EQUAL}")));
        }
        if !entries().any(|entry| has_flag(entry, b'z')) {
            return Ok(layout);
        }
        self.translated(at, "the layout without the `z` of its pointers");
        let older = entries().map(|entry| {
            let mut older = entry.to_vec();
            if has_flag(entry, b'z') {
                older.remove(entry.iter().take_while(|&&byte| byte != b'z').count());
            }
            older
        });
        Ok(older.collect::<Vec<_>>().join(&b'-'))
    }
}
