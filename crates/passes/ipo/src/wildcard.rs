//! LLVM's patterns for symbol names: `*`, `?`, `[a-z]`, `[^a-z]` or `[!a-z]`, and `\` to escape.

pub(crate) struct Wildcard(Vec<Piece>);

enum Piece {
    AnyRun,
    OneOf(Box<[bool; 256]>),
}

impl Wildcard {
    pub fn parse(text: &str) -> Option<Wildcard> {
        let (mut rest, mut pieces) = (text.as_bytes(), Vec::new());
        while let Some(&byte) = rest.split_off_first() {
            let mut set = Box::new([byte == b'?'; 256]);
            match byte {
                b'*' => {
                    pieces.push(Piece::AnyRun);
                    continue;
                }
                b'[' => {
                    // The first member may itself be `]`.
                    let end = rest.iter().skip(1).position(|&it| it == b']')? + 1;
                    *set = class(&rest[..end])?;
                    rest = &rest[end + 1..];
                }
                b'\\' => set[usize::from(*rest.split_off_first()?)] = true,
                _ => set[usize::from(byte)] = true,
            }
            pieces.push(Piece::OneOf(set));
        }
        Some(Wildcard(pieces))
    }

    pub fn matches(&self, name: &[u8]) -> bool {
        let (mut piece, mut at, mut last_run) = (0, 0, None);
        while let Some(&byte) = name.get(at) {
            match (self.0.get(piece), last_run) {
                (Some(Piece::AnyRun), _) => (piece, last_run) = (piece + 1, Some((piece + 1, at))),
                (Some(Piece::OneOf(set)), _) if set[usize::from(byte)] => {
                    (piece, at) = (piece + 1, at + 1)
                }
                (_, Some((next, end))) => {
                    (piece, at, last_run) = (next, end + 1, Some((next, end + 1)))
                }
                (_, None) => return false,
            }
        }
        self.0[piece..].iter().all(|it| matches!(it, Piece::AnyRun))
    }
}

fn class(mut members: &[u8]) -> Option<[bool; 256]> {
    let is_negated = matches!(members, [b'^' | b'!', ..]);
    let mut set = [is_negated; 256];
    members = &members[usize::from(is_negated)..];
    loop {
        let (first, last, rest) = match *members {
            [first, b'-', last, ref rest @ ..] => (first, last, rest),
            [only, ref rest @ ..] => (only, only, rest),
            [] => return Some(set),
        };
        (first <= last).then(|| set[usize::from(first)..=usize::from(last)].fill(!is_negated))?;
        members = rest;
    }
}
