//! Finds the directives in a check file.

use std::ops::Range;

use crate::pattern::{Pattern, Reader, STEP_ALLOWANCE};
use crate::spacing::Uniform;
use crate::variables::Variables;
use crate::{Error, Options, eat, lossy, take_count, take_while};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// `CHECK`, or `CHECK-COUNT-n`.
    Times(u32),
    Next,
    Same,
    Empty,
    Label,
    Not,
    Dag,
}

impl Kind {
    /// Whether it matches at one place in the order of the file, where the others float.
    pub fn is_ordered(self) -> bool {
        !matches!(self, Self::Not | Self::Dag)
    }
}

const SUFFIXES: [(&str, Kind); 6] = [
    ("NEXT", Kind::Next),
    ("SAME", Kind::Same),
    ("EMPTY", Kind::Empty),
    ("LABEL", Kind::Label),
    ("NOT", Kind::Not),
    ("DAG", Kind::Dag),
];

pub(crate) struct Directive {
    pub kind: Kind,
    pub name: String,
    /// `None` for an `--implicit-check-not`.
    pub place: Option<Range<usize>>,
    pub pattern: Pattern,
}

pub(crate) fn is_word_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

/// The implicit directives, then those of the file.
pub(crate) fn read(
    check_file: &[u8],
    options: &Options,
    variables: &mut Variables,
) -> Result<Vec<Directive>, Error> {
    let mut reader = Reader { options, variables, allowance: STEP_ALLOWANCE + check_file.len() };
    let mut directives = Vec::new();
    for text in &options.implicit_nots {
        let name = format!("--implicit-check-not={text}");
        let pattern = pattern(&mut reader, Kind::Not, false, text.as_bytes(), None)
            .map_err(|why| format!("in {name}: {why}"))?;
        directives.push(Directive { kind: Kind::Not, name, place: None, pattern });
    }

    let file = Uniform::new(check_file, options.strict_whitespace);
    let prefixes = options.all_prefixes();
    let mut unused: Vec<&str> = prefixes.iter().filter(|it| !it.1).map(|it| it.0).collect();
    let (mut end, mut number, mut has_ordered) = (0, 1, false);
    for line in file.text.split(|byte| matches!(byte, b'\n' | b'\r')) {
        end += line.len();
        if let Some((prefix, text, head)) = find(line, &prefixes) {
            let place = Some(file.original(end - text.len()..end));
            let error = |message| Error { message, place: place.clone() };
            let Head { kind, is_literal, rest } = head.map_err(error)?;
            let name = lossy(take_while(&mut { text }, is_word_byte));
            if !has_ordered && matches!(kind, Kind::Next | Kind::Same | Kind::Empty) {
                return Err(error(format!("{name} needs an earlier {prefix} to follow")));
            }
            has_ordered |= kind.is_ordered();
            unused.retain(|&other| other != prefix);
            let pattern = pattern(&mut reader, kind, is_literal, rest, Some(number));
            directives.push(Directive { kind, name, pattern: pattern.map_err(error)?, place });
        }
        number += usize::from(file.text.get(end) == Some(&b'\n'));
        end += 1;
    }

    let has_none = directives.len() == options.implicit_nots.len();
    let needs_none = options.prefixes.is_empty() && !options.implicit_nots.is_empty();
    if !needs_none && (has_none || !unused.is_empty() && !options.allow_unused_prefixes) {
        return Err(format!("no directive has the prefix {}", unused.join(" or ")).into());
    }
    Ok(directives)
}

/// A directive up to its colon.
struct Head<'a> {
    kind: Kind,
    is_literal: bool,
    rest: &'a [u8],
}

/// The prefix of the directive on `line`, the line from there on, and what follows the prefix.
fn find<'a>(
    mut line: &'a [u8],
    prefixes: &[(&'a str, bool)],
) -> Option<(&'a str, &'a [u8], Result<Head<'a>, String>)> {
    while !line.is_empty() {
        let fitting = prefixes.iter().filter(|(prefix, _)| line.starts_with(prefix.as_bytes()));
        if let Some(&(prefix, is_comment)) = fitting.max_by_key(|(prefix, _)| prefix.len()) {
            let after = &line[prefix.len()..];
            if is_comment && after.starts_with(b":") {
                return None;
            }
            if !is_comment && let Some(head) = head(after) {
                return Some((prefix, line, head.map_err(str::to_owned)));
            }
        }
        take_while(&mut line, is_word_byte);
        take_while(&mut line, |byte| !is_word_byte(byte));
    }
    None
}

fn head(mut rest: &[u8]) -> Option<Result<Head<'_>, &'static str>> {
    let is_misspelt = eat(&mut rest, "_");
    let mut kind = Kind::Times(1);
    if is_misspelt || eat(&mut rest, "-") {
        if eat(&mut rest, "COUNT-") {
            match (take_count(&mut rest), rest) {
                (Some(count @ 1..), [b':' | b'{', ..]) => kind = Kind::Times(count),
                _ => return Some(Err("-COUNT- needs a positive number, then a colon")),
            }
        } else {
            kind = take_suffix(&mut rest)?;
        }
    }
    if eat(&mut rest, "-") {
        let pair = [kind, take_suffix(&mut rest)?];
        let is_negated = pair[0] != pair[1] && pair.contains(&Kind::Not);
        return (is_negated && !pair.contains(&Kind::Label) && rest.starts_with(b":"))
            .then_some(Err("-NOT cannot be combined with another suffix"));
    }
    let is_literal = eat(&mut rest, "{");
    if is_literal {
        let modifiers = take_while(&mut rest, |&byte| byte != b'}');
        let mut modifiers = modifiers.split(|&byte| byte == b',');
        (modifiers.all(|it| it.trim_ascii() == b"LITERAL") && eat(&mut rest, "}")).then_some(())?;
    }
    eat(&mut rest, ":").then_some(match is_misspelt {
        true => Err("a suffix is joined to its prefix by '-', not '_'"),
        false => Ok(Head { kind, is_literal, rest }),
    })
}

fn take_suffix(rest: &mut &[u8]) -> Option<Kind> {
    SUFFIXES.iter().find(|(suffix, _)| eat(rest, suffix)).map(|&(_, kind)| kind)
}

fn pattern(
    reader: &mut Reader,
    kind: Kind,
    is_literal: bool,
    mut text: &[u8],
    line: Option<usize>,
) -> Result<Pattern, String> {
    let &Options { full_lines, strict_whitespace, .. } = reader.options;
    if !(full_lines && strict_whitespace) {
        text = if line.is_some() { text.trim_ascii() } else { text.trim_ascii_end() };
    }
    let mut pattern = match (kind, text) {
        (Kind::Empty, []) => return Ok(Pattern::before_empty_line()),
        (Kind::Empty, _) => return Err("-EMPTY takes no pattern".to_owned()),
        (_, []) => return Err("the pattern is empty".to_owned()),
        // FileCheck does not hold a literal to --match-full-lines.
        _ if is_literal => return Ok(reader.literal(text)),
        _ => reader.pattern(text, line)?,
    };
    if kind == Kind::Label && pattern.has_variables() {
        return Err("a label can neither define nor use a variable".to_owned());
    }
    if full_lines && kind != Kind::Not {
        pattern.cover_line(strict_whitespace);
    }
    Ok(pattern)
}
