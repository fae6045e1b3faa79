//! Finds lit's directives, wherever in a line they stand, and joins their continuations.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    Run,
    Define,
    Redefine,
    Requires,
    Unsupported,
    ExpectFailure,
    AllowRetries,
    End,
}

const KEYWORDS: [(&str, Keyword); 8] = [
    ("RUN:", Keyword::Run),
    ("DEFINE:", Keyword::Define),
    ("REDEFINE:", Keyword::Redefine),
    ("REQUIRES:", Keyword::Requires),
    ("UNSUPPORTED:", Keyword::Unsupported),
    ("XFAIL:", Keyword::ExpectFailure),
    ("ALLOW_RETRIES:", Keyword::AllowRetries),
    ("END.", Keyword::End),
];

impl Keyword {
    /// Whether its place among the RUN lines matters.
    fn is_ordered(self) -> bool {
        matches!(self, Self::Run | Self::Define | Self::Redefine)
    }
}

pub(super) struct Directive {
    pub keyword: Keyword,
    /// Its first line, from 1.
    pub line: i64,
    pub place: Range<usize>,
    pub text: String,
}

impl Directive {
    /// Whether it asks for a continuation.
    pub fn is_open(&self) -> bool {
        self.text.ends_with('\\')
    }

    fn extend(&mut self, rest: &str, end: usize) {
        self.text.pop();
        let is_spaced = self.keyword != Keyword::Run
            || self.text.ends_with(char::is_whitespace)
            || rest.starts_with(char::is_whitespace);
        self.text.truncate(self.text.trim_end().len());
        self.text.extend([if is_spaced { " " } else { "" }, rest.trim()]);
        self.place.end = end;
    }
}

pub(super) fn read(test: &[u8]) -> Vec<Directive> {
    let mut directives = Vec::<Directive>::new();
    // The latest directive of each sequence: one for the ordered keywords, and one for each other.
    let mut latest = [None::<usize>; KEYWORDS.len()];
    for ((place, raw), line) in placed_lines(test).zip(1..) {
        let text = String::from_utf8_lossy(raw);
        let Some((keyword, rest)) = first_keyword(&text) else { continue };
        if keyword == Keyword::End && rest.trim().is_empty() {
            break;
        }
        let rest = with_line_numbers(rest, line);
        let latest = &mut latest[if keyword.is_ordered() { 0 } else { keyword as usize }];
        match latest.map(|index| &mut directives[index]) {
            Some(open) if open.keyword == keyword && open.is_open() => {
                open.extend(&rest, place.end);
            }
            _ if keyword == Keyword::End => {}
            _ => {
                *latest = Some(directives.len());
                directives.push(Directive { keyword, line, place, text: rest.trim().to_owned() });
            }
        }
    }
    directives
}

/// Each line without the white space at its end, and where that is.
pub(super) fn placed_lines(text: &[u8]) -> impl Iterator<Item = (Range<usize>, &[u8])> {
    text.split_inclusive(|&byte| byte == b'\n').scan(0, |next, raw| {
        let (start, line) = (*next, raw.trim_ascii_end());
        *next += raw.len();
        Some((start..start + line.len(), line))
    })
}

fn first_keyword(line: &str) -> Option<(Keyword, &str)> {
    line.match_indices(|c: char| c.is_ascii_uppercase()).find_map(|(at, _)| {
        KEYWORDS.iter().find_map(|&(word, keyword)| Some((keyword, line[at..].strip_prefix(word)?)))
    })
}

/// Replaces `%(line)`, `%(line+N)` and `%(line-N)`.
fn with_line_numbers(text: &str, line: i64) -> String {
    let mut pieces = text.split("%(line");
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let number = piece.split_once(')').and_then(|(offset, rest)| {
            let offset = match offset.trim_start().split_at_checked(1) {
                None => offset.is_empty().then_some(0)?,
                Some(("+", digits)) => i64::from(digits.trim_start().parse::<u32>().ok()?),
                Some(("-", digits)) => -i64::from(digits.trim_start().parse::<u32>().ok()?),
                Some(_) => return None,
            };
            Some(format!("{}{rest}", line + offset))
        });
        result += &number.unwrap_or_else(|| format!("%(line{piece}"));
    }
    result
}
