//! Numeric blocks: `[[#%x,NAME:expression]]`.

use crate::variables::{Kind, Variables, take_name, whole_name};
use crate::{eat, lossy, take_count, take_while};

const NESTING_LIMIT: usize = 64;

type Operator = fn(i128, i128) -> Option<i128>;

/// How a number is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Format {
    /// `u`, `d`, `x` or `X`.
    letter: u8,
    least_digits: usize,
    has_0x: bool,
}

impl Format {
    pub const UNSIGNED: Self = Self { letter: b'u', least_digits: 0, has_0x: false };

    fn parse(mut text: &[u8]) -> Option<Self> {
        let rest = &mut text;
        eat(rest, "%").then_some(())?;
        let has_0x = eat(rest, "#");
        let least_digits = if eat(rest, ".") { take_count(rest)? as usize } else { 0 };
        let letter = match **rest {
            [] => b'u',
            [letter @ (b'u' | b'd' | b'x' | b'X')] => letter,
            _ => return None,
        };
        let format = Self { letter, least_digits, has_0x };
        (least_digits <= 255 && (format.is_hex() || !has_0x)).then_some(format)
    }

    fn is_hex(self) -> bool {
        matches!(self.letter, b'x' | b'X')
    }

    /// The regular expression for any number in this format.
    pub fn wildcard(self) -> String {
        let (sign, letters) = match self.letter {
            b'd' => ("-?", ""),
            b'x' => ("", "a-f"),
            b'X' => ("", "A-F"),
            _ => ("", ""),
        };
        let start = if self.has_0x { "0x" } else { sign };
        match self.least_digits {
            0 => format!("{start}[0-9{letters}]+"),
            count => format!("{start}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{count}}}"),
        }
    }

    pub fn write(self, value: i128) -> Result<String, String> {
        if value < 0 && self.letter != b'd' {
            return Err(format!("{value} is negative, but its format is not %d"));
        }
        let (size, width) = (value.unsigned_abs(), self.least_digits);
        let digits = match self.letter {
            b'x' => format!("{size:0width$x}"),
            b'X' => format!("{size:0width$X}"),
            _ => format!("{size:0width$}"),
        };
        let start = if value < 0 {
            "-"
        } else if self.has_0x {
            "0x"
        } else {
            ""
        };
        Ok(format!("{start}{digits}"))
    }

    pub fn read(self, text: &[u8]) -> Result<i128, String> {
        number(&text[if self.has_0x { 2 } else { 0 }..], if self.is_hex() { 16 } else { 10 })
    }
}

fn number(digits: &[u8], radix: u32) -> Result<i128, String> {
    let digits = lossy(digits);
    i128::from_str_radix(&digits, radix)
        .map_err(|_| format!("'{digits}' is not a number within the limit of 128 bits"))
}

enum Term {
    Literal(i128),
    Variable(String),
    Apply(Operator),
}

pub(crate) struct Numeric {
    pub format: Format,
    pub defines: Option<String>,
    /// In postfix order; empty if any number will do.
    terms: Vec<Term>,
}

impl Numeric {
    /// `text` is what follows the `#`, and `line` the value of `@LINE`.
    pub fn parse(
        mut text: &[u8],
        line: Option<usize>,
        variables: &mut Variables,
    ) -> Result<Self, String> {
        let mut format = None;
        if let Some(comma) = text.iter().position(|byte| b",(".contains(byte))
            && text[comma] == b','
        {
            let written = text[..comma].trim_ascii();
            let unknown = || format!("'{}' is not a format such as %u or %#.8x", lossy(written));
            format = Some(Format::parse(written).ok_or_else(unknown)?);
            text = &text[comma + 1..];
        }
        let mut defines = None;
        if let Some(colon) = memchr::memchr(b':', text) {
            defines = Some(whole_name(text[..colon].trim_ascii())?);
            text = &text[colon + 1..];
        }
        let mut parser =
            Parser { rest: text.trim_ascii(), line, variables, terms: Vec::new(), formats: vec![] };
        if parser.eat("==") || !parser.rest.is_empty() {
            parser.sum(0)?;
        }
        if !parser.rest.is_empty() {
            return Err(parser.expected("'+' or '-'"));
        }
        let Parser { terms, formats, .. } = parser;
        if format.is_none() && formats.iter().any(|&other| other != formats[0]) {
            return Err("the variables differ in format, so the expression needs its own".into());
        }
        let format = format.or(formats.first().copied()).unwrap_or(Format::UNSIGNED);
        if let Some(name) = &defines {
            variables.declare(name, Kind::Number(format))?;
        }
        Ok(Self { format, defines, terms })
    }

    pub fn has_expression(&self) -> bool {
        !self.terms.is_empty()
    }

    pub fn uses(&self, name: &str) -> bool {
        self.terms.iter().any(|term| matches!(term, Term::Variable(used) if used == name))
    }

    pub fn value(&self, variables: &Variables) -> Result<Option<i128>, String> {
        let mut stack = Vec::new();
        for term in &self.terms {
            let value = match term {
                Term::Literal(value) => *value,
                Term::Variable(name) => variables.number(name)?,
                Term::Apply(operator) => (stack.pop().zip(stack.pop()))
                    .and_then(|(right, left)| operator(left, right))
                    .ok_or("the expression divides by zero or passes the limit of 128 bits")?,
            };
            stack.push(value);
        }
        Ok(stack.pop())
    }
}

struct Parser<'a> {
    rest: &'a [u8],
    line: Option<usize>,
    variables: &'a Variables,
    terms: Vec<Term>,
    /// The format of each variable so far.
    formats: Vec<Format>,
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        eat(&mut self.rest, token)
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("'{token}'"))) }
    }

    fn expected(&self, what: &str) -> String {
        format!("expected {what} in the expression, before '{}]]'", lossy(self.rest))
    }

    fn sum(&mut self, depth: usize) -> Result<(), String> {
        if depth > NESTING_LIMIT {
            return Err(format!("the expression nests deeper than the limit of {NESTING_LIMIT}"));
        }
        self.operand(depth)?;
        loop {
            let operator: Operator = if self.eat("+") {
                i128::checked_add
            } else if self.eat("-") {
                i128::checked_sub
            } else {
                return Ok(());
            };
            self.operand(depth)?;
            self.terms.push(Term::Apply(operator));
        }
    }

    fn operand(&mut self, depth: usize) -> Result<(), String> {
        if self.eat("(") {
            self.sum(depth + 1)?;
            return self.expect(")");
        }
        let term = if self.eat("@LINE") {
            self.formats.push(Format::UNSIGNED);
            Term::Literal(self.line.ok_or("@LINE has no value on the command line")? as i128)
        } else if let Some(name) = take_name(&mut self.rest) {
            if self.eat("(") {
                self.call(&name, depth)?
            } else {
                self.formats.push(self.variables.format_of(&name));
                Term::Variable(name)
            }
        } else {
            Term::Literal(self.literal()?)
        };
        self.terms.push(term);
        Ok(())
    }

    fn call(&mut self, name: &str, depth: usize) -> Result<Term, String> {
        let operator: Operator = match name {
            "add" => i128::checked_add,
            "sub" => i128::checked_sub,
            "mul" => i128::checked_mul,
            "div" => i128::checked_div,
            "min" => |a, b| Some(a.min(b)),
            "max" => |a, b| Some(a.max(b)),
            _ => return Err(format!("there is no function '{name}'")),
        };
        for closer in [",", ")"] {
            self.sum(depth + 1)?;
            self.expect(closer)?;
        }
        Ok(Term::Apply(operator))
    }

    fn literal(&mut self) -> Result<i128, String> {
        let sign = if self.eat("-") { -1 } else { 1 };
        let size = match take_while(&mut self.rest, u8::is_ascii_alphanumeric) {
            [] => return Err(self.expected("a number or a variable")),
            [b'0', b'x' | b'X', digits @ ..] => number(digits, 16),
            [b'0', b'b' | b'B', digits @ ..] => number(digits, 2),
            [b'0', b'o', digits @ ..] | digits @ [b'0', ..] => number(digits, 8),
            digits => number(digits, 10),
        };
        Ok(sign * size?)
    }
}
