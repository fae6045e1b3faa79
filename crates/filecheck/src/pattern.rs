//! The pattern of one directive: text, `{{regular expressions}}` and `[[variables]]`.

use std::ops::Range;

use memchr::memmem;

use crate::numeric::Numeric;
use crate::regex::{Budget, Match, Step, compile, search};
use crate::variables::{Kind, Value, Variables, whole_name};
use crate::{Options, eat};

/// The most steps that the regular expressions of a check file have, beyond one a byte.
pub(crate) const STEP_ALLOWANCE: usize = 1 << 20;

pub(crate) struct Pattern {
    pieces: Vec<Piece>,
    ignore_case: bool,
}

enum Piece {
    Text(Vec<u8>),
    Regex(Vec<Step>),
    Define(String, Vec<Step>),
    Use(String),
    Number(Numeric),
}

/// What the patterns of one check file share while they are read.
pub(crate) struct Reader<'a> {
    pub options: &'a Options,
    pub variables: &'a mut Variables,
    pub allowance: usize,
}

impl Reader<'_> {
    pub fn literal(&self, text: &[u8]) -> Pattern {
        Pattern { pieces: vec![Piece::Text(text.into())], ignore_case: self.options.ignore_case }
    }

    pub fn pattern(&mut self, mut rest: &[u8], line: Option<usize>) -> Result<Pattern, String> {
        let mut pieces = Vec::new();
        while !rest.is_empty() {
            let (piece, length) = if eat(&mut rest, "{{") {
                let end = memmem::find(rest, b"}}").ok_or("this '{{' has no '}}'")?;
                (Piece::Regex(self.regex(&rest[..end])?), end + 2)
            } else if !rest.starts_with(b"[[[") && eat(&mut rest, "[[") {
                let end = end_of_block(rest).ok_or("this '[[' has no matching ']]'")?;
                (self.block(&rest[..end], line, &pieces)?, end + 2)
            } else {
                let next = rest[1..].windows(2).position(|pair| pair == b"{{" || pair == b"[[");
                let end = next.map_or(rest.len(), |at| at + 1);
                (Piece::Text(rest[..end].into()), end)
            };
            pieces.push(piece);
            rest = &rest[length..];
        }
        Ok(Pattern { pieces, ignore_case: self.options.ignore_case })
    }

    fn regex(&mut self, source: &[u8]) -> Result<Vec<Step>, String> {
        let steps = compile(source, self.options.ignore_case)?;
        self.allowance = (self.allowance.checked_sub(steps.len()))
            .ok_or("the regular expressions together pass the limit of a million steps")?;
        Ok(steps)
    }

    /// What stands between `[[` and `]]`.
    fn block(
        &mut self,
        mut text: &[u8],
        line: Option<usize>,
        earlier: &[Piece],
    ) -> Result<Piece, String> {
        if eat(&mut text, "#") || text.starts_with(b"@LINE") {
            let numeric = Numeric::parse(text, line, self.variables)?;
            let mut numbers = earlier.iter().filter(|piece| matches!(piece, Piece::Number(_)));
            return match numbers.find_map(|it| it.defines().filter(|name| numeric.uses(name))) {
                Some(name) => Err(format!("'{name}' is used in the directive that defines it")),
                None => Ok(Piece::Number(numeric)),
            };
        }
        let Some(colon) = memchr::memchr(b':', text) else {
            return whole_name(text).map(Piece::Use);
        };
        let (name, source) = (whole_name(&text[..colon])?, &text[colon + 1..]);
        self.variables.declare(&name, Kind::Text)?;
        Ok(Piece::Define(name, if source.is_empty() { Vec::new() } else { self.regex(source)? }))
    }
}

/// Where the `]]` is that closes a block, whose regular expression may have brackets of its own.
fn end_of_block(text: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0usize);
    loop {
        match text.get(at..)? {
            [b']', b']', ..] if depth == 0 => return Some(at),
            [b']', ..] => depth = depth.checked_sub(1)?,
            [b'[', ..] => depth += 1,
            [b'\\', ..] => at += 1,
            _ => {}
        }
        at += 1;
    }
}

impl Piece {
    fn defines(&self) -> Option<&str> {
        match self {
            Self::Define(name, _) => Some(name),
            Self::Number(numeric) => numeric.defines.as_deref(),
            _ => None,
        }
    }
}

impl Pattern {
    /// The line feed before an empty line.
    pub fn before_empty_line() -> Self {
        let steps = vec![Step::Byte(b'\n'), Step::LineEnd];
        Self { pieces: vec![Piece::Regex(steps)], ignore_case: false }
    }

    pub fn cover_line(&mut self, strictly: bool) {
        let blanks = [Step::Fork(1, 3), Step::Byte(b' '), Step::Jump(-2)];
        let blanks = if strictly { &[][..] } else { &blanks };
        self.pieces.insert(0, Piece::Regex([&[Step::LineStart], blanks].concat()));
        self.pieces.push(Piece::Regex([blanks, &[Step::LineEnd]].concat()));
    }

    pub fn has_variables(&self) -> bool {
        self.pieces.iter().any(|piece| match piece {
            Piece::Text(_) | Piece::Regex(_) => false,
            Piece::Define(..) | Piece::Use(_) => true,
            Piece::Number(numeric) => numeric.has_expression(),
        })
    }

    /// The first match in `text`. It sets the variables that the pattern defines.
    pub fn find(
        &self,
        text: &[u8],
        variables: &mut Variables,
        budget: &mut Budget,
    ) -> Result<Option<Range<usize>>, String> {
        if let ([Piece::Text(needle)], false) = (&self.pieces[..], self.ignore_case) {
            let start = memmem::find(text, needle);
            budget.spend(1 + start.unwrap_or(text.len()) / 32)?;
            return Ok(start.map(|start| start..start + needle.len()));
        }
        let steps = self.steps(variables, budget)?;
        let Some(found) = search(&steps, text, self.ignore_case, budget)? else { return Ok(None) };
        self.capture(&found, text, variables)?;
        Ok(Some(found.range))
    }

    /// The whole pattern as one program, with the variables' present values in it.
    fn steps(&self, variables: &Variables, budget: &mut Budget) -> Result<Vec<Step>, String> {
        let (mut steps, mut captures) = (Vec::new(), Vec::new());
        let spell = |steps: &mut Vec<Step>, text: &[u8]| {
            steps.extend(text.iter().map(|&byte| Step::Byte(byte)));
        };
        for piece in &self.pieces {
            budget.spend(captures.len())?;
            steps.extend(piece.defines().map(|_| Step::Mark(2 * captures.len())));
            match piece {
                Piece::Text(text) => spell(&mut steps, text),
                Piece::Regex(regex) | Piece::Define(_, regex) => steps.extend_from_slice(regex),
                Piece::Use(name) => match captures.iter().rposition(|it| it == name) {
                    Some(capture) => steps.push(Step::Again(capture)),
                    None => spell(&mut steps, variables.text(name)?),
                },
                Piece::Number(numeric) => match numeric.value(variables)? {
                    Some(value) => spell(&mut steps, numeric.format.write(value)?.as_bytes()),
                    None => {
                        let wildcard = numeric.format.wildcard();
                        steps.extend(compile(wildcard.as_bytes(), self.ignore_case)?);
                    }
                },
            }
            if let Some(name) = piece.defines() {
                steps.push(Step::Mark(2 * captures.len() + 1));
                captures.push(name);
            }
            if steps.len() > 4 * STEP_ALLOWANCE {
                return Err("with its variables, the pattern passes the limit of 4 MB".to_owned());
            }
        }
        Ok(steps)
    }

    fn capture(&self, found: &Match, text: &[u8], variables: &mut Variables) -> Result<(), String> {
        let definitions = self.pieces.iter().filter_map(|piece| Some((piece, piece.defines()?)));
        for (index, (piece, name)) in definitions.enumerate() {
            let captured = &text[found.capture(index)];
            let value = match piece {
                Piece::Number(numeric) => Value::Number(numeric.format.read(captured)?),
                _ => Value::Text(captured.into()),
            };
            variables.set(name, value);
        }
        Ok(())
    }
}
