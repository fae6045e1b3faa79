//! A short cut for the tokens that make up nearly all of a module. It passes over each byte once,
//! and leaves whatever is unusual to the full rules, which it must agree with.

use super::{BLANK, CLASSES, DIGIT, NAME, Name, Token, WORD, skip_blanks};

/// Any number of this many digits fits in 32 bits.
const SAFE_DIGITS: usize = 9;

/// As [`super::token_at`], or `None` to ask it. `text` is `source` if that is UTF-8, or else empty.
#[inline(always)]
pub fn token_at<'s>(
    source: &'s [u8],
    text: &'s str,
    offset: usize,
) -> Option<(Token<'s>, usize, usize)> {
    let mut start = end_of(BLANK, source, offset);
    if byte_at(source, start) == b';' {
        start = source.len() - skip_blanks(&source[start..]).len();
    }
    let first = byte_at(source, start);
    let (token, end) = match first {
        b'=' | b',' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' => {
            (Token::Punct(first), start + 1)
        }
        b'%' | b'@' => {
            let (name, end) = match number(source, start + 1) {
                Some((number, end)) => (Name::Number(number), end),
                None => {
                    let end = end_of(NAME, source, start + 1);
                    let is_bare = end > start + 1 && !is(DIGIT, source, start + 1);
                    (Name::Bare(source.get(start + 1..end).filter(|_| is_bare)?), end)
                }
            };
            (if first == b'%' { Token::Local(name) } else { Token::Global(name) }, end)
        }
        b'!' if byte_at(source, start + 1).is_ascii_alphabetic() => {
            let end = end_of(NAME, source, start + 1);
            let name = source.get(start + 1..end).filter(|_| byte_at(source, end) != b'\\')?;
            (Token::MetadataName(name), end)
        }
        b'!' | b'#' => {
            let (id, end) = number(source, start + 1)?;
            (if first == b'!' { Token::MetadataId(id) } else { Token::AttrGroup(id) }, end)
        }
        b'0'..=b'9' => match end_of(DIGIT, source, start + 1) {
            end if byte_at(source, end) == b':' => {
                (Token::Label(Name::Number(number(source, start)?.0)), end + 1)
            }
            end => (Token::Int(source.get(start..alone(source, end)?)?), end),
        },
        b'-' if is(DIGIT, source, start + 1) => {
            let end = alone(source, end_of(DIGIT, source, start + 1))?;
            (Token::Int(source.get(start..end)?), end)
        }
        b'i' if is(DIGIT, source, start + 1) => match number(source, start + 1)? {
            (bits @ 1..=0x80_0000, end) => (Token::IntType(bits), alone(source, end)?),
            _ => return None,
        },
        // `u0x1` and `cc10` are no words.
        b'u' | b's' | b'c' if is(DIGIT, source, start + 1 + usize::from(first == b'c')) => {
            return None;
        }
        b'a'..=b'z' | b'A'..=b'Z' => {
            let end = end_of(WORD, source, start + 1);
            match byte_at(source, end) {
                b':' => (Token::Label(Name::Bare(source.get(start..end)?)), end + 1),
                _ => (Token::Word(text.get(start..alone(source, end)?)?), end),
            }
        }
        _ => return None,
    };
    Some((token, start, end))
}

/// Past the end lies a byte of no class.
#[inline(always)]
fn byte_at(source: &[u8], at: usize) -> u8 {
    if at < source.len() { source[at] } else { u8::MAX }
}

#[inline(always)]
fn is(class: u8, source: &[u8], at: usize) -> bool {
    CLASSES[usize::from(byte_at(source, at))] & class != 0
}

#[inline(always)]
fn end_of(class: u8, source: &[u8], mut at: usize) -> usize {
    while at < source.len() && CLASSES[usize::from(source[at])] & class != 0 {
        at += 1;
    }
    at
}

/// `end`, unless the token may go on as a label, a float or a longer word.
#[inline(always)]
fn alone(source: &[u8], end: usize) -> Option<usize> {
    if is(NAME, source, end) || byte_at(source, end) == b':' { None } else { Some(end) }
}

#[inline(always)]
fn number(source: &[u8], start: usize) -> Option<(u32, usize)> {
    let (mut value, mut end) = (0u32, start);
    while let digit @ b'0'..=b'9' = byte_at(source, end) {
        value = value.wrapping_mul(10).wrapping_add(u32::from(digit - b'0'));
        end += 1;
    }
    if end > start && end - start <= SAFE_DIGITS { Some((value, end)) } else { None }
}

#[cfg(test)]
mod tests {
    /// Every string of up to five of these pieces.
    #[test]
    fn agrees_with_the_full_rules() {
        let pieces = [
            "%", "!", "#", "0", "99999", "i", "c", "u", "X", "x", ";\n", ".", "-", ":", " ", ",",
            "é", "\\",
        ];
        let mut taken = 0;
        for mut number in 0..(pieces.len() + 1).pow(5) {
            let mut text = String::new();
            while number > 0 {
                text += pieces.get(number % (pieces.len() + 1)).unwrap_or(&"");
                number /= pieces.len() + 1;
            }
            if let Some(found) = super::token_at(text.as_bytes(), &text, 0) {
                assert_eq!(found, crate::lexer::token_at(text.as_bytes(), 0), "in {text:?}");
                taken += 1;
            }
        }
        assert!(taken > 100_000, "the short cut took only {taken} strings");
    }
}
