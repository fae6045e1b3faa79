//! Turns the text of a regular expression into steps.

use std::rc::Rc;

use super::Step;
use crate::{eat, lossy, take_count, take_while};

/// The most steps in one expression, once its counted repetitions are written out.
const STEP_LIMIT: usize = 20_000;
const COUNT_LIMIT: u32 = 255;

type Parsed<T> = Result<T, &'static str>;

pub(crate) fn compile(source: &[u8], ignore_case: bool) -> Result<Vec<Step>, String> {
    parse(source, ignore_case)
        .map_err(|why| format!("the regular expression '{}' {why}", lossy(source)))
}

/// An open parenthesis, or the whole expression.
#[derive(Default)]
struct Group {
    /// The alternatives before the last `|`.
    finished: Vec<Vec<Step>>,
    current: Vec<Step>,
    has_atom: bool,
}

impl Group {
    fn end_alternative(&mut self) -> Parsed<()> {
        self.finished.push(std::mem::take(&mut self.current));
        if std::mem::take(&mut self.has_atom) { Ok(()) } else { Err("has an empty alternative") }
    }

    fn close(mut self) -> Parsed<Vec<Step>> {
        self.end_alternative()?;
        // Of two ways to the same match, the first found sets the captures; POSIX wants the longer.
        self.finished.sort_by_key(|steps| std::cmp::Reverse(steps.len()));
        let total = self.finished.iter().map(|steps| steps.len() + 2).sum::<usize>() - 2;
        let mut steps = Vec::with_capacity(total);
        let last = self.finished.pop().unwrap_or_default();
        for alternative in self.finished {
            steps.push(Step::Fork(1, alternative.len() as isize + 2));
            steps.extend(alternative);
            steps.push(Step::Jump((total - steps.len()) as isize));
        }
        steps.extend(last);
        Ok(steps)
    }
}

fn parse(mut source: &[u8], ignore_case: bool) -> Parsed<Vec<Step>> {
    const TOO_LARGE: &str = "is larger than the limit of 20,000 steps";
    let rest = &mut source;
    let (mut group, mut outer, mut size) = (Group::default(), Vec::new(), 0);
    while !rest.is_empty() {
        if size > STEP_LIMIT {
            return Err(TOO_LARGE);
        }
        size += 1;
        let atom = if eat(rest, "()") {
            Vec::new()
        } else if eat(rest, "(") {
            outer.push(std::mem::take(&mut group));
            continue;
        } else if eat(rest, "|") {
            group.end_alternative()?;
            continue;
        } else if eat(rest, ")") {
            std::mem::replace(&mut group, outer.pop().ok_or("has a ')' without a '('")?).close()?
        } else {
            vec![single(rest, ignore_case)?]
        };
        group.has_atom = true;
        let Some((least, most)) = repetition(rest)? else {
            group.current.extend(atom);
            continue;
        };
        size += most.unwrap_or(least).saturating_sub(1) as usize * (atom.len() + 1);
        if size > STEP_LIMIT {
            return Err(TOO_LARGE);
        }
        repeat(&mut group.current, &atom, least, most);
    }
    if outer.is_empty() { group.close() } else { Err("has a '(' without a ')'") }
}

fn repeat(steps: &mut Vec<Step>, atom: &[Step], least: u32, most: Option<u32>) {
    let length = atom.len() as isize;
    for _ in 0..least {
        steps.extend_from_slice(atom);
    }
    for left in (1..=most.unwrap_or(1).saturating_sub(least) as isize).rev() {
        steps.push(Step::Fork(1, left * (length + 1) + isize::from(most.is_none())));
        steps.extend_from_slice(atom);
    }
    if most.is_none() {
        steps.push(Step::Fork(-length, 1));
    }
}

/// The bounds of a `*`, `+`, `?` or `{m,n}`.
fn repetition(rest: &mut &[u8]) -> Parsed<Option<(u32, Option<u32>)>> {
    let bounds = match rest {
        [b'*', ..] => (0, None),
        [b'+', ..] => (1, None),
        [b'?', ..] => (0, Some(1)),
        [b'{', b'0'..=b'9', ..] => {
            *rest = &rest[1..];
            let least = take_count(rest).unwrap_or(u32::MAX);
            let most = if eat(rest, ",") { take_count(rest) } else { Some(least) };
            if !rest.starts_with(b"}") || !(least..=COUNT_LIMIT).contains(&most.unwrap_or(least)) {
                return Err("has a count that is not {m}, {m,} or {m,n} with m <= n <= 255");
            }
            (least, most)
        }
        _ => return Ok(None),
    };
    *rest = &rest[1..];
    Ok(Some(bounds))
}

fn single(rest: &mut &[u8], ignore_case: bool) -> Parsed<Step> {
    if eat(rest, "[[:<:]]") {
        return Ok(Step::WordStart);
    }
    if eat(rest, "[[:>:]]") {
        return Ok(Step::WordEnd);
    }
    let (step, length) = match **rest {
        [b'*' | b'+' | b'?', ..] | [b'{', b'0'..=b'9', ..] | [b'^', b'*' | b'+' | b'?', ..] => {
            return Err("repeats nothing");
        }
        [b'\\', b'1'..=b'9', ..] => {
            return Err(
                "has a back-reference, which is past the limit of this FileCheck: use a variable instead",
            );
        }
        [] | [b'\\'] => return Err("ends in a backslash"),
        [b'[', ..] => return bracket(rest, ignore_case),
        [b'.', ..] => (Step::Set(Rc::new(std::array::from_fn(|byte| byte != 0x0A))), 1),
        [b'^', ..] => (Step::LineStart, 1),
        [b'$', ..] => (Step::LineEnd, 1),
        [b'\\', byte, ..] => (Step::Byte(byte), 2),
        [byte, ..] => (Step::Byte(byte), 1),
    };
    *rest = &rest[length..];
    Ok(step)
}

/// `[...]`, in which a backslash is an ordinary character.
fn bracket(rest: &mut &[u8], ignore_case: bool) -> Parsed<Step> {
    *rest = &rest[1..];
    let negated = eat(rest, "^");
    let mut set = [false; 256];
    let mut is_first = true;
    while is_first || !eat(rest, "]") {
        if eat(rest, "[:") {
            let name = take_while(rest, u8::is_ascii_alphabetic);
            let test = class(name).filter(|_| eat(rest, ":]")).ok_or("has an unknown class")?;
            (0..=u8::MAX).filter(test).for_each(|byte| set[usize::from(byte)] = true);
        } else {
            let (low, high, length) = match **rest {
                [] => return Err("has a '[' without a ']'"),
                [b'[', b'.' | b'=', byte, b'.' | b'=', b']', ..] => (byte, byte, 5),
                [b'-', next, ..] if !is_first && next != b']' => return Err("has a stray '-'"),
                [low, b'-', high, ..] if high != b']' => (low, high, 3),
                [byte, ..] => (byte, byte, 1),
            };
            if low > high {
                return Err("has a range that runs backwards");
            }
            set[usize::from(low)..=usize::from(high)].fill(true);
            *rest = &rest[length..];
        }
        is_first = false;
    }
    let has = |byte: u8| set[usize::from(byte)];
    Ok(Step::Set(Rc::new(std::array::from_fn(|byte| {
        let byte = byte as u8;
        let is_listed = has(byte)
            || ignore_case && (has(byte.to_ascii_lowercase()) || has(byte.to_ascii_uppercase()));
        if negated { !is_listed && byte != b'\n' } else { is_listed }
    }))))
}

fn class(name: &[u8]) -> Option<fn(&u8) -> bool> {
    Some(match name {
        b"alnum" => u8::is_ascii_alphanumeric,
        b"alpha" => u8::is_ascii_alphabetic,
        b"blank" => |byte| matches!(byte, b' ' | b'\t'),
        b"cntrl" => u8::is_ascii_control,
        b"digit" => u8::is_ascii_digit,
        b"graph" => u8::is_ascii_graphic,
        b"lower" => u8::is_ascii_lowercase,
        b"print" => |byte| matches!(byte, b' '..=b'~'),
        b"punct" => u8::is_ascii_punctuation,
        b"space" => |byte| matches!(byte, b' ' | b'\t'..=b'\r'),
        b"upper" => u8::is_ascii_uppercase,
        b"xdigit" => u8::is_ascii_hexdigit,
        _ => return None,
    })
}
