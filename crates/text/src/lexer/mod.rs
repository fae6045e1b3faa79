//! The tokens of textual IR. The first byte picks a rule, so no rule is tried in vain.

pub mod common;

use std::borrow::Cow;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_until, take_while, take_while1};
use nom::character::complete::{char, digit0, digit1, hex_digit1, one_of};
use nom::combinator::{opt, recognize};
use nom::sequence::delimited;
use nom::{IResult, Parser};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Token<'s> {
    End,
    /// Text that is no token, and why.
    Invalid(&'static str),
    Punct(u8),
    Ellipsis,
    Word(&'s str),
    /// `i32`
    IntType(u32),
    /// `name:`
    Label(Name<'s>),
    /// `@name`
    Global(Name<'s>),
    /// `%name`
    Local(Name<'s>),
    /// `$name`
    Comdat(Name<'s>),
    /// `!name`, with its escapes.
    MetadataName(&'s [u8]),
    /// `!0`
    MetadataId(u32),
    /// `#0`
    AttrGroup(u32),
    /// `^0`
    SummaryId,
    /// What is between the quotes, with its escapes.
    String(&'s [u8]),
    /// `-12`, `u0xFF` or `s0xFF`, as written.
    Int(&'s [u8]),
    /// `1.5e3` or `0xH3C00`, as written.
    Float(&'s [u8]),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Name<'s> {
    Bare(&'s [u8]),
    /// What is between the quotes, with its escapes.
    Quoted(&'s [u8]),
    Number(u32),
}

/// Why there is no token here.
#[derive(Debug)]
struct Invalid(&'static str);

impl nom::error::ParseError<&[u8]> for Invalid {
    fn from_error_kind(_: &[u8], _: nom::error::ErrorKind) -> Self {
        Invalid("this is not a token of LLVM IR")
    }

    fn append(_: &[u8], _: nom::error::ErrorKind, other: Self) -> Self {
        other
    }
}

type Lexed<'s, T> = IResult<&'s [u8], T, Invalid>;

fn invalid<'s, T>(why: &'static str) -> Lexed<'s, T> {
    Err(nom::Err::Failure(Invalid(why)))
}

const WORD: u8 = 1;
const NAME: u8 = 2;
const BLANK: u8 = 4;
const DIGIT: u8 = 8;
/// A byte of a name, other than `$`.
const PLAIN: u8 = 16;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' => DIGIT | WORD | NAME | PLAIN,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => WORD | NAME | PLAIN,
            b'-' | b'.' => NAME | PLAIN,
            b'$' => NAME,
            b' ' | b'\t' | b'\n' | b'\r' | 0 => BLANK,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn is(class: u8) -> impl Fn(u8) -> bool {
    move |byte| CLASSES[usize::from(byte)] & class != 0
}

/// Whether `byte` may stand in a name without quotes.
#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    is(NAME)(byte)
}

/// Whether the printer leaves a name of these bytes without quotes, unless it starts with a digit.
pub fn is_printed_bare(name: &[u8]) -> bool {
    let mut shared = PLAIN;
    for &byte in name {
        shared &= CLASSES[usize::from(byte)];
    }
    shared != 0
}

/// The first token at or after `offset`, and where it starts and ends.
pub fn token_at(source: &[u8], offset: usize) -> (Token<'_>, usize, usize) {
    let input = skip_blanks(&source[offset..]);
    let start = source.len() - input.len();
    match token(input) {
        Ok((rest, token)) => (token, start, source.len() - rest.len()),
        Err(nom::Err::Error(Invalid(why)) | nom::Err::Failure(Invalid(why))) => {
            (Token::Invalid(why), start, start + 1)
        }
        Err(nom::Err::Incomplete(_)) => unreachable!("every rule takes the input as complete"),
    }
}

fn skip_blanks(mut input: &[u8]) -> &[u8] {
    loop {
        input = match input {
            [byte, rest @ ..] if is(BLANK)(*byte) => rest,
            [b';', rest @ ..] => &rest[memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())..],
            [b'/', b'*', ..] => match block_comment(input) {
                Ok((rest, _)) => rest,
                Err(_) => return input,
            },
            _ => return input,
        }
    }
}

fn block_comment(input: &[u8]) -> Lexed<'_, &[u8]> {
    delimited(tag("/*"), take_until("*/"), tag("*/")).parse(input)
}

#[inline]
fn token(input: &[u8]) -> Lexed<'_, Token<'_>> {
    let Some((&first, rest)) = input.split_first() else { return Ok((input, Token::End)) };
    match first {
        b'=' | b',' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'*' | b'|'
        | b':' => Ok((rest, Token::Punct(first))),
        b'%' => name.map(Token::Local).parse(rest),
        b'@' => name.map(Token::Global).parse(rest),
        b'!' => metadata(rest),
        b'#' => match rest {
            [b'0'..=b'9', ..] => id.map(Token::AttrGroup).parse(rest),
            _ => Ok((rest, Token::Punct(first))),
        },
        b'^' => id.map(|_| Token::SummaryId).parse(rest),
        b'"' => match quoted(input)? {
            ([b':', rest @ ..], text) => Ok((rest, Token::Label(quoted_name(text)?.1))),
            (rest, text) => Ok((rest, Token::String(text))),
        },
        b'+' => recognize((char('+'), digit1, fraction)).map(Token::Float).parse(input),
        b'/' if rest.starts_with(b"*") => invalid("this comment has no closing `*/`"),
        _ => label_or_literal(input),
    }
}

#[inline]
fn label_or_literal(input: &[u8]) -> Lexed<'_, Token<'_>> {
    let (after, text) = take_while1(is(NAME)).parse(input)?;
    if let [b':', rest @ ..] = after {
        let is_number = text.iter().all(u8::is_ascii_digit);
        let name = if is_number { Name::Number(id(text)?.1) } else { Name::Bare(text) };
        return Ok((rest, Token::Label(name)));
    }
    match input {
        [b'i', b'0'..=b'9', ..] => match id(&input[1..]) {
            Ok((rest, bits @ 1..=0x80_0000)) => Ok((rest, Token::IntType(bits))),
            _ => invalid("an integer type has from 1 to 8388608 bits"),
        },
        [b'0', b'x', ..] => {
            recognize((tag("0x"), opt(one_of("KLMHR")), hex_digit1)).map(Token::Float).parse(input)
        }
        [b'0'..=b'9' | b'-', ..] => decimal(input),
        [b'u' | b's', b'0', b'x', ..] => {
            recognize((one_of("us"), tag("0x"), hex_digit1)).map(Token::Int).parse(input)
        }
        [b'c', b'c', b'0'..=b'9', ..] => Ok((&input[2..], Token::Word("cc"))),
        [b'$', rest @ ..] => name.map(Token::Comdat).parse(rest),
        [b'.', ..] => tag("...").map(|_| Token::Ellipsis).parse(input),
        _ => take_while1(is(WORD)).map_res(str::from_utf8).map(Token::Word).parse(input),
    }
}

impl<E> nom::error::FromExternalError<&[u8], E> for Invalid {
    fn from_external_error(input: &[u8], kind: nom::error::ErrorKind, _: E) -> Self {
        nom::error::ParseError::from_error_kind(input, kind)
    }
}

#[inline]
fn decimal(input: &[u8]) -> Lexed<'_, Token<'_>> {
    let (rest, whole) = recognize((opt(char('-')), digit1)).parse(input)?;
    if !rest.starts_with(b".") {
        return Ok((rest, Token::Int(whole)));
    }
    let (rest, fraction) = fraction(rest)?;
    Ok((rest, Token::Float(&input[..whole.len() + fraction.len()])))
}

fn fraction(input: &[u8]) -> Lexed<'_, &[u8]> {
    recognize((char('.'), digit0, opt((one_of("eE"), opt(one_of("+-")), digit1)))).parse(input)
}

#[inline]
fn id(input: &[u8]) -> Lexed<'_, u32> {
    let (rest, digits) = digit1(input)?;
    match decimal_value(digits).and_then(|number| u32::try_from(number).ok()) {
        Some(number) => Ok((rest, number)),
        None => invalid("this number does not fit in 32 bits"),
    }
}

/// `None` unless `digits` are decimal digits, and their value fits.
pub fn decimal_value(digits: &[u8]) -> Option<u64> {
    let mut value = 0u64;
    for digit in digits {
        // In wasm, `checked_mul` is a call that multiplies in 128 bits.
        if !digit.is_ascii_digit() || value > u64::MAX / 10 {
            return None;
        }
        value = (value * 10).checked_add(u64::from(digit - b'0'))?;
    }
    Some(value)
}

#[inline]
fn name(input: &[u8]) -> Lexed<'_, Name<'_>> {
    match input {
        [b'0'..=b'9', ..] => id.map(Name::Number).parse(input),
        [b'"', ..] => {
            let (rest, text) = quoted(input)?;
            Ok((rest, quoted_name(text)?.1))
        }
        _ => alt((take_while1(is(NAME)).map(Name::Bare), |_| {
            invalid("a name must follow this sign")
        }))
        .parse(input),
    }
}

fn quoted(input: &[u8]) -> Lexed<'_, &[u8]> {
    match memchr::memchr(b'"', &input[1..]) {
        Some(len) => Ok((&input[len + 2..], &input[1..=len])),
        None => invalid("this string has no closing quote"),
    }
}

fn quoted_name(text: &[u8]) -> Lexed<'_, Name<'_>> {
    if unescape(text).contains(&0) {
        return invalid("a name cannot hold a zero byte");
    }
    Ok((&[], Name::Quoted(text)))
}

/// What follows a `!`.
#[inline]
fn metadata(input: &[u8]) -> Lexed<'_, Token<'_>> {
    if input.first().is_some_and(u8::is_ascii_digit) {
        return id.map(Token::MetadataId).parse(input);
    }
    let (rest, name) = take_while(|byte| is(NAME)(byte) || byte == b'\\').parse(input)?;
    Ok((rest, if name.is_empty() { Token::Punct(b'!') } else { Token::MetadataName(name) }))
}

/// Turns `\\` and `\41` into their bytes. Any other backslash stays.
#[inline]
pub fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'\\') {
        return Cow::Borrowed(text);
    }
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text);
    while let Some(&first) = rest.first() {
        let (byte, len) = match *rest {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => match (digit(high), digit(low)) {
                (Some(high), Some(low)) => ((high << 4 | low) as u8, 3),
                _ => (first, 1),
            },
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
    Cow::Owned(bytes)
}
